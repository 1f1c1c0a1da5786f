#pragma once

#include "protocol/failure.h"
#include "server/targets/target.h"

namespace clscope {

constexpr auto reachStep = "reach the target";
constexpr auto loginStep = "log in";

/// Why a launcher gave no shell, from what it printed and how it ended.
Failure diagnoseLogin(const Target& target, const std::string& printed, const std::string& ending);

[[noreturn]] void failSeveralShells(const Target& target);

/// The last line that is not blank, which is where programs say why they gave up.
std::string lastLine(std::string_view text);

} // namespace clscope
