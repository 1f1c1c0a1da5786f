// Small kernels in the styles that people write. With -DFAULTY they have the faults that the marks
// name; without, all are correct.

#ifdef FAULTY
#define EITHER(wrong, right) wrong
#else
#define EITHER(wrong, right) right
#endif
#define LOCAL_SYNC barrier(CLK_LOCAL_MEM_FENCE)

__kernel void histogram(__global const uchar* pixels, __global uint* total, uint count) {
  __local uint bins[256];
  for (uint b = get_local_id(0); b < 256; b += get_local_size(0))
    bins[b] = 0;
  LOCAL_SYNC;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0))
    atomic_inc(&bins[pixels[i]]);
  LOCAL_SYNC;
  for (uint b = get_local_id(0); b < 256; b += get_local_size(0))
    atomic_add(&total[b], bins[b]);
}

__kernel void dot_product(__global const float* a, __global const float* b, __global float* partial,
                          __local float* scratch, const int n) {
  int lid = get_local_id(0);
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += a[i] * b[i];
  scratch[lid] = sum;
  LOCAL_SYNC;
  for (int offset = get_local_size(0) / 2; offset > 0; offset /= 2) {
    if (lid < offset) {
      scratch[lid] += scratch[lid + offset];
      EITHER(LOCAL_SYNC, ); //! barrier-divergence
    }
    EITHER(, LOCAL_SYNC);
  }
  if (lid == 0)
    partial[get_group_id(0)] = scratch[0];
}

#define RADIUS 2
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
blur_row(__global const float* in, __global float* out) {
  __local float line[64 + EITHER(RADIUS, 2 * RADIUS)];
  const int gid = get_global_id(0), lid = get_local_id(0);
  for (int i = lid; i < 64 + 2 * RADIUS; i += 64)
    line[i] = in[gid - lid + i]; //! out-of-bounds
  LOCAL_SYNC;
  float sum = 0;
  for (int d = -RADIUS; d <= RADIUS; ++d)
    sum += line[lid + RADIUS + d]; //! out-of-bounds
  out[gid] = sum / (2 * RADIUS + 1);
}

__kernel void jacobi(__global float* grid, __global float* next, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
    return;
  int at = y * width + x;
  float mean = 0.25f * (grid[at - 1] + grid[at + 1] + grid[at - width] + grid[at + width]);
  EITHER(grid, next)[at] = mean; //! data-race
}

__kernel void n_body(__global const float4* bodies, __global float4* forces, int count,
                     __local float4* cached) {
  size_t me = get_global_id(0), lane = get_local_id(0), size = get_local_size(0);
  float4 here = bodies[me], force = 0;
  for (int tile = 0; tile < count / size; tile++) {
    cached[lane] = bodies[tile * size + lane];
    LOCAL_SYNC;
    for (int j = 0; j < size; j++)
      force += (cached[j] - here) * rsqrt(distance(cached[j], here) + 0.01f); //! data-race
    EITHER(, LOCAL_SYNC);
  }
  forces[me] = force;
}

__kernel void find_maximum(__global const int* values, __global int* result) {
  __local int best;
  EITHER(, if (get_local_id(0) == 0) best = INT_MIN);
  LOCAL_SYNC;
  atomic_max(&best, values[get_global_id(0)]); //! uninitialized-read
  LOCAL_SYNC;
  if (get_local_id(0) == 0)
    result[get_group_id(0)] = best;
}

__kernel void compact(__global const float* in, __global float* out, __global int* count) {
  float value = in[get_global_id(0)];
  if (value > 0.0f) {
    int slot = EITHER((*count)++, atomic_inc(count)); //! data-race
    out[slot] = value; //! data-race
  }
}

__kernel void median3x3(__global const uchar* in, __global uchar* out, int width) {
  int x = get_global_id(0) + 1, y = get_global_id(1) + 1, n = 0;
  uchar window[9];
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      window[n++] = in[(y + dy) * width + x + dx];
  for (int i = 0; i < 9; i++)
    for (int j = 0; j < EITHER(9, 8) - i; j++) {
      uchar a = window[j], b = window[j + 1]; //! out-of-bounds
      window[j] = min(a, b), window[j + 1] = max(a, b); //! out-of-bounds
    }
  out[y * width + x] = window[4];
}

#define TILE 16
__kernel void transpose(__global const float* in, __global float* out, int rows, int columns) {
  __local float block[TILE][TILE + 1];
  int lx = get_local_id(0), ly = get_local_id(1);
  int x = get_global_id(0), y = get_global_id(1);
  EITHER(if (x >= columns || y >= rows) return;, if (x < columns && y < rows))
  block[ly][lx] = in[y * columns + x];
  LOCAL_SYNC; //! barrier-divergence
  x = get_group_id(1) * TILE + lx;
  y = get_group_id(0) * TILE + ly;
  if (x < rows && y < columns)
    out[y * rows + x] = block[lx][ly];
}

__kernel void bitonic_sort(__global int* keys) {
  __local int shared[256];
  uint i = get_local_id(0);
  shared[i] = keys[get_global_id(0)];
  LOCAL_SYNC;
  for (uint k = 2; k <= 256; k <<= 1)
    for (uint j = k >> 1; j > 0; j >>= 1) {
      uint other = i ^ j;
      if (EITHER(true, other > i) && (shared[i] > shared[other]) == ((i & k) == 0)) {
        int held = shared[i];
        shared[i] = shared[other], shared[other] = held; //! data-race
      }
      LOCAL_SYNC;
    }
  keys[get_global_id(0)] = shared[i];
}

__kernel void softmax_row(__global float* rows, int length) {
  __local float total;
  __global float* row = rows + get_group_id(0) * length;
  if (get_local_id(0) == 0) {
    float sum = 0;
    for (int i = 0; i < length; i++)
      sum += exp(row[i]);
    total = sum;
  }
  EITHER(mem_fence, barrier)(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  for (int i = get_local_id(0); i < length; i += get_local_size(0))
    row[i] = exp(row[i]) / total; //! data-race
}

__kernel void matrix_vector(__global const float* m, __global const float* v, __global float* out,
                            int columns) {
  int row = get_global_id(1), column = get_global_id(0);
  EITHER(, for (; column < columns && get_global_id(0) == 0; column++))
  out[row] += m[row * columns + column] * v[column]; //! data-race
}

__kernel void rgb_to_bgr(__global uchar* pixels) {
  size_t i = get_global_id(0);
  EITHER(uchar4 p = vload4(0, pixels + 3 * i), uchar3 p = vload3(i, pixels));
  EITHER(vstore4(p.zyxw, 0, pixels + 3 * i), vstore3(p.zyx, i, pixels)); //! data-race
}

__constant float weights[5] = {0.06f, 0.24f, 0.4f, 0.24f, 0.06f};
__kernel void gaussian(__read_only image2d_t in, __write_only image2d_t out) {
  const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int d = -2; d <= 2; d++)
    sum += weights[EITHER(d, d + 2)] * read_imagef(in, nearest, at + (int2)(d, 0)); //! out-of-bounds
  write_imagef(out, at, sum);
}

__kernel void sum_with_tail(__global const float* in, __global float* out, unsigned n) {
  __local float part[128];
  unsigned tid = get_local_id(0), i = get_global_id(0);
  if (i < n)
    part[tid] = in[i];
  EITHER(, else part[tid] = 0);
  LOCAL_SYNC;
  for (unsigned s = 1; s < 128; s *= 2) {
    if (tid % (2 * s) == 0)
      part[tid] += part[tid + s]; //! uninitialized-read
    LOCAL_SYNC;
  }
  if (tid == 0)
    out[get_group_id(0)] = part[0];
}

__kernel void converge(__global float* x, float tolerance) {
  __local int unsettled;
  float mine = x[get_global_id(0)], change;
  do {
    LOCAL_SYNC; //! barrier-divergence
    if (get_local_id(0) == 0)
      unsettled = 0;
    LOCAL_SYNC;
    change = fabs(mine - cos(mine));
    mine = cos(mine);
    if (change > tolerance)
      atomic_or(&unsettled, 1);
    LOCAL_SYNC;
  } while (EITHER(change > tolerance, unsettled));
  x[get_global_id(0)] = mine;
}

__kernel void sparse_rows(__global const int* starts, __global const float* values,
                          __global float* sums) {
  __local float lanes[32];
  int row = get_group_id(0), lane = get_local_id(0);
  EITHER(, lanes[lane] = 0);
  for (int j = starts[row] + lane; j < starts[row + 1]; j += 32)
    lanes[lane] += values[j]; //! uninitialized-read
  LOCAL_SYNC;
  if (lane == 0) {
    float sum = 0;
    for (int k = 0; k < 32; k++)
      sum += lanes[k];
    sums[row] = sum;
  }
}

__kernel void flat_tile(__global const float* in, __global float* out, int width) {
  __local float tile[40 * 40];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y * 40 + x] = in[get_global_id(1) * width + get_global_id(0)];
  LOCAL_SYNC;
  float sum = 0;
  for (int k = 0; k < 40; k++)
    sum += tile[y * 40 + k] * tile[k * 40 + x];
  out[get_global_id(1) * width + get_global_id(0)] = sum;
}
