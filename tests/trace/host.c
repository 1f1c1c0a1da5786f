// Small OpenCL applications to trace. usage: host SCENARIO [COUNT]
// With -DLOADED it opens OpenCL with dlopen, and has only the scenario "dlopen".

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef LOADED
#define LOOK_UP(name) ((__typeof__(name)*)dlsym(library, #name))

int main(void) {
  void* library = dlopen("libOpenCL.so.1", RTLD_NOW);
  cl_platform_id platform;
  cl_device_id device;
  LOOK_UP(clGetPlatformIDs)(1, &platform, NULL);
  for (int i = 0; i < 3; ++i)
    LOOK_UP(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  // The tracer replaces dlsym, which must still search from its caller.
  return dlsym(RTLD_NEXT, "dlsym") != (void*)dlsym || dlsym(library, "clNoSuchFunction");
}
#else

static const char* source = "kernel void add(global int* v, int n) { v[get_global_id(0)] += n; }\n"
                            "kernel void spin(global volatile int* v) { while (v[0] >= 0) {} }\n";
static cl_device_id device;
static cl_context context;
static cl_program program;
static long count;

typedef struct {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem buffer;
} Work;

static void start(void) {
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, NULL))
    exit(99);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "-DUNUSED=1", NULL, NULL))
    exit(99);
}

static Work prepare(cl_command_queue_properties properties) {
  int zeros[1024] = {0}, one = 1;
  Work work = {clCreateCommandQueue(context, device, properties, NULL),
               clCreateKernel(program, "add", NULL),
               clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL)};
  clSetKernelArg(work.kernel, 0, sizeof work.buffer, &work.buffer);
  clSetKernelArg(work.kernel, 1, sizeof one, &one);
  return work;
}

static void launch(Work work, size_t size, cl_event after, cl_event* event) {
  clEnqueueNDRangeKernel(work.queue, work.kernel, 1, NULL, &size, NULL, after != NULL,
                         after ? &after : NULL, event);
}

static int first(Work work) {
  int values[256];
  clEnqueueReadBuffer(work.queue, work.buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  return values[0];
}

static void* worker(void* properties) {
  Work work = prepare((size_t)properties);
  for (long i = 0; i < count; ++i)
    launch(work, 1, NULL, NULL);
  clFinish(work.queue);
  clReleaseMemObject(work.buffer);
  clReleaseKernel(work.kernel);
  clReleaseCommandQueue(work.queue);
  return NULL;
}

static void threads(void) {
  pthread_t all[4];
  for (size_t i = 0; i < 4; ++i)
    pthread_create(&all[i], NULL, worker,
                   (void*)(i == 0 ? (size_t)CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
  for (int i = 0; i < 4; ++i)
    pthread_join(all[i], NULL);
}

static void wasteful(void) {
  Work work = prepare(0);
  clReleaseMemObject(clCreateBuffer(context, 0, 1 << 20, NULL, NULL));
  clReleaseMemObject(clCreateBuffer(context, 0, 1 << 19, NULL, NULL));
  cl_buffer_region region = {0, 1024};
  clReleaseMemObject(
      clCreateSubBuffer(work.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));
  for (int i = 0; i < 200; ++i) {
    launch(work, i % 4 ? 1 : 2, NULL, NULL);
    first(work);
    usleep(500);
  }
  cl_event leaked;
  launch(work, 1, NULL, &leaked);
  for (int i = 0; i < 3; ++i)
    clSetKernelArg(work.kernel, 9, sizeof i, &i);
  clCreateKernel(program, "absent", NULL);
  const char* texts[] = {source, "kernel void broken() { undeclared; }"};
  for (int i = 0; i < 2; ++i) {
    cl_program again = clCreateProgramWithSource(context, 1, &texts[i], NULL, NULL);
    clBuildProgram(again, 1, &device, "-DUNUSED=1", NULL, NULL);
    clReleaseProgram(again);
  }
  printf("%d\n", first(work));
  clReleaseKernel(work.kernel);
  clReleaseCommandQueue(work.queue);
  clReleaseProgram(program);
  clReleaseContext(context);
}

#define SHOW(query, object, what)                                                                  \
  do {                                                                                             \
    cl_ulong value[4] = {0};                                                                       \
    size_t size = 0;                                                                               \
    int error = query(object, what, sizeof value, value, &size);                                   \
    printf(#what ": error %d, %zu bytes, %lu %lu\n", error, error ? 0 : size, value[0], value[1]); \
  } while (0)

// Prints whatever a tracer could give away.
static void observe(void) {
  cl_queue_properties none[] = {0}, plain[] = {CL_QUEUE_PROPERTIES, 0, 0},
                      profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
                      invalid[] = {12345, 1, 0};
  const cl_queue_properties* lists[] = {NULL, NULL, none, plain, profiled, invalid};
  for (int i = 0; i < 6; ++i) {
    cl_int error = 0;
    Work work = prepare(0);
    if (i > 0)
      work.queue = clCreateCommandQueueWithProperties(context, device, lists[i], &error);
    printf("queue %d: error %d\n", i, error);
    if (error)
      continue;
    SHOW(clGetCommandQueueInfo, work.queue, CL_QUEUE_PROPERTIES);
    SHOW(clGetCommandQueueInfo, work.queue, CL_QUEUE_PROPERTIES_ARRAY);
    cl_event gate = clCreateUserEvent(context, NULL), event;
    launch(work, 1, gate, &event);
    SHOW(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    clSetUserEventStatus(gate, CL_COMPLETE);
    printf("result %d\n", first(work));
    // A driver lets go of its own references in its own time.
    for (cl_uint references = 0; references != 1; usleep(100))
      clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
    cl_ulong time;
    printf("profiling %d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    printf("marker %d\n", clEnqueueMarker(NULL, NULL));
    printf("no sizes %d\n",
           clEnqueueNDRangeKernel(work.queue, work.kernel, 7, NULL, NULL, NULL, 0, NULL, NULL));
  }
}

static void hang(void) {
  Work work = prepare(0), stuck = work;
  stuck.kernel = clCreateKernel(program, "spin", NULL);
  clSetKernelArg(stuck.kernel, 0, sizeof work.buffer, &work.buffer);
  launch(work, 1, NULL, NULL);
  // With a count, the kernel is held back and costs no processor time.
  launch(stuck, 1, count ? clCreateUserEvent(context, NULL) : NULL, NULL);
  clFinish(work.queue);
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

// For each batch of a thousand, prints the nanoseconds per call or launch: those that passed, and
// those that all threads spent on a processor.
static void measure(int launches) {
  Work work = prepare(0);
  launch(work, 1, NULL, NULL);
  clFinish(work.queue);
  for (long done = 0; done < count; done += 1000) {
    double spent = seconds(CLOCK_PROCESS_CPUTIME_ID), before = seconds(CLOCK_MONOTONIC);
    for (int i = 0; i < 1000; ++i)
      launches ? launch(work, 1, NULL, NULL) : (void)clSetKernelArg(work.kernel, 1, sizeof i, &i);
    if (launches)
      clFinish(work.queue);
    double passed = seconds(CLOCK_MONOTONIC) - before;
    printf("%.1f %.1f\n", passed * 1e6, (seconds(CLOCK_PROCESS_CPUTIME_ID) - spent) * 1e6);
  }
}

#define IS(name) (strcmp(argv[1], name) == 0)

int main(int argc, char** argv) {
  count = argc > 2 ? atol(argv[2]) : 0;
  // Drivers do not survive a fork, so the children that launch are made before the first call.
  for (int i = 0; IS("fork") && i < 2; ++i)
    if (fork() == 0)
      return start(), worker(NULL), 0;
  start();
  if (IS("fork") && fork() == 0) {
    for (size_t size, i = 0; i < 5; ++i)
      clGetDeviceInfo(device, CL_DEVICE_NAME, 0, NULL, &size);
    _exit(0);
  }
  while (wait(NULL) > 0) {
  }
  if (IS("fork") || IS("signal"))
    worker(NULL);
  if (IS("signal"))
    count == SIGABRT ? abort() : (void)raise(count);
  if (IS("threads"))
    threads();
  if (IS("wasteful"))
    wasteful();
  if (IS("observe"))
    observe();
  if (IS("hang"))
    hang();
  if (IS("calls") || IS("launches"))
    measure(IS("launches"));
}
#endif
