import sys

# The first launch of `once` outweighs everything else, as when a driver compiles in it.
APPLICATION = """
import numpy, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
spin = "kernel void %s(volatile global uint* x, uint n) { while (n--) *x = *x * 3 + 1; }"
program = cl.Program(queue.context, spin % "once" + spin % "steady").build(cache_dir=False)
data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4)
for kernel, trips in (program.once, [2**30] + [1] * 20), (program.steady, [2**25] * 8):
    for n in trips:
        kernel(queue, (1,), None, data, numpy.uint32(n)).wait()
"""


def test_a_slow_first_launch_does_not_make_a_kernel_the_hottest(trace, write):
    result = trace("--", sys.executable, write("app.py", APPLICATION))
    assert [kernel["name"] for kernel in result["kernels"]] == ["steady", "once"]
    assert "slow-first-launch" in [advice["rule"] for advice in result["advice"]]
