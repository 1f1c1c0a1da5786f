#include "server/agent/opencl.h"

#include "protocol/failure.h"
#include "protocol/opencl_errors.h"

#include <fmt/format.h>

namespace clscope {

void check(cl_int status, const std::string& step) {
  if (status == CL_SUCCESS)
    return;
  bool launchIsWrong =
      status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
      status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_INVALID_GLOBAL_OFFSET ||
      status == CL_INVALID_IMAGE_SIZE || status == CL_INVALID_BUILD_OPTIONS ||
      status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_MISALIGNED_SUB_BUFFER_OFFSET;
  fail(launchIsWrong ? Blame::input : Blame::environment, step,
       fmt::format("the driver could not {}: {}", step, openClErrorName(status)),
       openClErrorAdvice(status));
}

} // namespace clscope
