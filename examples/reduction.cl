// Sums n floats, leaving one partial sum for each work-group, whose size must be a power of two.

__kernel void reduce(__global const float *values, __global float *sums, __local float *partial,
                     int n)
{
    int lane = get_local_id(0);

    // Neighbouring work-items read neighbouring values, which a GPU fetches together.
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += values[i];
    partial[lane] = sum;

    // Halving the active range keeps the working lanes together, so whole warps fall idle.
    for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < active)
            partial[lane] += partial[lane + active];
    }
    if (lane == 0)
        sums[get_group_id(0)] = partial[0];
}
