#pragma once

// One template records every function. What it does with a call follows from the signature, and
// for a few functions from the name.

#include "server/tracer/capture.h"
#include "server/tracer/fpga.h"
#include "server/tracer/queues.h"

#include <tuple>

namespace clscope::tracer {

template <class T, class... Others>
constexpr bool isAmong = std::disjunction_v<std::is_same<T, Others>...>;

template <class T>
constexpr bool isCounted =
    isAmong<T, cl_context, cl_command_queue, cl_mem, cl_sampler, cl_program, cl_kernel, cl_event>;

/// The function that does a call's work: the driver's, unless its answer would betray the tracer.
template <Function F> auto implementation(auto driver) {
  using enum Function;
  if constexpr (F == clCreateCommandQueue)
    return createCommandQueue;
  else if constexpr (F == clCreateCommandQueueWithProperties)
    return createCommandQueueWithProperties;
  else if constexpr (F == clSetCommandQueueProperty)
    return setCommandQueueProperty;
  else if constexpr (F == clGetCommandQueueInfo)
    return getCommandQueueInfo;
  else if constexpr (F == clGetEventInfo)
    return getEventInfo;
  else if constexpr (F == clGetEventProfilingInfo)
    return getEventProfilingInfo;
  else
    return driver;
}

inline uint64_t volume(const size_t* region) { return uint64_t(region[0]) * region[1] * region[2]; }

inline uint64_t volume(const size_t* region, cl_mem image) {
  return volume(region) * info<size_t>(next.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

template <Function F> uint64_t bytesMoved(const auto& args) {
  using enum Function;
  using std::get;
  if constexpr (isOneOf(F, clEnqueueReadBuffer, clEnqueueWriteBuffer, clEnqueueSVMMemcpy,
                        clEnqueueSVMMemFill, clEnqueueSVMMap))
    return get<4>(args);
  else if constexpr (isOneOf(F, clEnqueueCopyBuffer, clEnqueueFillBuffer, clEnqueueMapBuffer))
    return get<5>(args);
  else if constexpr (isOneOf(F, clEnqueueReadBufferRect, clEnqueueWriteBufferRect,
                             clEnqueueCopyBufferRect))
    return volume(get<5>(args));
  else if constexpr (isOneOf(F, clEnqueueReadImage, clEnqueueWriteImage, clEnqueueFillImage,
                             clEnqueueCopyImageToBuffer))
    return volume(get<4>(args), get<1>(args));
  else if constexpr (isOneOf(F, clEnqueueCopyImage, clEnqueueMapImage))
    return volume(get<5>(args), get<1>(args));
  else if constexpr (F == clEnqueueCopyBufferToImage)
    return volume(get<5>(args), get<2>(args));
  else
    return 0;
}

template <Function F> bool isBlocking(const auto& args) {
  using enum Function;
  if constexpr (isOneOf(F, clEnqueueReadBuffer, clEnqueueWriteBuffer, clEnqueueReadBufferRect,
                        clEnqueueWriteBufferRect, clEnqueueReadImage, clEnqueueWriteImage,
                        clEnqueueMapBuffer, clEnqueueMapImage))
    return std::get<2>(args);
  else if constexpr (isOneOf(F, clEnqueueSVMMemcpy, clEnqueueSVMMap))
    return std::get<1>(args);
  else
    return false;
}

/// Sub-buffers, and images over buffers, have no memory of their own.
inline uint64_t bytesAllocated(cl_mem memory) {
  return info<cl_mem>(next.clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT)
             ? 0
             : info<size_t>(next.clGetMemObjectInfo, memory, CL_MEM_SIZE);
}

/// Keeps track of what a call that succeeded has changed.
template <Function F, class Result> void follow(Result result, const auto& args) {
  using enum Function;
  using std::get;
  if constexpr (F == clCreateProgramWithSource) {
    createdFromSource(result, get<1>(args), get<2>(args), get<3>(args));
  } else if constexpr (F == clCreateProgramWithBinary) {
    createdFromBinary(result, {reinterpret_cast<const char*>(get<4>(args)[0]), get<3>(args)[0]});
  } else if constexpr (isOneOf(F, clCreateProgramWithIL, clCreateProgramWithBuiltInKernels)) {
    createdFromOther(result, F == clCreateProgramWithIL ? "il" : "built-in");
  } else if constexpr (F == clGetProgramInfo) {
    if (capturing && get<1>(args) == CL_PROGRAM_BINARIES && get<3>(args))
      gaveBinaries(get<0>(args), static_cast<unsigned char**>(get<3>(args)));
  } else if constexpr (F == clCreateKernelsInProgram) {
    for (cl_uint i = 0; get<2>(args) && i < *get<3>(args); ++i) {
      follow<clCreateKernel>(get<2>(args)[i], args);
      note(Topic::kernelInProgram, number(get<2>(args)[i]));
    }
  } else if constexpr (isOneOf(F, clCreateKernel, clCloneKernel)) {
    createdKernel(result);
    if (capturing)
      argumentsReset(result, F == clCloneKernel ? cl_kernel(get<0>(args)) : nullptr);
  } else if constexpr (isOneOf(F, clGetExtensionFunctionAddress,
                               clGetExtensionFunctionAddressForPlatform)) {
    if (result)
      note(Topic::extension, get<const char*>(args));
  } else if (capturing) [[unlikely]] {
    if constexpr (isAmong<Result, cl_mem, cl_sampler>)
      objectMade(result, isAmong<Result, cl_sampler>);
    else if constexpr (isOneOf(F, clRetainMemObject, clRetainSampler))
      objectHeld(get<0>(args), 1);
    else if constexpr (isOneOf(F, clCreateUserEvent, clSetUserEventStatus))
      userEventsChanged(F == clCreateUserEvent ? 1 : -1);
    else if constexpr (F == clSetKernelArg)
      std::apply(argumentSet, args);
    else if constexpr (F == clSetKernelArgSVMPointer)
      svmArgumentSet(get<0>(args), get<1>(args));
  }
}

/// Set while the tracer itself makes the loader start.
[[gnu::tls_model("initial-exec")]] inline thread_local bool probing = false;

template <Function F, auto Entry, class Pointer = std::remove_reference_t<decltype(next.*Entry)>>
struct Intercept;

template <Function F, auto Entry, class Returned, class... Args>
struct Intercept<F, Entry, Returned (*)(Args...)> {
  using enum Function;
  using Arguments = std::tuple<Args...>;
  template <size_t I> using Argument = std::tuple_element_t<I, Arguments>;
  using Result = Returned;

  static Returned traced(Args... given) {
    Arguments args(given...);
    if constexpr (F == clGetPlatformIDs)
      if (probing)
        return (next.*Entry)(given...);
    // The tracer's events must not keep these alive, or show in their counts.
    if constexpr (isOneOf(F, clReleaseCommandQueue, clReleaseContext))
      collect();
    if constexpr (isOneOf(F, clRetainProgram, clReleaseProgram))
      programHeld(std::get<0>(args), referenceChange(F));
    if constexpr (F == clGetContextInfo)
      if (std::get<1>(args) == CL_CONTEXT_REFERENCE_COUNT)
        collect();

    if constexpr (launchesKernel(F))
      return launch(args);
    else if constexpr (isAmong<cl_event*, Args...>)
      return command(args);
    else
      return Returned(call(args));
  }

  /// For a function that the library beneath lacks.
  static Returned missing(Args... given) {
    Arguments args(given...);
    if constexpr (std::is_same_v<Returned, cl_int>)
      return F == clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_OPERATION;
    else if constexpr (reportsByPointer)
      if (cl_int* error = std::get<last>(args))
        *error = CL_INVALID_OPERATION;
    return Returned();
  }

private:
  static constexpr size_t last = sizeof...(Args) - 1;
  static constexpr bool reportsByPointer = isAmong<cl_int*, Args...>;
  static constexpr bool creates = isCounted<Returned> || F == clSVMAlloc;
  static constexpr bool changesCount = referenceChange(F) != 0;
  using Value = std::conditional_t<std::is_void_v<Returned>, cl_int, Returned>;

  struct Outcome {
    Value value{};
    cl_int error = CL_SUCCESS;
    uint64_t endNs = 0;
  };

  static Outcome invoke(Arguments args) {
    Outcome outcome;
    auto function = implementation<F>(next.*Entry);
    if constexpr (std::is_void_v<Returned>) {
      std::apply(function, args);
    } else if constexpr (reportsByPointer) {
      cl_int*& error = std::get<last>(args);
      error = error ? error : &outcome.error;
      outcome.value = std::apply(function, args);
      outcome.error = *error;
    } else {
      outcome.value = std::apply(function, args);
      if constexpr (std::is_same_v<Returned, cl_int>)
        outcome.error = outcome.value;
      else if (F == clSVMAlloc && !outcome.value)
        outcome.error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    outcome.endNs = now();
    return outcome;
  }

  static Value call(Arguments& args) {
    using std::get;
    constexpr bool concernsObject = creates || changesCount;
    Writer& writer = Writer::mine();
    auto& record = writer.reserve<std::conditional_t<concernsObject, ObjectRecord, Record>>();
    [[maybe_unused]] cl_uint kernelCount = 0;
    if constexpr (F == clCreateKernelsInProgram)
      get<3>(args) = get<3>(args) ? get<3>(args) : &kernelCount;
    if constexpr (changesCount)
      record.handle = number(get<last>(args));
    // Before the driver can give the address to another thread.
    if constexpr (isOneOf(F, clReleaseMemObject, clReleaseSampler))
      if (capturing)
        objectHeld(get<0>(args), -1);

    writer.begin(record, concernsObject ? Kind::object : Kind::call, F);
    auto [value, error, endNs] = invoke(args);
    if constexpr (creates)
      record.handle = number(value);
    if constexpr (std::is_same_v<Returned, cl_mem>)
      record.bytes = value ? bytesAllocated(value) : 0;
    if constexpr (F == clSVMAlloc)
      record.bytes = get<2>(args);
    writer.end(record, endNs, error);

    if constexpr (F == clLinkProgram)
      linked(value, {get<5>(args), get<5>(args) ? get<4>(args) : 0}, get<3>(args), error,
             endNs - record.startNs);
    else if constexpr (buildsProgram(F))
      built(get<0>(args), get<3>(args), error, endNs - record.startNs);
    else if constexpr (isOneOf(F, clFinish, clWaitForEvents))
      collect();
    else if (error == CL_SUCCESS)
      follow<F>(value, args);
    return value;
  }

  /// `succeeded` is given the command's event.
  static Value enqueue(Writer& writer, CommandRecord& record, Kind kind, Arguments args,
                       auto succeeded) {
    cl_event own = nullptr;
    cl_event*& event = std::get<cl_event*>(args);
    record.givesEvent = event != nullptr;
    // For clEnqueueMarker, no event is an error.
    if (!event && F != clEnqueueMarker)
      event = &own;
    record.blocking = isBlocking<F>(args);
    auto chunk = writer.chunk();
    bool blocking = record.blocking;
    writer.begin(record, kind, F);
    auto [value, error, endNs] = invoke(args);
    if (error == CL_SUCCESS && event && *event) {
      record.event = number(*event);
      if (record.givesEvent)
        next.clRetainEvent(*event);
      succeeded(*event);
      // The thread's own hold on the chunk lasts until the call ends.
      await(record, std::move(chunk), std::get<0>(args), *event);
    }
    writer.end(record, endNs, error);
    if (blocking)
      collect();
    return value;
  }

  static Value command(const Arguments& args) {
    Writer& writer = Writer::mine();
    auto& record = writer.reserve<CommandRecord>();
    return enqueue(writer, record, Kind::command, args,
                   [&](cl_event) { record.bytesOrKernel = bytesMoved<F>(args); });
  }

  static Value launch(const Arguments& args) {
    using std::get;
    static constexpr size_t one = 1;
    KernelLaunch launch{get<0>(args),        get<1>(args),       1, nullptr, &one, &one,
                        get<last - 2>(args), get<last - 1>(args)};
    if constexpr (F == clEnqueueNDRangeKernel)
      std::tie(launch.dimensions, launch.offset, launch.global, launch.local) =
          std::tie(get<2>(args), get<3>(args), get<4>(args), get<5>(args));
    if (!launch.global || launch.dimensions > 3)
      launch.dimensions = 0;
    Kernel kernel = kernelOf(launch.kernel);
    uint64_t index = kernel.launches ? std::atomic_ref(*kernel.launches)++ : 0;
    bool captured = capturing && kernel.launches && captureInputs(launch, kernel, index);

    Writer& writer = Writer::mine();
    auto& record = writer.reserve<LaunchRecord>(LaunchRecord::sizeFor(launch.dimensions));
    record.bytesOrKernel = kernel.hash;
    record.index = index;
    record.dimensions = launch.dimensions;
    for (cl_uint i = 0; i < launch.dimensions; ++i)
      record.extents[i] = {launch.global[i], launch.local ? launch.local[i] : 0};
    return enqueue(writer, record, Kind::launch, args, [&](cl_event done) {
      if (captured)
        captureOutputs(launch, kernel, index, done);
    });
  }
};

} // namespace clscope::tracer
