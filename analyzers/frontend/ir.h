#pragma once

#include "protocol/messages/source.h"

#include <functional>
#include <memory>

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang
namespace llvm {
class DILocation;
class Function;
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

namespace clscope::analysis {

/// SPIR's address spaces.
enum class Memory { private_, global, constant, local, generic };

struct KernelChoice {
  /// Whether a kernel's body is worth parsing. If one that was not is needed, all are parsed again.
  std::function<bool(const clang::FunctionDecl&)> parses;
  /// Sees the AST of a source without errors, and gives the kernels whose IR is wanted.
  std::function<std::vector<clang::FunctionDecl*>(clang::ASTContext&)> choose;
};

/// IR as Clang first emits it, with line tables; null after an error.
std::unique_ptr<llvm::Module> compileToIr(const SourceInput& input, bool fp64,
                                          llvm::LLVMContext& context,
                                          std::vector<Finding>& findings,
                                          const KernelChoice& choice);

/// Inlines the kernel's helpers, as far as its size allows, and puts it in loop-closed SSA form.
/// Runs nothing that could exploit undefined behaviour, and so hide a fault.
void normalizeKernel(llvm::Function& kernel);

Location locationOf(const llvm::DILocation* place);
/// For a load or a store, where the address is written. Failing all else, the function's line.
Location locationOf(const llvm::Instruction& instruction);
/// The calls of helpers through which the kernel reaches the instruction.
std::vector<Note> callersOf(const llvm::Instruction& instruction);

} // namespace clscope::analysis
