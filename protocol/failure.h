#pragma once

#include "protocol/messages/finding.h"

#include <exception>

namespace clscope {

/// Who can put a failure right. In this order they are exit statuses 1, 2 and 3.
CLSCOPE_ENUM(Blame, code, input, environment)

struct Failure {
  Blame blame = Blame::environment;
  std::string step;
  std::string cause;
  std::string fix;
  /// The evidence, as the driver or the failed process gave it.
  std::optional<std::string> log;
  std::vector<Finding> findings;
};
CLSCOPE_FIELDS(Failure, blame, step, cause, fix, log, findings)

/// The one exception that crosses layers and processes.
struct Error : std::exception {
  explicit Error(Failure failure) : failure(std::move(failure)) {}
  const char* what() const noexcept override { return failure.cause.c_str(); }
  Failure failure;
};

[[noreturn]] inline void fail(Blame blame, std::string step, std::string cause, std::string fix) {
  throw Error({blame, std::move(step), std::move(cause), std::move(fix)});
}

/// Describes any exception, so that even a bug in clscope has a step, a cause and a fix.
inline Failure failureOf(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception))
    return error->failure;
  if (dynamic_cast<const std::bad_alloc*>(&exception))
    return {Blame::environment, "allocate memory", "the machine ran out of memory",
            "Use smaller buffers, or free some memory."};
  return {Blame::environment, "handle the request", exception.what(),
          "This is a bug in clscope. Please report it with the input that caused it."};
}

} // namespace clscope
