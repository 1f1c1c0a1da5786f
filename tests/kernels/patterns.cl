// Kernels whose profiles are known in advance.

kernel void copy(global const float* in, global float* out, int stride) {
  out[get_global_id(0)] = in[get_global_id(0) * stride];
}

kernel void branches(global int* v) {
  if (get_global_id(0) % 2) v[get_global_id(0)] += 1;
  if (get_group_id(0) % 2) v[get_global_id(0)] += 2;
}

kernel void tail(global float* v, int rounds) {
  float x = v[get_global_id(0)];
  for (int i = get_group_id(0) == get_num_groups(0) - 1 ? rounds : 10; i > 0; i--) x = sqrt(x + 1);
  v[get_global_id(0)] = x;
}
