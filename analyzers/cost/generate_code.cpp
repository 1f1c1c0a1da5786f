#include "analyzers/cost/generate_code.h"

#include "analyzers/frontend/bundled.h"
#include "analyzers/frontend/compile.h"
#include "analyzers/frontend/diagnostics.h"
#include "protocol/failure.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clscope {
namespace {

using llvm::StringRef;

struct EmitAssembly : clang::EmitAssemblyAction {
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(text));
    return true;
  }
  llvm::SmallString<0> text;
};

/// What the clang driver passes for this target at -O3, so that the figures are the same as its.
std::vector<std::string> argumentsFor(const DeviceProfile& profile) {
  bool isAmd = profile.backend == Backend::amdgcn;
  std::string library =
      bundledOr(isAmd ? "/usr/lib/clc/amdgcn--amdhsa.bc" : "/usr/lib/clc/nvptx64--nvidiacl.bc");
  if (!llvm::sys::fs::exists(library))
    fail(Blame::environment, "generate code", library + " is missing", "Install libclc-19.");
  std::vector<std::string> arguments{"-triple",
                                     isAmd ? "amdgcn-amd-amdhsa" : "nvptx64--nvidiacl",
                                     "-target-cpu",
                                     profile.processor.value_or(""),
                                     "-O3",
                                     "-vectorize-loops",
                                     "-vectorize-slp",
                                     "-ffp-contract=on",
                                     "-disable-llvm-verifier",
                                     "-mlink-builtin-bitcode",
                                     library,
                                     "-debug-info-kind=line-directives-only",
                                     "-fdebug-compilation-dir=/",
                                     "-fno-verbose-asm",
                                     "-Wno-everything"};
  if (isAmd)
    arguments.insert(arguments.end(),
                     {"-mrelocation-model", "pic", "-pic-level", "2", "-fvisibility=hidden",
                      "-fapply-global-visibility-to-externs",
                      "-Rpass-analysis=kernel-resource-usage"});
  else
    arguments.insert(arguments.end(), {"-target-feature", "+ptx78"});
  return arguments;
}

void readRemarks(const std::vector<Finding>& remarks, const std::string& processor,
                 GeneratedCode& code) {
  RegisterUse* registers = nullptr;
  for (const Finding& remark : remarks) {
    auto [key, text] = StringRef(remark.message).trim().split(": ");
    if (key == "Function Name")
      registers = &code.kernels[text.str()].registers.emplace(
          RegisterUse{Origin::counted, "LLVM 19 for " + processor + ", at -O3"});
    uint32_t value = 0;
    if (!registers || text.getAsInteger(10, value))
      continue;
    if (key == "VGPRs")
      registers->vector = value;
    else if (key == "SGPRs")
      registers->scalar = value;
    else if (key.ends_with(" Spill"))
      registers->spills = registers->spills.value_or(0) + value;
    else if (key.starts_with("ScratchSize"))
      registers->scratchBytes = value;
  }
}

/// Splits the listing by function, and turns its line directives into each instruction's origin.
void readListing(StringRef listing, GeneratedCode& code) {
  static const llvm::Regex fileDirective(
      R"re(^\.file[[:space:]]+([0-9]+) +"([^"]*)"( +"([^"]*)")?)re"),
      functionStart(R"(^(\.visible \.entry )?([A-Za-z_][A-Za-z0-9_]*)[:(]$)"),
      external(R"((^\.extern \.func.* |, )([A-Za-z_][A-Za-z0-9_]*)($|@rel32@lo|@gotpcrel32@lo))");
  llvm::SmallVector<StringRef> lines, parts;
  listing.split(lines, '\n');
  std::map<StringRef, std::string> files;
  std::set<StringRef> defined, referenced;
  for (StringRef line : lines) {
    if (line.contains(".file") && fileDirective.match(line.trim(), &parts)) {
      // Bytes that are not ASCII are written in octal.
      std::string path;
      std::string escaped = std::filesystem::path("/") / parts[2].str() / parts[4].str();
      for (StringRef rest = escaped; !rest.empty();) {
        unsigned byte = 0;
        bool isOctal = rest[0] == '\\' && !rest.substr(1, 3).getAsInteger(8, byte);
        path += isOctal ? char(byte) : rest[0];
        rest = rest.substr(isOctal ? 4 : 1);
      }
      files[parts[1]] = tidyPath(StringRef(path).rtrim('/'));
    } else if ((line.starts_with(".extern") || line.contains("32@lo")) &&
               external.match(line, &parts)) {
      referenced.insert(parts[2]);
    }
  }

  GeneratedKernel* kernel = nullptr;
  AssemblyLine origin;
  for (StringRef line : lines) {
    StringRef text = line.trim();
    if (text.size() == line.size() && functionStart.match(line, &parts)) {
      defined.insert(parts[2]);
      kernel = &code.kernels[parts[2].str()];
      origin = {};
    } else if (text.contains("func_end") || text.starts_with(".section")) {
      kernel = nullptr;
    } else if (text.consume_front(".loc\t") || text.consume_front(".loc ")) {
      auto [file, rest] = text.split(' ');
      uint32_t number = 0;
      rest.consumeInteger(10, number);
      origin = number == 0 ? AssemblyLine() : AssemblyLine{"", files[file], number};
    } else if (kernel && !text.empty() && !text.starts_with(".cfi") && !text.starts_with(".file") &&
               !(text.ends_with(":") && (text.contains("tmp") || text.contains("func_begin")))) {
      kernel->assembly.push_back(text.ends_with(":") ? AssemblyLine() : origin);
      kernel->assembly.back().text = (text.ends_with(":") ? "" : "  ") + text.str();
      std::ranges::replace(kernel->assembly.back().text, '\t', ' ');
    }
  }
  for (StringRef name : referenced)
    if (!defined.contains(name) && (name.starts_with("_Z") || name.starts_with("__translate")))
      code.undefined.push_back(StringRef(llvm::demangle(name)).split('(').first.str());
}

} // namespace

GeneratedCode generateCode(const GenerateCodeRequest& request) {
  // Only these back ends are linked in.
  for (auto initialize :
       {LLVMInitializeAMDGPUTargetInfo, LLVMInitializeAMDGPUTarget, LLVMInitializeAMDGPUTargetMC,
        LLVMInitializeAMDGPUAsmPrinter, LLVMInitializeAMDGPUAsmParser,
        LLVMInitializeNVPTXTargetInfo, LLVMInitializeNVPTXTarget, LLVMInitializeNVPTXTargetMC,
        LLVMInitializeNVPTXAsmPrinter})
    initialize();
  EmitAssembly action;
  auto findings = compile(invocationFor(request, argumentsFor(request.profile)),
                          fileSystemFor(request), action);
  for (const Finding& finding : findings)
    if (finding.severity == Severity::error)
      fail(Blame::code, "generate code", finding.message, "Choose another profile.");
  GeneratedCode code;
  readRemarks(findings, request.profile.processor.value_or(""), code);
  readListing(action.text, code);
  // ptxas cannot read LLVM's form of these directives.
  if (request.profile.backend == Backend::nvptx)
    for (StringRef line : llvm::split(action.text, '\n'))
      if (!line.starts_with("\t.file") && !line.starts_with("\t.loc\t"))
        code.ptx += line.str() + "\n";
  return code;
}

} // namespace clscope
