// c = a * b, for a vector b. Each group sums TY rows, taking RUN neighbouring values at a time.
__kernel void gemv(__global const float *a, __global const float *b, __global float *c, int n)
{
    __local float partial[TY][block_size_x];
    int lane = get_local_id(0), top = get_group_id(1) * TY;
    float sums[TY] = {0};
    for (int k = lane * RUN; k < n; k += block_size_x * RUN)
        for (int j = 0; j < TY; j++)
            for (int i = 0; i < RUN; i++)
                sums[j] += a[(top + j) * n + k + i] * b[k + i];
    for (int j = 0; j < TY; j++)
        partial[j][lane] = sums[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = lane; j < TY; j += block_size_x) {
        float sum = 0;
        for (int i = 0; i < block_size_x; i++)
            sum += partial[j][i];
        c[top + j] = sum;
    }
}
