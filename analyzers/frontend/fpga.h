#pragma once

// Intel's dialect of OpenCL C for FPGAs. No text is rewritten, so positions are exact and a driver
// gets what the user wrote. The word `channel` reaches the parser as an attribute, whose handler
// gives the declaration a type of its own and declares the channel functions for that type.

#include "protocol/messages/source.h"

#include <llvm/ADT/StringRef.h>

#include <functional>

namespace clang {
class CompilerInstance;
class Decl;
class Preprocessor;
class Token;
} // namespace clang

namespace clscope {

/// Where the dialect's headers seem to be. They exist only in memory.
constexpr llvm::StringLiteral fpgaHeaderFolder = "/<fpga>";
/// Switches the dialect on. Unless the device is an FPGA, the pragma of an extension includes it.
constexpr llvm::StringLiteral fpgaHeader = "clscope-fpga.h";
/// What the parser reads in place of `channel`.
constexpr llvm::StringLiteral channelAttribute = "__clscope_channel";

/// The text of each of the dialect's headers, by name.
const std::map<std::string, std::string>& fpgaHeaders();

/// By the extensions of its device, or by the macro INTELFPGA_CL, which a profile defines.
bool isFpga(const SourceInput& input);
/// Whether the dialect is on, at this point of the text.
bool readsFpgaDialect(clang::Preprocessor& preprocessor);

/// Takes the preprocessor's one token watcher, and passes each token on to `watcher`.
void watchForFpgaDialect(clang::CompilerInstance& compiler,
                         std::function<void(const clang::Token&)> watcher);

/// The arguments of an attribute of a kernel or a channel, such as "depth", if it has that one.
std::optional<std::vector<uint64_t>> fpgaAttribute(const clang::Decl& declaration,
                                                   llvm::StringRef name);
/// Likewise, for an attribute whose argument is a string.
std::optional<std::string> fpgaAttributeText(const clang::Decl& declaration, llvm::StringRef name);

} // namespace clscope
