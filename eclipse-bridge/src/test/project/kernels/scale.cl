// The header's folder and STEPS come from .cproject.
#include "decay.h"

__kernel void scale(__global float *values, float factor)
{
    size_t i = get_global_id(0);
    float value = values[i] * factor;
    for (int step = 0; step < STEPS; ++step)
        value = decay(value) + sqrt(value);
    values[i] = value;
}

__kernel void collide(__global int *total)
{
    total[0] += get_global_id(0);
}
