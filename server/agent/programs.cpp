#include "server/agent/programs.h"

#include "protocol/bytes.h"
#include "protocol/opencl_errors.h"
#include "protocol/service.h"

namespace clscope {
namespace {

std::map<std::string, LoadedProgram> programs;

std::vector<BuiltKernel> kernelsOf(cl_program program, cl_device_id device) {
  cl_uint count = 0;
  if (OPENCL(clCreateKernelsInProgram)(program, 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<cl_kernel> handles(count);
  check(OPENCL(clCreateKernelsInProgram)(program, count, handles.data(), nullptr),
        "create the kernels");
  std::vector<BuiltKernel> kernels;
  auto& info = OPENCL(clGetKernelWorkGroupInfo);
  for (cl_kernel kernel : handles) {
    Owned<cl_kernel> owner(kernel);
    kernels.push_back(
        {queryText(OPENCL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME),
         query<size_t>(info, kernel, device, CL_KERNEL_WORK_GROUP_SIZE),
         query<size_t>(info, kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
         query<cl_ulong>(info, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
         query<cl_ulong>(info, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE)});
  }
  return kernels;
}

cl_program createFromBinary(const OpenDevice& device, const Bytes& binary) {
  size_t size = binary.span.size();
  const auto* bytes = binary.as<unsigned char>().data();
  cl_int status = CL_SUCCESS;
  cl_program program = OPENCL(clCreateProgramWithBinary)(device.context, 1, &device.id, &size,
                                                         &bytes, nullptr, &status);
  if (status != CL_INVALID_BINARY && status != CL_INVALID_VALUE)
    check(status, "load the binary");
  return program;
}

BuiltProgram compile(const CompileRequest& request, Channel& channel) {
  Bytes binary;
  if (request.binary) {
    channel.receive();
    channel.receiveData((binary = Bytes::zeroed(channel.dataLeft())).span);
  }
  for (const std::string& name : request.forget)
    programs.erase(name);
  const OpenDevice& device = openDevice(request.device);
  const char* text = request.text.data();
  size_t size = request.text.size();
  Owned<cl_program> program(request.binary
                                ? createFromBinary(device, binary)
                                : checked("create the program", OPENCL(clCreateProgramWithSource),
                                          device.context, 1, &text, &size));
  if (!program)
    return {.log = openClErrorName(CL_INVALID_BINARY)};
  auto start = Clock::now();
  cl_int status = OPENCL(clBuildProgram)(program.get(), 1, &device.id, request.options.c_str(),
                                         nullptr, nullptr);
  BuiltProgram built{.succeeded = status == CL_SUCCESS,
                     .log = queryText(OPENCL(clGetProgramBuildInfo), program.get(), device.id,
                                      CL_PROGRAM_BUILD_LOG),
                     .buildNs = uint64_t(std::chrono::nanoseconds(Clock::now() - start).count())};
  // NVIDIA reports what its assembler rejects as an invalid binary.
  if (status != CL_BUILD_PROGRAM_FAILURE && status != CL_INVALID_BINARY)
    check(status, "build with the options \"" + request.options + "\"");
  if (built.succeeded) {
    built.kernels = kernelsOf(program.get(), device.id);
    programs[request.program] = {&device, std::move(program), {}, request.binary};
  } else if (built.log.empty()) {
    built.log = openClErrorName(status) + ", with an empty log";
  }
  return built;
}

std::string binaryOf(const BinaryRequest& request) {
  cl_program program = loadedProgram(request.program).handle.get();
  std::string binary(query<size_t>(OPENCL(clGetProgramInfo), program, CL_PROGRAM_BINARY_SIZES), 0);
  char* start = binary.data();
  check(OPENCL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr),
        "give the binary");
  return binary;
}

const Serves<CompileRequest> servesCompile(compile);
const Serves<BinaryRequest> servesBinary(binaryOf);

} // namespace

LoadedProgram& loadedProgram(const std::string& name) { return programs.at(name); }

} // namespace clscope
