#include "server/tracer/programs.h"

#include "server/tracer/fpga.h"

#include <climits>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <set>
#include <unistd.h>
#include <unordered_map>

namespace clscope::tracer {
namespace {

struct Program {
  const char* origin = "unknown";
  uint64_t contents = 0;
  /// In the log's folder. Empty if the source is not known.
  std::string sourceFile;
  /// Those that the source was compiled with, if that was for another program.
  std::optional<std::string> sourceOptions;
  std::string options;
  uint64_t build = 0;
};

/// A handle's entry lasts until the driver uses that address again.
struct State {
  std::mutex mutex;
  std::unordered_map<cl_program, Program> programs;
  std::unordered_map<uint64_t, Program> binaries;
  std::unordered_map<cl_kernel, Kernel> kernels;
  std::set<std::string> names;
  std::set<std::pair<uint64_t, uint64_t>> notedKernels;
};

State& state() {
  static State* state = [] {
    auto unlock = [] { tracer::state().mutex.unlock(); };
    ::pthread_atfork([] { tracer::state().mutex.lock(); }, unlock, unlock);
    return new State;
  }();
  return *state;
}

Program programOf(cl_program handle) {
  std::lock_guard lock(state().mutex);
  return state().programs[handle];
}

void remember(cl_program handle, Program program) {
  std::lock_guard lock(state().mutex);
  state().programs[handle] = std::move(program);
}

std::string buildLog(cl_program program) {
  std::string all;
  for (cl_device_id device : devicesOf(program))
    if (auto log = infoText(next.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
        !all.contains(log))
      all += log;
  return all;
}

uint64_t* launchCounter(uint64_t hash) {
  auto& table = shared().kernels;
  Shared::Kernel* slot = nullptr;
  for (size_t probe = 0; probe < std::size(table); ++probe) {
    slot = &table[(hash + probe) % std::size(table)];
    if (uint64_t owner = 0;
        std::atomic_ref(slot->hash).compare_exchange_strong(owner, hash) || owner == hash)
      break;
  }
  return &slot->launches;
}

} // namespace

void createdFromSource(cl_program program, cl_uint count, const char** strings,
                       const size_t* lengths) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    std::string_view piece =
        lengths && lengths[i] ? std::string_view(strings[i], lengths[i]) : strings[i];
    // Some hosts count the terminator.
    source += piece.substr(0, piece.find_last_not_of('\0') + 1);
  }
  uint64_t hash = hashOf(source);
  std::string file = std::to_string(hash) + ".cl";
  remember(program, {"source", hash, replaceFile(file, source) ? file : ""});
}

void createdFromBinary(cl_program program, std::string_view binary) {
  Program known{.contents = hashOf(binary)};
  std::lock_guard lock(state().mutex);
  if (auto found = state().binaries.find(known.contents); found != state().binaries.end())
    known = found->second;
  known.origin = "binary";
  state().programs[program] = known;
}

void createdFromOther(cl_program program, const char* origin) {
  remember(program, {origin, now()});
}

void gaveBinaries(cl_program handle, const unsigned char* const* binaries) {
  Program program = programOf(handle);
  program.sourceOptions = program.sourceOptions.value_or(program.options);
  std::vector<size_t> sizes(info<cl_uint>(next.clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES));
  next.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t),
                        sizes.data(), nullptr);
  for (size_t i = 0; i < sizes.size(); ++i)
    if (binaries[i]) {
      uint64_t hash = hashOf({reinterpret_cast<const char*>(binaries[i]), sizes[i]});
      std::lock_guard lock(state().mutex);
      state().binaries[hash] = program;
    }
}

void built(cl_program handle, const char* options, cl_int error, uint64_t durationNs) {
  if (error == CL_INVALID_PROGRAM)
    return;
  Program program = programOf(handle);
  program.options = program.sourceOptions.value_or(options ? options : "");
  program.build = hashOf(program.origin + program.options, program.contents);
  remember(handle, program);
  char folder[PATH_MAX];
  note(Topic::build, program.build, program.origin, program.sourceFile, program.options,
       ::getcwd(folder, sizeof folder) ? folder : "", error == CL_SUCCESS, durationNs,
       handle ? buildLog(handle) : "");
  if (error == CL_SUCCESS)
    followCounters(handle);
}

void linked(cl_program handle, std::span<const cl_program> inputs, const char* options,
            cl_int error, uint64_t durationNs) {
  Program program{"link"};
  for (cl_program input : inputs)
    program.contents = hashOf(std::to_string(programOf(input).build), program.contents);
  if (inputs.size() == 1) {
    Program only = programOf(inputs[0]);
    program.sourceFile = only.sourceFile;
    program.sourceOptions = only.options + " " + (options ? options : "");
  }
  remember(handle, program);
  built(handle, options, error, durationNs);
}

void createdKernel(cl_kernel handle) {
  std::string name = infoText(next.clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
  Kernel kernel{.hash = hashOf(name)};
  kernel.build = programOf(info<cl_program>(next.clGetKernelInfo, handle, CL_KERNEL_PROGRAM)).build;
  kernel.launches = launchCounter(kernel.hash);
  std::unique_lock lock(state().mutex);
  kernel.name = state().names.insert(name).first->c_str();
  state().kernels[handle] = kernel;
  bool isNew = state().notedKernels.emplace(kernel.hash, kernel.build).second;
  lock.unlock();
  if (isNew)
    note(Topic::kernel, kernel.hash, name, kernel.build);
}

Kernel kernelOf(cl_kernel handle) {
  std::lock_guard lock(state().mutex);
  auto found = state().kernels.find(handle);
  return found == state().kernels.end() ? Kernel() : found->second;
}

} // namespace clscope::tracer
