// c = a * b, for square matrices of side n in row-major order. n must be a multiple of TILE.
//
// Each work-group computes one tile of c. It stages tiles of a and b in local memory, so that each
// value is read from global memory once for the group and not once for each work-item.

#ifndef TILE
#define TILE 16
#endif

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void matmul(__global const float *a, __global const float *b, __global float *c, int n)
{
    __local float tileA[TILE][TILE];
    __local float tileB[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);

    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        tileA[y][x] = a[row * n + start + x];
        tileB[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tileA[y][k] * tileB[k][x];
        // Without this, a fast work-item would refill the tiles while a slow one still reads them.
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
