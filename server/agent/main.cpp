#include "protocol/service.h"

#include <sched.h>
#include <unistd.h>

int main() {
  // Unless they are pinned, PoCL's threads often start on one core, which doubles a kernel's time.
  // It pins them to the first cores, so this is right only if all cores are ours.
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0 &&
      CPU_COUNT(&cores) == ::sysconf(_SC_NPROCESSORS_CONF))
    ::setenv("POCL_AFFINITY", "1", /*overwrite=*/0);
  clscope::Service::instance().run();
}
