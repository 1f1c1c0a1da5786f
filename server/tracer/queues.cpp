#include "server/tracer/queues.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <unistd.h>
#include <unordered_map>

namespace clscope::tracer {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
using PropertyList = std::vector<cl_queue_properties>;

struct Queue {
  uint32_t number = 0;
  bool inOrder = true;
  /// The application did not ask for profiling.
  bool hidesProfiling = false;
  /// What it did ask for, if that was a list.
  std::optional<PropertyList> askedFor;
};

struct Pending {
  CommandRecord* record;
  std::shared_ptr<char> chunk;
  cl_event event;
  bool inOrder;
};

struct State {
  /// Never held while the driver runs.
  std::mutex mutex;
  std::unordered_map<cl_command_queue, Queue> queues;
  uint32_t queuesMade = 0;
  std::vector<Pending> arrived;

  /// Guards the rest. Releasing an event can run a callback that calls OpenCL.
  std::recursive_mutex collecting;
  std::vector<Pending> taken;
  std::map<uint32_t, std::deque<Pending>> waiting;
  bool busy = false;
  bool exited = false;
};

State*& statePointer() {
  static auto* state = new State;
  return state;
}
State& state() { return *statePointer(); }

std::atomic<bool> watching;

void remember(cl_command_queue handle, Queue queue) {
  auto* device = info<cl_device_id>(next.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  queue.inOrder = !(info<cl_bitfield>(next.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES) &
                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  {
    std::lock_guard lock(state().mutex);
    queue.number = ++state().queuesMade;
    state().queues[handle] = queue;
  }
  note(Topic::queue, queue.number, number(device),
       infoText(next.clGetDeviceInfo, device, CL_DEVICE_NAME));
}

template <class T> T fieldOf(cl_command_queue handle, T Queue::* field) {
  std::lock_guard lock(state().mutex);
  auto found = state().queues.find(handle);
  return found == state().queues.end() ? T() : found->second.*field;
}

/// `create(true)` adds profiling. If that fails, the application gets the answer to what it asked.
cl_command_queue createProfiled(Queue queue, auto create) {
  cl_command_queue handle = queue.hidesProfiling ? create(true) : nullptr;
  if (!handle) {
    queue = {};
    handle = create(false);
  }
  if (handle)
    remember(handle, queue);
  return handle;
}

/// Returns false if the command has yet to end.
bool settle(const Pending& pending) {
  CommandRecord& record = *pending.record;
  auto ask = [&](cl_profiling_info what, uint64_t& time) {
    return next.clGetEventProfilingInfo(pending.event, what, sizeof time, &time, nullptr) == 0;
  };
  auto status = info<cl_int>(next.clGetEventInfo, pending.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status > CL_COMPLETE)
    return false;
  bool timed = status == CL_COMPLETE && ask(CL_PROFILING_COMMAND_QUEUED, record.queuedNs) &&
               ask(CL_PROFILING_COMMAND_START, record.beganNs) &&
               ask(CL_PROFILING_COMMAND_END, record.endedNs) && record.beganNs != 0 &&
               record.endedNs >= record.beganNs;
  publish(record.progress, timed        ? Progress::timed
                           : status < 0 ? Progress::failed
                                        : Progress::untimed);
  next.clReleaseEvent(pending.event);
  return true;
}

/// Looks past a command that has not ended only if `thorough`, as that may take long.
void collectLocked(State& all, bool thorough) {
  if (all.exited || std::exchange(all.busy, true))
    return;
  {
    std::lock_guard lock(all.mutex);
    all.taken.swap(all.arrived);
  }
  for (Pending& pending : all.taken)
    all.waiting[pending.record->queue].push_back(std::move(pending));
  all.taken.clear();
  for (auto entry = all.waiting.begin(); entry != all.waiting.end();) {
    auto& waiting = entry->second;
    while (!waiting.empty() && settle(waiting.front()))
      waiting.pop_front();
    if (thorough && !waiting.empty() && !waiting.front().inOrder)
      std::erase_if(waiting, settle);
    entry = waiting.empty() && thorough ? all.waiting.erase(entry) : std::next(entry);
  }
  all.busy = false;
}

void collectThoroughly() {
  std::lock_guard lock(state().collecting);
  collectLocked(state(), true);
}

void* watch(void*) {
  ::pthread_setname_np(::pthread_self(), "clscope-trace");
  for (;;) {
    publish(shared().heartbeatNs, now());
    ::usleep(50'000);
    collectThoroughly();
  }
}

void atExit() {
  std::lock_guard lock(state().collecting);
  collectLocked(state(), true);
  state().exited = true;
}

/// The parent's commands are not the child's to collect, and its other threads' locks stay held.
void inChild() {
  auto* fresh = new State;
  fresh->queues = std::move(state().queues);
  fresh->queuesMade = state().queuesMade;
  statePointer() = fresh;
  watching = false;
  Writer::afterFork();
}

} // namespace

void startThread(void* (*work)(void*)) {
  sigset_t all, before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_t thread; ::pthread_create(&thread, nullptr, work, nullptr) == 0)
    ::pthread_detach(thread);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void startWatching() {
  if (watching.exchange(true))
    return;
  [[maybe_unused]] static const int registered =
      ::pthread_atfork([] { state().mutex.lock(); }, [] { state().mutex.unlock(); }, inChild);
  startThread(watch);
}

cl_command_queue createCommandQueue(cl_context context, cl_device_id device,
                                    cl_command_queue_properties properties, cl_int* error) {
  return createProfiled({.hidesProfiling = !(properties & profiling)}, [&](bool add) {
    return next.clCreateCommandQueue(context, device, properties | (add ? profiling : 0), error);
  });
}

cl_command_queue createCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                  const cl_queue_properties* properties,
                                                  cl_int* error) {
  PropertyList askedFor, changed = {CL_QUEUE_PROPERTIES, 0};
  for (const auto* pair = properties; pair && pair[0] != 0; pair += 2) {
    askedFor.insert(askedFor.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES && changed[1] == 0)
      changed[1] = pair[1];
    else
      changed.insert(changed.end(), pair, pair + 2);
  }
  if (properties)
    askedFor.push_back(0);
  changed.push_back(0);
  bool hides = !(changed[1] & (profiling | CL_QUEUE_ON_DEVICE));
  changed[1] |= profiling;
  return createProfiled({.hidesProfiling = hides, .askedFor = askedFor}, [&](bool add) {
    return next.clCreateCommandQueueWithProperties(context, device,
                                                   add ? changed.data() : properties, error);
  });
}

cl_int setCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                               cl_bool enable, cl_command_queue_properties* old) {
  cl_int error = next.clSetCommandQueueProperty(queue, properties, enable, old);
  if (error == CL_SUCCESS && fieldOf(queue, &Queue::hidesProfiling)) {
    if (old)
      *old &= ~profiling;
    std::lock_guard lock(state().mutex);
    state().queues[queue].hidesProfiling = !(properties & profiling);
  }
  return error;
}

cl_int getCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t size,
                           void* value, size_t* sizeNeeded) {
  if (what == CL_QUEUE_REFERENCE_COUNT)
    collect();
  if (auto list =
          what == CL_QUEUE_PROPERTIES_ARRAY ? fieldOf(queue, &Queue::askedFor) : std::nullopt) {
    // Drivers differ in what they give back, so ask about a queue that is made as the application
    // asked.
    cl_command_queue twin = next.clCreateCommandQueueWithProperties(
        info<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT),
        info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE),
        list->empty() ? nullptr : list->data(), nullptr);
    cl_int error = next.clGetCommandQueueInfo(twin ? twin : queue, what, size, value, sizeNeeded);
    if (twin)
      next.clReleaseCommandQueue(twin);
    return error;
  }
  cl_int error = next.clGetCommandQueueInfo(queue, what, size, value, sizeNeeded);
  if (!error && value && what == CL_QUEUE_PROPERTIES && fieldOf(queue, &Queue::hidesProfiling))
    *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
  return error;
}

cl_int getEventInfo(cl_event event, cl_event_info what, size_t size, void* value,
                    size_t* sizeNeeded) {
  if (what != CL_EVENT_REFERENCE_COUNT || !value)
    return next.clGetEventInfo(event, what, size, value, sizeNeeded);
  std::lock_guard lock(state().collecting);
  collectLocked(state(), false);
  cl_int error = next.clGetEventInfo(event, what, size, value, sizeNeeded);
  for (const auto& [queue, waiting] : state().waiting)
    if (!error && std::ranges::contains(waiting, event, &Pending::event))
      --*static_cast<cl_uint*>(value);
  return error;
}

cl_int getEventProfilingInfo(cl_event event, cl_profiling_info what, size_t size, void* value,
                             size_t* sizeNeeded) {
  if (fieldOf(info<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE),
              &Queue::hidesProfiling))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next.clGetEventProfilingInfo(event, what, size, value, sizeNeeded);
}

void await(CommandRecord& record, std::shared_ptr<char> chunk, cl_command_queue queue,
           cl_event event) {
  // Registered after the driver's own handlers, so that it runs before them.
  [[maybe_unused]] static const int registered = std::atexit(atExit);
  State& all = state();
  std::unique_lock lock(all.mutex);
  auto found = all.queues.find(queue);
  if (found == all.queues.end()) {
    // An extension's function made it.
    lock.unlock();
    remember(queue, {});
    lock.lock();
    found = all.queues.find(queue);
  }
  record.queue = found->second.number;
  all.arrived.push_back({&record, std::move(chunk), event, found->second.inOrder});
}

void collect() {
  std::lock_guard lock(state().collecting);
  collectLocked(state(), false);
}

} // namespace clscope::tracer
