// Each kernel runs as 2 groups of 32, with a = 0..63, b = 64 zeros, t of 32, and n = 64. A comment
// "finds RULE" marks each line that must be reported. The other kernels must be silent, and must
// compute what they do without the sanitizer.

#define KERNEL(name) kernel void name(global int* a, global int* b, local int* t, int n)
#define G ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define NEXT(p) (p)[G + 1]

typedef struct { char tag; int pair[2]; } Item;
typedef struct __attribute__((packed)) { char tag; int value; } Tight;
typedef struct { global int* data; } Holder;
constant int table[4] = {5, 6, 7, 8};

int at(const global int* p, int i) {
  return p[i];
}
int past(const global int* p, int i) {
  return p[i]; // finds out-of-bounds, for overrun_into_the_other_buffer
}
global int* pick(global int* p, global int* q, int which) { return which ? p : q; }
int last(const int* p, int count) {
  return p[count]; // finds out-of-bounds, for private_through_a_pointer
}
int total(local int* t, int value) {
  t[L] = value;
  for (int half_ = 16; half_ > 0; half_ /= 2) {
    SYNC;
    if (L < half_) t[L] += t[L + half_];
  }
  SYNC;
  int sum = t[0];
  SYNC;
  return sum;
}
void wait(void) {
  SYNC; // finds barrier-divergence, for barrier_in_a_helper
}

KERNEL(overrun_in_a_macro) {
  b[G] = NEXT(a); // finds out-of-bounds
}
KERNEL(far_away) {
  b[G - (1L << 40)] = 1; // finds out-of-bounds
}
KERNEL(overrun_into_the_other_buffer) {
  int distance = b - a;
  b[G] = past(b, G) + past(a, distance + G);
}
KERNEL(chosen_pointers) {
  global int* p = G % 2 ? a : b;
  global int* q;
  q = pick(p, a, n) + G;
  Holder holder = {b};
  int value = *q++ + at(a, G) + at(b, G) + q[-1];
  holder.data[G] = value;
}
KERNEL(local_row) {
  local int rows[2][16];
  rows[0][L] = 1; // finds out-of-bounds
}
KERNEL(local_argument) {
  t[L + 1] = 1; // finds out-of-bounds
}
KERNEL(constant_table) {
  b[G] = table[G % 5]; // finds out-of-bounds
}
KERNEL(private_array) {
  int mine[4] = {0};
  mine[G % 5] = 1; // finds out-of-bounds
  b[G] = mine[1];
}
KERNEL(private_through_a_pointer) {
  int mine[4] = {1, 2, 3, 4};
  b[G] = last(mine, G % 5);
}
KERNEL(vector_load) {
  b[G] = vload4(G / 4, a + 1).x; // finds out-of-bounds
}
KERNEL(atomic_overrun) {
  atomic_inc(b + G + 1); // finds out-of-bounds
}
KERNEL(builtin_output) {
  frexp(2.0f, b + G + 1); // finds out-of-bounds
}
KERNEL(struct_copy) {
  if (G == 0) ((global Item*)b)[21] = ((global Item*)a)[0]; // finds out-of-bounds
}
KERNEL(misaligned) {
  b[G] = ((global int2*)(a + 1))[0].x; // finds misaligned-access
}
KERNEL(bytes_read_as_a_vector) {
  char odd = G, bytes[16] = {1, 2, 3, 4, 5};
  b[G] = ((int4*)bytes)->y + *&odd;
}
KERNEL(packed_is_not_misaligned) {
  if (G < 40) ((global Tight*)b)[G].value = ((global Tight*)a)[G].value + 1;
}
KERNEL(division) {
  b[G] = n / (G - 3); // finds division-by-zero
  b[G] %= a[G] + 1;
}
KERNEL(splats) {
  int2 pair = (int2)(a[G]);
  pair /= (int2)((n + 1) * (G + 1));
  pair += pair % (int2)(n);
  b[G] = pair.y;
}
KERNEL(evaluated_once) {
  int i = G, calls = 0;
  b[i++] += a[(calls++, G)]++;
  b[--i] += as_int(as_float(a[G])) + calls + sizeof(a[n]) + (G < n ? 0 : a[n]);
}

KERNEL(missing_barrier) {
  t[L] = a[G]; // finds data-race
  b[G] = t[31 - L]; // finds data-race
}
KERNEL(wrong_fence) {
  t[L] = a[G]; // finds data-race
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[G] = t[31 - L]; // finds data-race
}
KERNEL(race_around_a_loop) {
  for (int i = 0; i < 2; i++) {
    t[L] = i; // finds data-race
    SYNC;
    b[G] += t[31 - L]; // finds data-race
  }
}
KERNEL(tree) { b[G] = total(t, a[G]); }
KERNEL(global_fence_orders_a_group) {
  a[G] *= 2;
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[G] = a[G ^ 1];
}
KERNEL(local_fence_does_not) {
  a[G] *= 2; // finds data-race
  SYNC;
  b[G] = a[G ^ 1]; // finds data-race
}
KERNEL(no_fence_orders_groups) {
  a[G] *= 2; // finds data-race
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[G] = a[G ^ 32]; // finds data-race
}
KERNEL(many_readers_then_one_writes) {
  b[G] = a[0]; // finds data-race
  if (G == 0) a[0] = 7; // finds data-race
}
KERNEL(lost_update) {
  b[a[G] / 2] += 1; // finds data-race
}
KERNEL(different_values) {
  b[G / 2] = G; // finds data-race
}
KERNEL(same_value) {
  b[G / 2] = a[G / 2]; // hints data-race
}
KERNEL(same_value_after_a_barrier) {
  t[L] = a[L];
  SYNC;
  b[0] = t[1]; // hints data-race
}
KERNEL(atomics_alone) {
  if (L == 0) t[0] = 0;
  SYNC;
  atomic_add(t, a[G]);
  SYNC;
  atomic_add(b + G % 3, t[0]);
}
KERNEL(atomic_and_plain) {
  atomic_inc(b); // finds data-race
  a[G] = b[0]; // finds data-race
}
KERNEL(neighbouring_bytes) { ((global char*)b)[G] = G; }
KERNEL(overlapping_bytes) {
  if (G == 0) b[0] = 1; // finds data-race
  if (G == 1) ((global char*)b)[3] = 2; // finds data-race
}
KERNEL(swizzled_store) {
  if (G == 0) ((global int4*)b)->xz = 1; // finds data-race
  if (G == 1) a[1] = b[1];
  if (G == 2) a[2] = b[2]; // finds data-race
}
KERNEL(asynchronous_copy) {
  event_t done = async_work_group_copy(t, a + 32 * get_group_id(0), 32, 0);
  wait_group_events(1, &done);
  b[G] = t[31 - L];
}
KERNEL(copy_not_awaited) {
  event_t done = async_work_group_copy(t, a, 32, 0); // finds data-race
  b[G] = t[L]; // finds data-race
  wait_group_events(1, &done);
}
KERNEL(copy_overrun) {
  event_t done = async_work_group_strided_copy(t, a, 32, 3, 0); // finds out-of-bounds
  wait_group_events(1, &done);
}

KERNEL(unset_local) {
  if (L < 31) t[L] = 1;
  SYNC;
  b[G] = t[31 - L]; // finds uninitialized-read
}
KERNEL(unset_private) {
  int sum, parts[2];
  parts[0] = 1;
  if (G > 0) sum = parts[0];
  b[G] = sum; // finds uninitialized-read
  a[G] = parts[G % 2]; // finds uninitialized-read
}

KERNEL(early_return) {
  if (G >= 60) return;
  SYNC; // finds barrier-divergence
}
KERNEL(uneven_loop) {
  for (int i = L; i < 40; i += 32)
    SYNC; // finds barrier-divergence
}
KERNEL(barrier_in_a_helper) {
  if (L % 2) wait();
}
KERNEL(even_loop) {
  int sum = 0;
#pragma unroll 2
  for (int i = L; i < n; i += 32) {
    int part = total(t, a[i]);
    if (part < 0) continue;
    sum += part;
  }
  b[G] = sum;
}
KERNEL(return_after_the_last_barrier) {
  for (int i = 0; i < 3; i++) {
    t[L] = i;
    SYNC;
    b[G] += t[31 - L];
    SYNC;
    if (i == 2 && L > 0) return;
  }
  b[G] += 100;
}
KERNEL(branch_on_loaded_data) {
  int rounds = 0;
  if (a[get_group_id(0)]) {
    do b[G] += total(t, 1);
    while (++rounds < a[2]);
  } else {
    int first = rounds++;
    b[G] = first - 1;
  }
  b[G] += rounds;
}
