"""C and C++ that call OpenCL. A line that ends in `//! RULE` must have that finding, and no other
line may have an error or a warning."""

import subprocess

import pytest

from support.drivers import environment_for
from support.editing import Editor, covered, edited
from support.marks import assert_marked, marked

HEADER = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl.h>\n#include <stdio.h>\n"
KERNELS = """
typedef struct { float3 place; int tag; } body;
kernel void scale(global float *data, float factor, int n) {}
kernel void gather(global const body *all, body one, local float *tile, ulong n) {}
"""

PROFILED = """
#define CHECK(call) do { cl_int status = (call); printf("%d\\n", status); } while (0)

/* Reads the counters of autorun kernels. */
int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const char *text = "kernel void k() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  CHECK(clGetProfileDataDeviceIntelFPGA( //! extension-call
      device, program, CL_FALSE, CL_TRUE, CL_FALSE, 0, NULL, NULL, NULL));
  return 0;
}
"""


def check(server, write, name, source, *others):
    result = server.request("opencl/analyze", {"sources": [write(name, source), *others]})
    assert_marked(source, result["findings"])
    return result["findings"]


def compile_host(path):
    compiler = "gcc" if path.suffix == ".c" else "g++"
    command = [compiler, "-Wall", "-Werror", path, "-o", path.with_suffix(""), "-l:libOpenCL.so.1"]
    return subprocess.run(command, capture_output=True, text=True)


def output_of(path, driver):
    built = compile_host(path)
    assert built.returncode == 0, built.stderr
    program = [path.with_suffix("")]
    return subprocess.check_output(program, env=environment_for(driver), text=True, timeout=300)


@pytest.fixture
def editor(tmp_path):
    with Editor() as editor:
        yield editor.start_in(tmp_path)


def fix_all(editor, path):
    for _ in marked(path.read_text()):
        document = editor.open(path, language="c")
        [fix] = document.fixes(document.diagnostics(until=bool)[0]).values()
        path.write_text(edited(document.text, fix["edit"]["changes"][document.uri]))
        document.close()
    assert editor.request("opencl/analyze", {"source": path})["findings"] == []


@pytest.mark.parametrize("name", ["host.c", "host.cpp"])
def test_the_undeclared_call_is_fixed_and_runs(server, write, editor, tmp_path, name):
    [finding] = check(server, write, name, HEADER + PROFILED)
    assert (finding["severity"], finding["column"]) == ("error", 9)
    assert "clGetProfileDataDeviceIntelFPGA" in compile_host(tmp_path / name).stderr

    fix_all(editor, tmp_path / name)

    assert "kernels. */\nint main" in (tmp_path / name).read_text()
    # The emulator's function answers CL_INVALID_DEVICE. PoCL has none.
    assert output_of(tmp_path / name, "fpga") == "-33\n"
    assert output_of(tmp_path / name, "default") == "-59\n"


@pytest.mark.parametrize("name", ["host.c", "host.cpp"])
@pytest.mark.parametrize("include", ["", "#include <CL/cl_ext.h>\n"])
def test_fixes_of_other_extensions_compile(server, write, editor, tmp_path, name, include):
    source = f"""{HEADER}{include}
    void use(cl_context context, cl_command_queue queue, cl_kernel kernel) {{
      void *memory = clHostMemAllocINTEL(context, NULL, 4, 0, NULL); //! extension-call
      clSetKernelArgMemPointerINTEL(kernel, 0, memory); //! extension-call
      clSVMFreeARM(context, memory); //! extension-call
      clFinalizeCommandBufferKHR(NULL); //! extension-call
    }}
    int main(void) {{ return 0; }}
    """
    check(server, write, name, source)
    fix_all(editor, tmp_path / name)
    assert output_of(tmp_path / name, "default") == ""


@pytest.mark.parametrize("name", ["host.c", "host.cpp"])
def test_loaded_functions_are_left_alone(server, write, name):
    source = """#include "missing.h"
    typedef cl_int (*Read)(cl_event);
    struct table { Read clReadPipeIntelFPGA; };
    static cl_int clRetainThingEXT(void) { return 0; }
    void use(cl_platform_id platform, struct table *all) {
      Read clGetProfileInfoIntelFPGA =
          (Read)clGetExtensionFunctionAddressForPlatform(platform, "clGetProfileInfoIntelFPGA");
      clGetProfileInfoIntelFPGA(NULL);
      all->clReadPipeIntelFPGA(NULL);
      clRetainThingEXT();
      /* clWritePipeIntelFPGA(pipe, item) */
    #if 0
      clWritePipeIntelFPGA(pipe, item);
    #endif
    }"""
    assert check(server, write, name, HEADER + source) == []


SETTINGS = {
    "sizes and indices": """cl_kernel k = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(k, 0, sizeof buffer, &buffer);
        clSetKernelArg(k, 1, sizeof(double), &wide); //! kernel-argument
        clSetKernelArg(k, 2, sizeof count, &count); //! kernel-argument
        clSetKernelArg(k, 2, sizeof(cl_int), &n);
        clSetKernelArg(k, 3, sizeof n, &n); //! kernel-argument
        clSetKernelArg(k, 0, 64 * sizeof(float), &buffer); //! kernel-argument""",
    "structs and local memory": """cl_kernel k = clCreateKernel(program, "gather", NULL);
        struct { float place[3]; int tag; } tight;
        struct { cl_float3 place; int tag; } padded;
        clSetKernelArg(k, 1, sizeof tight, &tight); //! kernel-argument
        clSetKernelArg(k, 1, sizeof padded, &padded);
        clSetKernelArg(k, 2, 256, NULL);
        clSetKernelArg(k, 2, sizeof buffer, &buffer); //! kernel-argument""",
    "a running index": """cl_kernel k = clCreateKernel(program, "scale", NULL);
        unsigned next = 0;
        CHECK(clSetKernelArg(k, next++, sizeof buffer, &buffer));
        CHECK(clSetKernelArg(k, next++, sizeof wide, &wide)); //! kernel-argument
        if (n) next++;
        clSetKernelArg(k, next++, sizeof wide, &wide);""",
    "one variable for two kernels": """cl_kernel k = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(k, 2, sizeof n, &n);
        k = clCreateKernel(program, "gather", NULL);
        clSetKernelArg(k, 3, sizeof count, &count);
        clSetKernelArg(k, 3, sizeof n, &n); //! kernel-argument
        if (n) k = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(k, 3, sizeof count, &count);""",
    "an array of kernels": """cl_kernel k[2];
        k[0] = clCreateKernel(program, "scale", NULL);
        k[1] = clCreateKernel(program, "gather", NULL);
        clSetKernelArg(k[1], 3, sizeof count, &count);
        clSetKernelArg(k[0], 3, sizeof count, &count); //! kernel-argument
        clSetKernelArg(k[n], 3, sizeof count, &count);""",
    "names": """clCreateKernel(program, "scael", NULL); //! kernel-name
        const char *name = "gather_all"; //! kernel-name
        clCreateKernel(program, name, NULL);
        const char *chosen = "none";
        if (n) chosen = "scale";
        clCreateKernel(program, chosen, NULL);""",
}


def host_with(body, source='"kernels.cl"'):
    return f"""{HEADER}#define CHECK(call) do {{ if ((call) != CL_SUCCESS) return; }} while (0)
    const char *source = {source};
    void run(cl_program program, cl_mem buffer, int n, size_t count, double wide) {{
        {body}
    }}"""


@pytest.mark.parametrize("name", ["host.c", "host.cpp"])
@pytest.mark.parametrize("case", SETTINGS)
def test_kernels_and_arguments(server, write, case, name):
    write("device/kernels.cl", KERNELS)
    check(server, write, "host/" + name, host_with(SETTINGS[case]))


def test_a_kernel_in_a_string(server, write):
    lines = " ".join(f'"{line}\\n"' for line in KERNELS.split("\n"))
    check(server, write, "host.c", host_with(SETTINGS["sizes and indices"], lines))


def test_a_type_that_the_host_chooses_is_not_judged(server, write):
    write(
        "kernels.cl",
        """#ifndef REAL
        #define REAL float
        #endif
        kernel void scale(global REAL *data, REAL factor, int n) {}""",
    )
    body = """clBuildProgram(program, 0, NULL, "-DREAL=double", NULL, NULL);
        cl_kernel k = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(k, 1, sizeof wide, &wide);
        clSetKernelArg(k, 2, sizeof count, &count); //! kernel-argument"""
    check(server, write, "host.c", host_with(body))


def test_a_fault_must_hold_for_each_version_of_a_kernel(server, write):
    write("old.cl", "kernel void scale(global float *data, float factor) {}")
    write("new.cl", "kernel void scale(global float *data, double factor) {}")
    body = """cl_kernel k = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(k, 1, sizeof wide, &wide);
        clSetKernelArg(k, 2, sizeof n, &n); //! kernel-argument"""
    check(server, write, "host.c", host_with(body, "NULL"))


def test_a_source_that_is_not_found_is_said(server, write):
    body = 'clSetKernelArg(clCreateKernel(program, "other", NULL), 9, 1, NULL);'
    [finding] = check(server, write, "a/b/c/host.c", host_with(body))
    assert (finding["rule"], finding["severity"]) == ("host-code", "hint")


def test_the_cpp_bindings(server, write):
    write("kernels.cl", KERNELS)
    source = """#define CL_HPP_TARGET_OPENCL_VERSION 300
    #include <CL/opencl.hpp>
    struct Scaler {
      explicit Scaler(cl::Program program) : kernel(program, "scale") {}
      void set(cl::Buffer data, std::vector<float> all) {
        kernel.setArg(0, data);
        kernel.setArg(1, 2.0f);
        kernel.setArg(1, 2.0); //! kernel-argument
        kernel.setArg(2, all.size()); //! kernel-argument
      }
      cl::Kernel kernel;
    };
    void run(cl::Program program, std::string path = "") {
      path = "kernels.cl";
      auto gather = cl::Kernel(program, "gather");
      gather.setArg(2, cl::Local(64));
      gather.setArg(4, 1); //! kernel-argument
      cl::KernelFunctor<cl::Buffer, float, int> wrong(program, "Scale"); //! kernel-name
    }"""
    check(server, write, "host.cpp", source)


def test_the_editor_follows_the_kernel_and_answers_nothing_else(write, editor):
    kernels = editor.open(write("kernels.cl", KERNELS))
    plain = editor.open(write("plain.cpp", "int include(;\n"), language="cpp")
    host = editor.open(
        write("host.c", host_with('clCreateKernel(program, "scaled", NULL);')), language="c"
    )
    # It is the first to be marked: plain C++ gets nothing, even though it is broken.
    first = editor.wait_for(lambda message: message["params"].get("diagnostics"))["params"]
    assert first["uri"] == host.uri
    [problem] = first["diagnostics"]
    assert covered(host.text, problem["range"]) == "scaled"
    assert list(host.fixes(problem)) == ["Change to 'scale'"]
    assert host.ask("hover", "program") is None
    kernels.replace("void scale", "void scaled")
    host.diagnostics(until=lambda found: not found)
    assert editor.request("opencl/analyze", {"source": plain.path})["findings"] == []
