// Varied kernels for timing the probes. See tests/bench/observing.py for their launches.

#define G get_global_id(0)
#define L get_local_id(0)

kernel void saxpy(global const float* x, global float* y) { y[G] += 2.5f * x[G]; }

kernel void gather(global const int* index, global const float* in, global float* out) {
  out[G] = in[index[G]];
}

kernel void histogram(global const uchar* in, global uint* bins, int each) {
  local uint mine[256];
  mine[L] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < each; i++)
    atomic_inc(&mine[in[i * get_global_size(0) + G]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[L], mine[L]);
}

kernel void sparse(global const int* column, global const float* value, global const float* x,
                   global float* y, int rows, int each) {
  float sum = 0;
  for (int i = 0; i < each; i++)
    sum += value[i * rows + G] * x[column[i * rows + G] & (rows - 1)];
  y[G] = sum;
}

kernel void stencil(global const float* in, global float* out, int n) {
  int x = G, y = get_global_id(1), at = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] - 4 * in[at];
}

kernel void bodies(global const float4* place, global float4* force, int n) {
  float4 sum = 0, mine = place[G];
  for (int i = 0; i < n; i++) {
    float4 d = place[i] - mine;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    sum += d * (inverse * inverse * inverse);
  }
  force[G] = sum;
}

kernel void mandelbrot(global int* out, int n) {
  float cx = 3.0f * G / n - 2, cy = 2.0f * get_global_id(1) / n - 1, x = 0, y = 0;
  int steps = 0;
  for (; steps < 100 && x * x + y * y < 4; steps++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[get_global_id(1) * n + G] = steps;
}

kernel void scan(global const int* in, global int* out) {
  local int sums[256];
  sums[L] = in[G] & 7;
  for (int distance = 1; distance < 256; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int left = L >= distance ? sums[L - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[L] += left;
  }
  out[G] = sums[L];
}
