"""Launches kernels with every kind of argument. usage: pyopencl_host.py KERNEL..."""

import os
import sys

import numpy as np
import pyopencl as cl

SOURCE = """
#define I get_global_id(0)
typedef struct { char tag; float scale; } Setting;
kernel void values(global float* out, constant float* in, Setting setting, int3 v, float nan,
                   ulong big, local float* scratch, global int* none) {
  scratch[get_local_id(0)] = in[I] * setting.scale + v.z + isnan(nan) + (big & 7) + (none == 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[I] += scratch[get_local_size(0) - 1 - get_local_id(0)] * FACTOR;
}
kernel void overlap(global int* a, global int* b) { a[256 + I] += 1; b[I] *= 3; }
kernel void picture(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
  int2 at = {get_global_id(0), get_global_id(1)};
  write_imagef(out, at, read_imagef(in, s, convert_float2(at) / 5));
}
kernel void work(global int* v, int n) { while (n--) v[I] = v[I] * 3 + 1 ^ v[I] >> 3; }
kernel void crash(global int* v, global int* none) { none[I] = v[I]; }
"""
FLAGS = cl.mem_flags
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build("-D FACTOR=2 -cl-mad-enable")
random = np.random.default_rng(1)


def buffer(data, flags=0):
    return cl.Buffer(context, FLAGS.COPY_HOST_PTR | flags, hostbuf=data)


def show(memory):
    data = np.empty(memory.size // 4, "u4")
    cl.enqueue_copy(queue, data, memory)
    print(data.sum())


def values():
    out, data = buffer(np.zeros(72, "f4")), buffer(random.random(72, "f4"), FLAGS.HOST_NO_ACCESS)
    setting = np.array((1, 0.1), np.dtype([("tag", "i1"), ("scale", "f4")], align=True))
    scalars = setting, np.array([1, 2, -3, 0], "i4"), np.float32("nan"), np.uint64(2**64 - 3)
    for _ in range(3):
        program.values(
            queue, [64], [16], out, data, *scalars, cl.LocalMemory(64), None, global_offset=[8]
        )
    show(out)


def overlap():
    whole = buffer(np.arange(1024, dtype="i4"))
    early, late = whole.get_sub_region(1024, 2048), whole.get_sub_region(2048, 2048)
    for a, b in [(early, late), (whole, whole), (late, early)]:
        program.overlap(queue, [64], None, a, b)
    show(whole)


def picture():
    layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    pixels = random.integers(0, 256, (6, 8, 4), "u1")
    images = [cl.Image(context, FLAGS.COPY_HOST_PTR, layout, (8, 6), hostbuf=pixels) for _ in "io"]
    sampler = cl.Sampler(context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    program.picture(queue, (8, 6), None, images[0], sampler, images[1]).wait()


def work():
    data = buffer(np.arange(64, dtype="i4"))
    for n in [1, 2_000_000, 1]:
        program.work(queue, [64], None, data, np.int32(n))
    show(data)


def shared():
    memory = cl.SVM(cl.csvm_empty(context, 64, np.int32))
    program.work(queue, [64], None, memory, np.int32(1)).wait()


def gated():
    gate, data = cl.UserEvent(context), buffer(np.arange(64, dtype="i4"))
    program.work(queue, [64], None, data, np.int32(1), wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    show(data)


def reloaded():
    """From a binary that this process made or, if there is one, that an earlier one did."""
    if not os.path.exists("binary"):
        with open("binary", "wb") as file:
            file.write(program.binaries[0])
    with open("binary", "rb") as file:
        again = cl.Program(context, context.devices, [file.read()]).build()
    data = buffer(np.arange(64, dtype="i4"))
    again.work(queue, [64], None, data, np.int32(1)).wait()


def crash():
    data = buffer(np.arange(64, dtype="i4"))
    program.crash(queue, [64], None, data, None).wait()


for name in sys.argv[1:]:
    globals()[name]()
