"""Inputs of any size, for timing every command. No part of clscope was tuned to them."""

import time

# Spreads each sample's quantisation error over its neighbours in the work-group.
DITHER = """
#ifndef LEVELS
#define LEVELS 16
#endif
kernel void dither(global const float* in, global float* out) {
    local float errors[256];
    int i = get_global_id(0), lane = get_local_id(0), last = get_local_size(0) - 1;
    float level = floor(in[i] * LEVELS) / LEVELS;
    errors[lane] = in[i] - level;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (errors[max(lane - 1, 0)] + errors[min(lane + 1, last)] > 1.0f / LEVELS)
        level += 1.0f / LEVELS;
    out[i] = level;
}
"""


def many_kernels(count):
    """Each has 13 lines, and the first is named dither."""
    others = (
        DITHER.replace("dither", f"dither{n}").replace("1.0f", f"{n}.5f") for n in range(1, count)
    )
    return DITHER + "".join(others)


def long_kernel(statements):
    """Like what a code generator unrolls."""
    steps = "".join(
        f"    sum += in[(i + {n}) % size] * {n}.5f;\n"
        if n % 4
        else f"    if (sum > {n}) sum -= out[i];\n"
        for n in range(statements)
    )
    return (
        "kernel void dither(global const float* in, global float* out) {\n"
        "    uint i = get_global_id(0), size = get_global_size(0);\n"
        f"    float sum = 0;\n{steps}    out[i] = sum;\n}}\n"
    )


def unseen(text):
    """So that no cache, the driver's included, has it."""
    return f"{text}constant long unseen = {time.time_ns()};\n"


def launch(source, items, **more):
    args = {"in": f"{items}:random", "out": items}
    shape = {"global": [items], "local": [64], "repeat": 1}
    return {"source": source, "kernel": "dither", "args": args} | shape | more
