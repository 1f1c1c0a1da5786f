// Transposes a matrix whose width and height are multiples of TILE.
//
// Done directly, either the reads or the writes would stride through global memory. Turning each
// tile in local memory lets both run along rows. Profile it with -D PAD=0 to see what the padding
// is for: a column of the tile then lies in few banks of local memory.

#ifndef TILE
#define TILE 16
#endif
#ifndef PAD
#define PAD 1
#endif

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void transpose(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[TILE][TILE + PAD];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    tile[y][x] = in[(top + y) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * height + top + x] = tile[x][y];
}
