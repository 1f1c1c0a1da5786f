// c = a * b. Each work-item computes TX by TY values.
__kernel void matmul(__global const float *a, __global const float *b, __global float *c, int n)
{
    int x = get_group_id(0) * block_size_x * TX + get_local_id(0);
    int y = get_group_id(1) * block_size_y * TY + get_local_id(1);
    float sums[TY][TX] = {{0}};
    for (int k = 0; k < n; k++)
#pragma unroll
        for (int j = 0; j < TY; j++)
#pragma unroll
            for (int i = 0; i < TX; i++)
                sums[j][i] += a[(y + j * block_size_y) * n + k] * b[k * n + x + i * block_size_x];
#pragma unroll
    for (int j = 0; j < TY; j++)
#pragma unroll
        for (int i = 0; i < TX; i++)
            c[(y + j * block_size_y) * n + x + i * block_size_x] = sums[j][i];
}
