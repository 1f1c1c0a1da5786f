#pragma once

#include "protocol/messages/run.h"

namespace clscope {

/// The time before over the time after, so above 1 is faster. With its 99% confidence interval.
struct SpeedUp {
  double ratio = 1;
  double low = 1;
  double high = 1;
};
CLSCOPE_FIELDS(SpeedUp, ratio, low, high)

/// `indistinct` where the interval includes 1.
CLSCOPE_ENUM(TimeChange, faster, slower, indistinct)

struct ComparedSide {
  /// The file or folder, or "before" or "after" for a result that was passed whole.
  std::string name;
  /// The request that gave it.
  std::string method;
  std::optional<std::string> kernel;
  std::optional<Device> device;
  uint32_t runs = 1;
  std::optional<uint64_t> medianNs;
  std::vector<uint64_t> samplesNs;
};
CLSCOPE_FIELDS(ComparedSide, name, method, kernel, device, runs, medianNs, samplesNs)

/// Something that differs, as text. A side that lacks it is empty.
struct Difference {
  std::string what;
  std::string before;
  std::string after;
};
CLSCOPE_FIELDS(Difference, what, before, after)

struct CountChange {
  /// A field of a profile's line, such as "executions" or "bytesRead.global".
  std::string what;
  uint64_t before = 0;
  uint64_t after = 0;
};
CLSCOPE_FIELDS(CountChange, what, before, after)

struct LineChange {
  std::string file;
  /// Where it is afterwards. Unset if it is gone.
  std::optional<uint32_t> line;
  /// Where it was. Unset if it is new.
  std::optional<uint32_t> lineBefore;
  std::vector<CountChange> counts;
};
CLSCOPE_FIELDS(LineChange, file, line, lineBefore, counts)

/// Its own `findings` hold only the error of rule "slower", where `failIfSlower` is exceeded.
struct CompareResult : CommandResult {
  ComparedSide before;
  ComparedSide after;
  /// Unset unless both sides were timed.
  std::optional<SpeedUp> speedUp;
  std::optional<TimeChange> change;
  /// The outcome in one sentence, and how the interval was obtained.
  std::string summary;
  std::string basis;
  /// Of the launch: sizes, macros, arguments.
  std::vector<Difference> settings;
  std::vector<Difference> outputs;
  std::vector<CountChange> totals;
  std::vector<LineChange> lines;
  std::vector<Finding> newFindings;
  std::vector<Finding> fixedFindings;
  /// Such as that the devices differ.
  std::vector<std::string> warnings;
  /// Of the medians and the speed-up: modelled where much waiting for cores was taken out.
  Origin origin = Origin::measured;
};
CLSCOPE_FIELDS_WITH_BASE(CompareResult, CommandResult, before, after, speedUp, change, summary,
                         basis, settings, outputs, totals, lines, newFindings, fixedFindings,
                         warnings, origin)

struct CompareRequest {
  static constexpr auto method = "opencl/compare";
  using Result = CompareResult;
  Json before;
  Json after;
  std::optional<double> failIfSlower;

  static constexpr FieldHelp help[] = {
      {"before", "A result, the path of a saved one, or a list or a folder of repeated runs."},
      {"after", "The same, for the other side."},
      {"failIfSlower", "Give an error if it is slower beyond noise, and by over this percentage."}};
};
CLSCOPE_FIELDS(CompareRequest, before, after, failIfSlower)

} // namespace clscope
