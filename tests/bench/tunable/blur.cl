// A 5x5 blur of a, which has a border of 2, with the weights in b. Each work-item computes TY rows.
__kernel void blur(__global const float *a, __global const float *b, __global float *c, int n)
{
    int x = get_local_id(0), y = get_local_id(1) * TY;
    int left = get_group_id(0) * block_size_x, top = get_group_id(1) * block_size_y * TY;
#if STAGED
    __local float tile[block_size_y * TY + 4][block_size_x + 4];
    for (int j = get_local_id(1); j < block_size_y * TY + 4; j += block_size_y)
        for (int i = x; i < block_size_x + 4; i += block_size_x)
            tile[j][i] = a[(top + j) * (n + 4) + left + i];
    barrier(CLK_LOCAL_MEM_FENCE);
#define AT(j, i) tile[j][i]
#else
#define AT(j, i) a[(top + j) * (n + 4) + left + i]
#endif
    for (int row = y; row < y + TY; row++) {
        float sum = 0;
        for (int j = 0; j < 5; j++)
            for (int i = 0; i < 5; i++)
                sum += b[j * 5 + i] * AT(row + j, x + i);
        c[(top + row) * n + left + x] = sum;
    }
}
