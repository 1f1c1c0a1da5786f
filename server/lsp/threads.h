#pragma once

#include <functional>

namespace clscope {

/// Runs the task at once on another thread, and does not wait for it. Idle threads are reused,
/// since starting one is a large part of a quick request.
void runDetached(std::function<void()> task);

} // namespace clscope
