#include "analyzers/frontend/compile.h"

#include "analyzers/frontend/bundled.h"
#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/fpga.h"
#include "protocol/failure.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/Utils.h>
#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clscope {
namespace {

/// Of the build options, those that change what the source means.
bool mattersToClang(const std::string& option) {
  return option == "-w" || option == "-cl-single-precision-constant" ||
         option == "-cl-fast-relaxed-math" || option == "-cl-finite-math-only" ||
         option.starts_with("-W");
}

void addDialect(const Dialect& dialect, std::vector<std::string>& arguments) {
  if (dialect.extensions) {
    std::string enabled = "-cl-ext=-all";
    for (const std::string& extension : *dialect.extensions) {
      enabled += ",+" + extension;
      arguments.push_back("-D" + extension);
    }
    arguments.push_back(enabled);
  }
  // Drivers define this and real code tests it, but Clang leaves it to them.
  if (!dialect.macros.contains("__OPENCL_VERSION__"))
    arguments.emplace_back("-D__OPENCL_VERSION__=300");
  arguments.emplace_back("-D__IMAGE_SUPPORT__");
  for (const auto& [name, value] : dialect.macros) {
    arguments.push_back("-U" + name);
    if (value)
      arguments.push_back(fmt::format("-D{}={}", name, *value));
  }
}

/// Clang's one way to reach the preprocessor of an action before it runs.
struct ParserAdapter : clang::DependencyCollector {
  explicit ParserAdapter(clang::CompilerInstance& compiler) : compiler(compiler) {}
  void attachToPreprocessor(clang::Preprocessor&) override { adaptParser(compiler); }
  clang::CompilerInstance& compiler;
};

} // namespace

std::string clangResources() {
  static const std::string folder =
      std::filesystem::path(bundledOr(CLANG_RESOURCE_DIR "/include")).parent_path();
  return folder;
}

FileSystem fileSystemFor(const SourceInput& input) {
  auto unsaved = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto& [path, text] : input.unsaved)
    unsaved->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text, path));
  for (const auto& [name, text] : fpgaHeaders())
    unsaved->addFile(fpgaHeaderFolder + "/" + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
  auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  files->pushOverlay(unsaved);
  return files;
}

std::shared_ptr<clang::CompilerInvocation> invocationFor(const SourceInput& input,
                                                         const std::vector<std::string>& extra) {
  const CompileOptions& options = input.options;
  std::string standard =
      options.std.value_or(input.path.ends_with(".clcpp") ? "CLC++2021" : "CL1.2");
  std::vector<std::string> arguments{"-triple",
                                     input.dialect.addressBits == 32 ? "spir" : "spir64",
                                     standard.starts_with("CLC++") ? "-xclcpp" : "-xcl",
                                     "-cl-std=" + standard,
                                     "-finclude-default-header",
                                     "-fdeclare-opencl-builtins",
                                     "-internal-isystem",
                                     clangResources() + "/include",
                                     "-internal-isystem",
                                     fpgaHeaderFolder.str(),
                                     "-fexperimental-max-bitint-width=4096",
                                     "-ferror-limit",
                                     "200"};
  addDialect(input.dialect, arguments);
  if (isFpga(input))
    arguments.insert(arguments.end(), {"-include", fpgaHeader.str()});
  for (const auto& [name, value] : options.defines)
    arguments.push_back(fmt::format("-D{}={}", name, value.c_str()));
  for (const std::string& folder : options.includes)
    arguments.insert(arguments.end(), {"-I", folder});
  for (const std::string& prelude : options.preludes)
    arguments.insert(arguments.end(), {"-include", prelude});
  std::ranges::copy_if(options.options, std::back_inserter(arguments), mattersToClang);
  arguments.append_range(extra);
  arguments.push_back(input.path);

  std::vector<const char*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(), &std::string::c_str);
  clang::TextDiagnosticBuffer complaints;
  clang::DiagnosticsEngine engine(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                  &complaints, /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, engine))
    fail(Blame::input, "read the compile options", complaints.err_begin()->second,
         "Correct or remove that option.");
  invocation->getDiagnosticOpts().ShowCarets = false;
  return invocation;
}

void adaptParser(clang::CompilerInstance& compiler,
                 std::function<void(const clang::Token&)> watcher) {
  dropFalseAlarms(compiler);
  watchForFpgaDialect(compiler, std::move(watcher));
}

std::vector<Finding> compile(std::shared_ptr<clang::CompilerInvocation> invocation,
                             FileSystem files, clang::FrontendAction& action) {
  FindingCollector collector(invocation->getFrontendOpts().Inputs.front().getFile().str());
  clang::CompilerInstance compiler;
  compiler.setInvocation(std::move(invocation));
  compiler.createDiagnostics(&collector, /*ShouldOwnClient=*/false);
  compiler.createFileManager(std::move(files));
  if (!action.usesPreprocessorOnly() && compiler.getLangOpts().OpenCL)
    compiler.addDependencyCollector(std::make_shared<ParserAdapter>(compiler));
  compiler.ExecuteAction(action);
  return std::move(collector.findings);
}

} // namespace clscope
