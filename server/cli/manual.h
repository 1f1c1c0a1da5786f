#pragma once

#include "server/cli/subcommand.h"

namespace clscope {

constexpr auto programSummary = "Builds, analyses, runs and profiles OpenCL kernels on any device";
constexpr auto exitStatuses =
    "0 all is well, 1 the kernel is at fault, 2 bad usage or input, 3 the environment failed.";

/// The man page ("man"), or completions for "bash", "zsh" or "fish".
std::string generateManual(const std::string& format, const std::vector<Usage>& commands);

} // namespace clscope
