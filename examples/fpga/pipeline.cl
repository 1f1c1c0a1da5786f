// For Intel FPGAs: two copies of an autorun kernel, fed in turn through channels.
#pragma OPENCL EXTENSION cl_intel_channels : enable

channel int work[2] __attribute__((depth(16)));
channel int done[2] __attribute__((depth(16)));

__kernel void deal(__global const int* restrict in, int n) {
  for (int i = 0; i < n; i += 2) {
    write_channel_intel(work[0], in[i]);
    write_channel_intel(work[1], in[i + 1]);
  }
}

__attribute__((max_global_work_dim(0), autorun, num_compute_units(2)))
__kernel void scale() {
  const int id = get_compute_id(0);
  while (true) {
    int x = read_channel_intel(work[id]);
    if (x % 4 == 1)
      x = -x;
    write_channel_intel(done[id], 3 * x);
  }
}

__kernel void gather(__global int* restrict out, int n) {
  for (int i = 0; i < n; i += 2) {
    out[i] = read_channel_intel(done[0]);
    out[i + 1] = read_channel_intel(done[1]);
  }
}
