#include "analyzers/host/extension_calls.h"

#include "analyzers/frontend/diagnostics.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace clscope::host {
namespace {

using namespace clang;

/// All that the translation unit says of one name.
class Uses : public RecursiveASTVisitor<Uses> {
public:
  explicit Uses(const IdentifierInfo& name) : name_(name) {}

  bool VisitNamedDecl(NamedDecl* declaration) {
    if (declaration->getIdentifier() != &name_)
      return true;
    meanings[declaration->getLocation()] = nullptr;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (!function || isa<CXXMethodDecl>(function) || function->isDefined())
      isOwn = true;
    else if (!prototype)
      prototype = function;
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr* use) {
    if (use->getDecl()->getIdentifier() == &name_)
      meanings[use->getLocation()] = dyn_cast<FunctionDecl>(use->getDecl());
    return true;
  }

  /// Null where it is declared, or is a pointer.
  llvm::DenseMap<SourceLocation, const FunctionDecl*> meanings;
  const FunctionDecl* prototype = nullptr;
  /// Whether the program has a pointer or a function of its own by that name.
  bool isOwn = false;

private:
  const IdentifierInfo& name_;
};

/// Statements that lead from a handle to its platform, or nothing if the type is not a handle's.
std::string stepsToPlatform(StringRef type, const std::string& handle) {
  struct Step {
    StringRef type, next, query;
  };
  static constexpr Step steps[] = {
      {"cl_device_id", "cl_platform_id", "clGetDeviceInfo({}, CL_DEVICE_PLATFORM"},
      {"cl_command_queue", "cl_device_id", "clGetCommandQueueInfo({}, CL_QUEUE_DEVICE"},
      {"cl_context", "cl_device_id", "clGetContextInfo({}, CL_CONTEXT_DEVICES"},
      {"cl_program", "cl_context", "clGetProgramInfo({}, CL_PROGRAM_CONTEXT"},
      {"cl_kernel", "cl_context", "clGetKernelInfo({}, CL_KERNEL_CONTEXT"},
      {"cl_mem", "cl_context", "clGetMemObjectInfo({}, CL_MEM_CONTEXT"},
      {"cl_event", "cl_context", "clGetEventInfo({}, CL_EVENT_CONTEXT"}};
  if (type == "cl_platform_id")
    return fmt::format(
        "    function = (Function)clGetExtensionFunctionAddressForPlatform({}, name);\n", handle);
  const Step* step = std::ranges::find(steps, type, &Step::type);
  if (step == std::end(steps))
    return "";
  bool isList = type == "cl_context";
  std::string next = "its_" + step->next.drop_front(3).split('_').first.str() + (isList ? "s" : "");
  return fmt::format("    {} {}{};\n    {}, sizeof {}, {}{}, NULL);\n", step->next.str(), next,
                     isList ? "[256] = {NULL}" : " = NULL",
                     fmt::format(fmt::runtime(step->query.str()), handle), next, isList ? "" : "&",
                     next) +
         stepsToPlatform(step->next, next + (isList ? "[0]" : ""));
}

constexpr auto searchOfPlatforms = R"(    cl_platform_id platforms[64];
    cl_uint found = 0, i;
    clGetPlatformIDs(64, platforms, &found);
    for (i = 0; i < found && i < 64 && !function; ++i)
        function = (Function)clGetExtensionFunctionAddressForPlatform(platforms[i], name);
)";

/// A function of the same type that looks the real one up, in C that is also C++.
std::string loaderOf(const FunctionDecl& prototype, const std::string& loader) {
  PrintingPolicy policy = prototype.getASTContext().getPrintingPolicy();
  std::vector<std::string> declarations, types, names;
  std::string lookUp;
  for (const ParmVarDecl* parameter : prototype.parameters()) {
    std::string name = parameter->getNameAsString();
    if (llvm::is_contained({"", "name", "function", "platforms", "found", "i"}, name))
      name = fmt::format("argument{}", names.size());
    llvm::raw_string_ostream declaration(declarations.emplace_back());
    parameter->getOriginalType().print(declaration, policy, names.emplace_back(name));
    types.push_back(parameter->getOriginalType().getAsString(policy));
    if (lookUp.empty())
      lookUp = stepsToPlatform(types.back(), name);
  }
  if (names.empty())
    declarations = types = {"void"};
  std::string result = prototype.getReturnType().getAsString(policy);
  std::string call = fmt::format("function({})", fmt::join(names, ", "));
  std::string end = result == "void"
                        ? fmt::format("    if (function)\n        {};\n", call)
                        : fmt::format("    return function ? {} : {};\n", call,
                                      result == "cl_int" ? "CL_INVALID_OPERATION" : "0");
  if (llvm::is_contained(names, "errcode_ret"))
    end.insert(0,
               "    if (!function && errcode_ret)\n        *errcode_ret = CL_INVALID_OPERATION;\n");
  return fmt::format("static {0} {1}(\n    {2})\n{{\n"
                     "    typedef {0} (CL_API_CALL *Function)({3});\n"
                     "    const char *name = \"{4}\";\n"
                     "    Function function = NULL;\n{5}{6}}}\n\n",
                     result, loader, fmt::join(declarations, ",\n    "), fmt::join(types, ", "),
                     prototype.getNameAsString(), lookUp.empty() ? searchOfPlatforms : lookUp, end);
}

/// The start of the outermost declaration around the place, or of the comment on that.
SourceLocation startOfDeclarationAround(SourceLocation place, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  SourceLocation start;
  for (const Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    SourceLocation begin = sources.getExpansionLoc(declaration->getBeginLoc());
    if (declaration->isImplicit() || !sources.isWrittenInMainFile(begin) ||
        sources.getExpansionLoc(place) < begin)
      continue;
    const RawComment* comment = context.getRawCommentForDeclNoCache(declaration);
    start = comment && comment->getBeginLoc() < begin ? comment->getBeginLoc() : begin;
  }
  return start;
}

std::optional<Fix> fixOf(const FunctionDecl& prototype, ArrayRef<SourceLocation> calls,
                         bool isDeclared) {
  const ASTContext& context = prototype.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  SourceLocation start = startOfDeclarationAround(calls[0], context);
  if (start.isInvalid() || llvm::any_of(prototype.parameters(), std::mem_fn(&Decl::isInvalidDecl)))
    return std::nullopt;
  std::string name = prototype.getNameAsString(), loader = "call_" + name;
  std::string text = loaderOf(prototype, loader);
  if (!isDeclared && !sources.isInMainFile(prototype.getLocation()))
    text.insert(
        0,
        fmt::format("#include <CL/{}>\n\n",
                    llvm::sys::path::filename(sources.getFilename(prototype.getLocation())).str()));
  if (sources.getBufferData(sources.getMainFileID()).split('\n').first.ends_with("\r"))
    text = llvm::join(llvm::split(text, '\n'), "\r\n");

  Location top = locate(sources, start);
  Fix fix{"Load it through clGetExtensionFunctionAddressForPlatform",
          {{top, top.line, top.column, text}}};
  for (SourceLocation call : calls) {
    if (!sources.isWrittenInMainFile(sources.getSpellingLoc(call)))
      return std::nullopt;
    Location at = locate(sources, sources.getSpellingLoc(call));
    if (Replacement renamed{at, at.line, uint32_t(at.column + name.size()), loader};
        !llvm::is_contained(fix.replacements, renamed))
      fix.replacements.push_back(renamed);
  }
  return fix;
}

bool isOpenClHeader(StringRef path) { return llvm::sys::path::parent_path(path).ends_with("CL"); }

} // namespace

// The Khronos headers lack those of Intel's FPGA runtime.
const char* const ExtensionCalls::prototypes = R"(

#if __has_include(<CL/cl_ext.h>)
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <CL/cl_egl.h>
#endif
cl_int clGetProfileDataDeviceIntelFPGA(cl_device_id device, cl_program program,
    cl_bool read_enqueue_kernels, cl_bool read_auto_enqueued, cl_bool clear_counters,
    size_t value_size, void *value, size_t *value_size_ret, cl_int *errcode_ret);
cl_int clGetProfileInfoIntelFPGA(cl_event event);
cl_int clReadPipeIntelFPGA(cl_mem pipe, void *item);
cl_int clWritePipeIntelFPGA(cl_mem pipe, const void *item);
void *clMapHostPipeIntelFPGA(cl_mem pipe, cl_map_flags flags, size_t size, size_t *mapped_size,
    cl_int *errcode_ret);
cl_int clUnmapHostPipeIntelFPGA(cl_mem pipe, void *mapped, size_t size, size_t *unmapped_size);
)";

void ExtensionCalls::onToken(const Token& token) {
  static const llvm::Regex extension("^cl[A-Z].*(KHR|EXT|INTEL|Intel|IntelFPGA|ALTERA|Altera|AMD|"
                                     "NV|ARM|IMG|QCOM|APPLE|POCL|PoCL|MESA|VIV|LOADER)$");
  if (token.is(tok::l_paren) && last_.is(tok::identifier) &&
      !beforeLast_.isOneOf(tok::period, tok::arrow))
    if (StringRef name = last_.getIdentifierInfo()->getName();
        name.starts_with("cl") && extension.match(name))
      calls_[name.str()].push_back(last_.getLocation());
  beforeLast_ = std::exchange(last_, token);
}

std::vector<Finding> ExtensionCalls::findings(ASTContext& context, bool lacksHeaders) const {
  const SourceManager& sources = context.getSourceManager();
  std::vector<Finding> findings;
  for (auto [name, calls] : calls_) {
    std::erase_if(calls, [&](SourceLocation call) {
      return !sources.isInMainFile(call) ||
             sources.getFileOffset(sources.getExpansionLoc(call)) + std::strlen(prototypes) >=
                 sources.getFileIDSize(sources.getMainFileID());
    });
    if (calls.empty())
      continue;
    Uses uses(context.Idents.get(name));
    uses.TraverseAST(context);
    std::erase_if(calls, [&](SourceLocation call) {
      auto meaning = uses.meanings.find(call);
      return meaning == uses.meanings.end() ? uses.isOwn
                                            : !meaning->second || meaning->second->isDefined() ||
                                                  isa<CXXMethodDecl>(meaning->second);
    });
    if (calls.empty())
      continue;
    SourceLocation declared =
        uses.prototype ? sources.getExpansionLoc(uses.prototype->getLocation()) : SourceLocation();
    bool isDeclared = declared.isValid() && sources.isBeforeInTranslationUnit(declared, calls[0]);
    // A header of the program's own may promise a loader that is defined elsewhere.
    if (isDeclared && !sources.isInMainFile(declared) &&
        !isOpenClHeader(sources.getFilename(declared)))
      continue;
    auto fix = uses.prototype ? fixOf(*uses.prototype, calls, isDeclared) : std::nullopt;
    for (SourceLocation call : calls) {
      Finding& finding = findings.emplace_back(Finding{
          locate(sources, call), "extension-call",
          isDeclared || lacksHeaders ? Severity::warning : Severity::error,
          fmt::format("`{}` is an extension function, which {}: get its address from "
                      "clGetExtensionFunctionAddressForPlatform",
                      name,
                      isDeclared ? "the OpenCL library need not export"
                                 : "is not declared here and need not be in the OpenCL library")});
      if (fix)
        finding.fixes.push_back(*fix);
    }
  }
  return findings;
}

} // namespace clscope::host
