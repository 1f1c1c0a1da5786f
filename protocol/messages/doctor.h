#pragma once

#include "protocol/messages/devices.h"

namespace clscope {

struct DoctorStep {
  std::string name;
  std::string saw;
};
CLSCOPE_FIELDS(DoctorStep, name, saw)

struct DoctorResult : CommandResult {
  /// The steps that passed.
  std::vector<DoctorStep> steps;
  /// The step that did not.
  std::optional<Failure> error;
  /// Broken drivers that were not in the way.
  std::vector<Failure> problems;
};
CLSCOPE_FIELDS_WITH_BASE(DoctorResult, CommandResult, steps, error, problems)

struct DoctorRequest : Placement {
  static constexpr auto method = "opencl/doctor";
  using Result = DoctorResult;
};
CLSCOPE_FIELDS_WITH_BASE(DoctorRequest, Placement)

} // namespace clscope
