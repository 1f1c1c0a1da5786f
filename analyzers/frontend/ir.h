#pragma once

#include "protocol/messages/source.h"

#include <functional>
#include <memory>

namespace clang {
class ASTContext;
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

/// IR as Clang first emits it, with line tables; null after an error. `onParsed` sees the AST of a
/// source without errors.
std::unique_ptr<llvm::Module> compileToIr(const SourceInput& input, bool fp64,
                                          llvm::LLVMContext& context,
                                          std::vector<Finding>& findings,
                                          const std::function<void(clang::ASTContext&)>& onParsed);

/// Inlines the kernel's helpers, as far as its size allows, and puts it in loop-closed SSA form.
/// Runs nothing that could exploit undefined behaviour, and so hide a fault.
void normalizeKernel(llvm::Function& kernel);

Location locationOf(const llvm::DILocation* place);
/// For a load or a store, where the address is written. Failing all else, the function's line.
Location locationOf(const llvm::Instruction& instruction);
/// The calls of helpers through which the kernel reaches the instruction.
std::vector<Note> callersOf(const llvm::Instruction& instruction);

} // namespace clscope::analysis
