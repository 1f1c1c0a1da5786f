#include "analyzers/editor/reference.h"

namespace clscope::editor {

// "= SORT | NEEDS | PLACEHOLDERS" starts a family. Each other line is a form, where braces list
// alternatives and $1 repeats the first choice. " -- " gives the summary of that form and of those
// before it that have none.
const char* const referenceText = R"(
= function
uint get_work_dim() -- The number of dimensions in the launch, from 1 to 3.
size_t get_global_id(uint dim) -- This work-item's index in the whole launch, along a dimension. It includes the global offset.
size_t get_global_size(uint dim) -- The number of work-items in the whole launch, along a dimension.
size_t get_local_id(uint dim) -- This work-item's index in its work-group, along a dimension.
size_t get_local_size(uint dim) -- The number of work-items in this work-group, along a dimension.
size_t get_group_id(uint dim) -- This work-group's index, along a dimension.
size_t get_num_groups(uint dim) -- The number of work-groups, along a dimension.
void barrier(cl_mem_fence_flags flags) -- Waits for every work-item of the work-group, and makes their earlier writes to the memory that `flags` names visible to each other. All of them must reach this same call.
void mem_fence(cl_mem_fence_flags flags) -- Orders this work-item's earlier loads and stores before its later ones. It waits for nobody.
void read_mem_fence(cl_mem_fence_flags flags) -- Orders this work-item's earlier loads before its later ones.
void write_mem_fence(cl_mem_fence_flags flags) -- Orders this work-item's earlier stores before its later ones.
= function | OpenCL C 1.1
size_t get_global_offset(uint dim) -- The first global ID of the launch, along a dimension.
gentypeN shuffle(gentypeM x, ugentypeN mask) -- A vector whose component i is the component of `x` that `mask[i]` numbers.
gentypeN shuffle2(gentypeM x, gentypeM y, ugentypeN mask) -- As shuffle, choosing from the components of `x` followed by those of `y`.
int vec_step(gentype x) -- The number of components of a value or a type. It is 4 for a vector of 3.
= function | OpenCL C 1.2
int printf(constant char *format, ...) -- Prints on the host, by the time the kernel ends. `%v4f` prints a float4. Returns 0 on success.
= function | OpenCL C 2.0
size_t get_enqueued_local_size(uint dim) -- The work-group size that was asked for. A group at the edge of a non-uniform launch may be smaller.
size_t get_global_linear_id() -- This work-item's index in the whole launch as one number, dimension 0 varying fastest.
size_t get_local_linear_id() -- This work-item's index in its work-group as one number, dimension 0 varying fastest.
void work_group_barrier(cl_mem_fence_flags flags)
void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) -- As barrier. `scope` says who sees the earlier writes; it is the work-group by default.

= function | | gentype is float, double or half, or a vector of one. intn has as many components.
gentype {sin,cos,tan}(gentype x) -- The trigonometric function of an angle in radians.
gentype {sin,cos,tan}pi(gentype x) -- The trigonometric function of pi * x.
gentype {asin,acos,atan}(gentype x) -- The inverse trigonometric function, in radians.
gentype {asin,acos,atan}pi(gentype x) -- The inverse trigonometric function, divided by pi.
gentype {sinh,cosh,tanh}(gentype x) -- The hyperbolic function.
gentype {asinh,acosh,atanh}(gentype x) -- The inverse hyperbolic function.
gentype atan2(gentype y, gentype x) -- The angle of the point (x, y), from -pi to pi.
gentype atan2pi(gentype y, gentype x) -- The angle of the point (x, y), divided by pi.
gentype sincos(gentype x, gentype *cosval) -- Returns the sine and stores the cosine.
gentype sqrt(gentype x) -- The square root.
gentype rsqrt(gentype x) -- 1 / sqrt(x).
gentype cbrt(gentype x) -- The cube root.
gentype rootn(gentype x, intn n) -- The n-th root.
gentype hypot(gentype x, gentype y) -- sqrt(x * x + y * y), without overflow on the way.
gentype exp(gentype x) -- e to the power x.
gentype exp2(gentype x) -- 2 to the power x.
gentype exp10(gentype x) -- 10 to the power x.
gentype expm1(gentype x) -- exp(x) - 1, accurate near 0.
gentype log(gentype x) -- The natural logarithm.
gentype log2(gentype x) -- The logarithm to base 2.
gentype log10(gentype x) -- The logarithm to base 10.
gentype log1p(gentype x) -- log(1 + x), accurate near 0.
gentype logb(gentype x) -- The binary exponent, as a floating-point value.
intn ilogb(gentype x) -- The binary exponent, as an integer.
gentype pow(gentype x, gentype y) -- x to the power y.
gentype pown(gentype x, intn n) -- x to an integer power.
gentype powr(gentype x, gentype y) -- x to the power y, for x >= 0. Often faster than pow.
gentype ceil(gentype x) -- Rounds up to a whole number.
gentype floor(gentype x) -- Rounds down to a whole number.
gentype trunc(gentype x) -- Rounds towards zero.
gentype round(gentype x) -- Rounds to the nearest whole number, halves away from zero.
gentype rint(gentype x) -- Rounds to the nearest whole number, halves to the even one.
gentype fract(gentype x, gentype *whole) -- Returns x - floor(x), always below 1, and stores floor(x).
gentype modf(gentype x, gentype *whole) -- Returns the fractional part and stores the whole part. Both have the sign of x.
gentype frexp(gentype x, intn *exponent) -- Returns the mantissa, of magnitude from 0.5 up to 1, and stores the binary exponent.
gentype ldexp(gentype x, intn k) -- x times 2 to the power k.
gentype fabs(gentype x) -- The absolute value.
gentype copysign(gentype x, gentype y) -- x with the sign of y.
gentype fdim(gentype x, gentype y) -- x - y if that is positive, or else 0.
gentype fmax(gentype x, gentype y) -- The greater. If one is NaN, the other. y may be a scalar.
gentype fmin(gentype x, gentype y) -- The lesser. If one is NaN, the other. y may be a scalar.
gentype fmod(gentype x, gentype y) -- x - y * trunc(x / y).
gentype remainder(gentype x, gentype y) -- x - y * n, where n is the integer nearest to x / y.
gentype remquo(gentype x, gentype y, intn *quotient) -- As remainder, and stores the sign and the low seven bits of the quotient.
gentype fma(gentype a, gentype b, gentype c) -- a * b + c, rounded once. Slow where the hardware lacks it.
gentype mad(gentype a, gentype b, gentype c) -- a * b + c, with speed put before accuracy.
gentype erf(gentype x) -- The error function.
gentype erfc(gentype x) -- 1 - erf(x), accurate for large x.
gentype tgamma(gentype x) -- The gamma function.
gentype lgamma(gentype x) -- The natural logarithm of the gamma function's magnitude.
gentype lgamma_r(gentype x, intn *sign) -- As lgamma, and stores the gamma function's sign.
gentype nan(ugentype code) -- A quiet NaN, which may carry the code in its significand.
gentype nextafter(gentype x, gentype y) -- The next representable value after x, towards y.
gentype degrees(gentype radians) -- Converts radians to degrees.
gentype radians(gentype degrees) -- Converts degrees to radians.
gentype mix(gentype x, gentype y, gentype a) -- The linear blend x + (y - x) * a, for a from 0 to 1. a may be a scalar.
gentype step(gentype edge, gentype x) -- 0 if x < edge, or else 1. edge may be a scalar.
gentype smoothstep(gentype edge0, gentype edge1, gentype x) -- Rises smoothly from 0 at edge0 to 1 at edge1. The edges may be scalars.
gentype sign(gentype x) -- 1 or -1 by the sign of x. A zero stays as it is, and NaN gives 0.
= function | OpenCL C 1.1 | gentype is float, double or half, or a vector of one.
gentype maxmag(gentype x, gentype y) -- Whichever has the greater magnitude.
gentype minmag(gentype x, gentype y) -- Whichever has the lesser magnitude.
= function | | gentype is float or a vector of float.
gentype native_{sin,cos,tan,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt,recip}(gentype x)
gentype native_{divide,powr}(gentype x, gentype y) -- The device's fastest version. Its accuracy and its range are up to the device.
gentype half_{sin,cos,tan,exp,exp2,exp10,log,log2,log10,sqrt,rsqrt,recip}(gentype x)
gentype half_{divide,powr}(gentype x, gentype y) -- A faster version with at least 10 correct bits. It works on float, not on half.

= function | | gentype is any integer or floating-point type, or a vector of one. sgentype is its scalar.
gentype clamp(gentype x, gentype minval, gentype maxval)
gentype clamp(gentype x, sgentype minval, sgentype maxval) -- Limits x to a range: min(max(x, minval), maxval). Undefined if minval > maxval.
gentype max(gentype x, gentype y)
gentype max(gentype x, sgentype y) -- The greater. Undefined for infinities and NaN; fmax handles those.
gentype min(gentype x, gentype y)
gentype min(gentype x, sgentype y) -- The lesser. Undefined for infinities and NaN; fmin handles those.
gentype select(gentype a, gentype b, igentype c) -- b where c is set, or else a. A vector's component is set if its top bit is; a scalar, if it is not 0.
gentype bitselect(gentype a, gentype b, gentype c) -- Each bit from b where that bit of c is 1, or else from a.
event_t async_work_group_copy(local gentype *dst, const global gentype *src, size_t count, event_t event)
event_t async_work_group_copy(global gentype *dst, const local gentype *src, size_t count, event_t event) -- Starts copying `count` elements. The whole work-group must call it with the same arguments, and later wait_group_events.
event_t async_work_group_strided_copy(local gentype *dst, const global gentype *src, size_t count, size_t src_stride, event_t event)
event_t async_work_group_strided_copy(global gentype *dst, const local gentype *src, size_t count, size_t dst_stride, event_t event) -- As async_work_group_copy, with a stride in elements on the global side.
void wait_group_events(int count, event_t *events) -- Waits for asynchronous copies. The whole work-group must call it.
void prefetch(const global gentype *p, size_t count) -- Hints that these elements will be read soon.

= function | | gentype is any integer type or a vector of one. ugentype is its unsigned twin.
ugentype abs(gentype x) -- The absolute value of an integer, as an unsigned type. Use fabs for floating point.
ugentype abs_diff(gentype x, gentype y) -- The distance between x and y, without overflow.
gentype add_sat(gentype x, gentype y) -- x + y, held within the type's range.
gentype sub_sat(gentype x, gentype y) -- x - y, held within the type's range.
gentype mad_sat(gentype a, gentype b, gentype c) -- a * b + c, held within the type's range.
gentype hadd(gentype x, gentype y) -- (x + y) >> 1, without overflow.
gentype rhadd(gentype x, gentype y) -- (x + y + 1) >> 1, without overflow.
gentype mul_hi(gentype x, gentype y) -- The high half of the full product.
gentype mad_hi(gentype a, gentype b, gentype c) -- mul_hi(a, b) + c.
gentype mul24(gentype x, gentype y) -- The product of int or uint values that fit in 24 bits.
gentype mad24(gentype x, gentype y, gentype z) -- mul24(x, y) + z.
gentype clz(gentype x) -- The number of leading zero bits. For 0, the type's width.
gentype rotate(gentype v, gentype bits) -- Rotates the bits to the left.
wider_gentype upsample(gentype hi, ugentype lo) -- Joins two halves into an integer twice as wide.
int any(gentype x) -- 1 if the top bit of any component of a signed value is set.
int all(gentype x) -- 1 if the top bit of every component of a signed value is set.
= function | OpenCL C 1.2 | gentype is any integer type or a vector of one.
gentype popcount(gentype x) -- The number of bits that are 1.
= function | OpenCL C 2.0 | gentype is any integer type or a vector of one.
gentype ctz(gentype x) -- The number of trailing zero bits. For 0, the type's width.
= function | cl_khr_extended_bit_ops | gentype is any integer type or a vector of one.
gentype bit_reverse(gentype x) -- The bits in the opposite order.
gentype bitfield_insert(gentype base, gentype insert, uint offset, uint count) -- `base`, with `count` bits from `offset` on replaced by the low bits of `insert`.
igentype bitfield_extract_signed(gentype base, uint offset, uint count) -- `count` bits from `offset` on, with the sign extended.
ugentype bitfield_extract_unsigned(gentype base, uint offset, uint count) -- `count` bits from `offset` on.
= function | cl_khr_integer_dot_product
int dot_acc_sat(char4 a, char4 b, int acc) -- The dot product plus `acc`, held within the type's range. Unsigned forms exist too.
int dot_4x8packed_{ss,su,us}_int(uint a, uint b)
uint dot_4x8packed_uu_uint(uint a, uint b) -- The dot product of four packed bytes, signed (s) or unsigned (u).
int dot_acc_sat_4x8packed_{ss,su,us}_int(uint a, uint b, int acc)
uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint acc) -- The dot product of four packed bytes plus `acc`, held within the type's range.
= function | cl_khr_kernel_clock
ulong clock_read_{device,work_group,sub_group}()
uint2 clock_read_hilo_{device,work_group,sub_group}() -- A counter that runs forward, comparable within the named scope.

= function | | gentype is float, double or half, or a vector of 2, 3 or 4 of one. sgentype is its scalar.
sgentype dot(gentype a, gentype b) -- The dot product.
gentype cross(gentype a, gentype b) -- The cross product, for vectors of 3 or 4. A fourth component is 0.
sgentype length(gentype p) -- The Euclidean length.
sgentype distance(gentype a, gentype b) -- length(a - b).
gentype normalize(gentype p) -- The vector of length 1 in the same direction.
float fast_length(gentype p)
float fast_distance(gentype a, gentype b)
gentype fast_normalize(gentype p) -- A faster version for float, with the accuracy of half_sqrt.
= function | | gentype is float, double or half, or a vector of one. True is 1 for a scalar, but -1 in a vector.
igentype is{equal,notequal,greater,greaterequal,less,lessequal}(gentype x, gentype y) -- Compares each component. With a NaN, only isnotequal is true.
igentype islessgreater(gentype x, gentype y) -- Whether x < y or x > y.
igentype isordered(gentype x, gentype y) -- Whether neither is NaN.
igentype isunordered(gentype x, gentype y) -- Whether either is NaN.
igentype isfinite(gentype x) -- Whether it is neither infinite nor NaN.
igentype isinf(gentype x) -- Whether it is infinite.
igentype isnan(gentype x) -- Whether it is NaN.
igentype isnormal(gentype x) -- Whether it is finite, and neither zero nor subnormal.
igentype signbit(gentype x) -- Whether the sign bit is set.

= function | | gentype is any integer or floating-point scalar.
gentype$1 vload{2,3,4,8,16}(size_t offset, const gentype *p) -- Reads a vector of N from p + offset * N. The address needs only the scalar's alignment.
void vstore{2,3,4,8,16}(gentype$1 data, size_t offset, gentype *p) -- Writes a vector of N at p + offset * N. The address needs only the scalar's alignment.
float$1 vload_half{,2,3,4,8,16}(size_t offset, const half *p) -- Reads N halves from p + offset * N, as float. It needs no extension.
float$1 vloada_half{2,3,4,8,16}(size_t offset, const half *p) -- As vload_half, from an address aligned to the vector. Vectors of 3 are 4 apart.
void vstore_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}(float$1 data, size_t offset, half *p) -- Writes N values as halves at p + offset * N. Rounds to nearest even (rte, the default), to zero (rtz), up (rtp) or down (rtn).
void vstorea_half{2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}(float$1 data, size_t offset, half *p) -- As vstore_half, to an address aligned to the vector. Vectors of 3 are 4 apart.
$1$2 convert_{char,uchar,short,ushort,int,uint,long,ulong}{,2,3,4,8,16}{,_sat}{,_rte,_rtz,_rtp,_rtn}(gentype$2 x) -- Converts each component's value. _sat holds it within range. Rounds to zero (rtz, the default), to nearest even (rte), up (rtp) or down (rtn).
$1$2 convert_{float,double,half}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}(gentype$2 x) -- Converts each component's value. Rounds to nearest even (rte, the default), to zero (rtz), up (rtp) or down (rtn).
= function
$1$2 as_{char,uchar,short,ushort,int,uint,long,ulong,float,double,half}{,2,3,4,8,16}(gentype x) -- The same bits, read as another type of the same size.

= function | OpenCL C 1.1 | gentype is int or uint, in global or local memory.
gentype atomic_{add,sub,min,max,and,or,xor}(volatile gentype *p, gentype value) -- Atomically combines *p with the value, and returns what *p held before.
gentype atomic_{inc,dec}(volatile gentype *p) -- Atomically adds or subtracts 1, and returns what *p held before.
gentype atomic_xchg(volatile gentype *p, gentype value) -- Atomically stores the value, and returns what *p held before. It takes float too.
gentype atomic_cmpxchg(volatile gentype *p, gentype expected, gentype value) -- Atomically stores the value if *p equals `expected`. Returns what *p held before.
= function | a cl_khr_*_atomics extension for the width and the address space | gentype is int, uint, long or ulong.
gentype atom_{add,sub,min,max,and,or,xor,xchg}(volatile gentype *p, gentype value)
gentype atom_{inc,dec}(volatile gentype *p)
gentype atom_cmpxchg(volatile gentype *p, gentype expected, gentype value) -- As the atomic_ function of the same name, and for 64 bits too. Returns what *p held before.
= function | OpenCL C 2.0; in 3.0, orders beyond relaxed and scopes beyond the work-group are optional | atomic_gentype is an atomic type such as atomic_int, and gentype is its plain type.
void atomic_init(volatile atomic_gentype *object, gentype value) -- Gives the first value. This is not itself atomic.
gentype atomic_load(volatile atomic_gentype *object)
gentype atomic_load_explicit(volatile atomic_gentype *object, memory_order order)
gentype atomic_load_explicit(volatile atomic_gentype *object, memory_order order, memory_scope scope) -- Atomically reads.
void atomic_store(volatile atomic_gentype *object, gentype value)
void atomic_store_explicit(volatile atomic_gentype *object, gentype value, memory_order order)
void atomic_store_explicit(volatile atomic_gentype *object, gentype value, memory_order order, memory_scope scope) -- Atomically writes.
gentype atomic_{exchange,fetch_add,fetch_sub,fetch_min,fetch_max,fetch_and,fetch_or,fetch_xor}(volatile atomic_gentype *object, gentype value)
gentype atomic_{exchange,fetch_add,fetch_sub,fetch_min,fetch_max,fetch_and,fetch_or,fetch_xor}_explicit(volatile atomic_gentype *object, gentype value, memory_order order)
gentype atomic_{exchange,fetch_add,fetch_sub,fetch_min,fetch_max,fetch_and,fetch_or,fetch_xor}_explicit(volatile atomic_gentype *object, gentype value, memory_order order, memory_scope scope) -- Atomically updates the object, and returns what it held before.
bool atomic_compare_exchange_{strong,weak}(volatile atomic_gentype *object, gentype *expected, gentype desired)
bool atomic_compare_exchange_{strong,weak}_explicit(volatile atomic_gentype *object, gentype *expected, gentype desired, memory_order success, memory_order failure)
bool atomic_compare_exchange_{strong,weak}_explicit(volatile atomic_gentype *object, gentype *expected, gentype desired, memory_order success, memory_order failure, memory_scope scope) -- Stores `desired` if the object equals *expected, or else copies the object to *expected. Returns whether it stored. The weak form may fail for no reason.
bool atomic_flag_test_and_set(volatile atomic_flag *flag)
bool atomic_flag_test_and_set_explicit(volatile atomic_flag *flag, memory_order order)
bool atomic_flag_test_and_set_explicit(volatile atomic_flag *flag, memory_order order, memory_scope scope) -- Atomically sets the flag, and returns whether it was set before.
void atomic_flag_clear(volatile atomic_flag *flag)
void atomic_flag_clear_explicit(volatile atomic_flag *flag, memory_order order)
void atomic_flag_clear_explicit(volatile atomic_flag *flag, memory_order order, memory_scope scope) -- Atomically clears the flag.
void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) -- A fence with an order and a scope. It waits for nobody.

= function | a device with images | image_t is any image type. coord_t is int or float, or a vector with one component for each dimension and array index (4 for 3).
float4 read_imagef(image_t image, sampler_t sampler, coord_t coord)
float4 read_imagef(image_t image, coord_t coord) -- Reads a pixel of a normalised or floating-point image. With no sampler (1.2), coordinates are integers and must be in range.
int4 read_imagei(image_t image, sampler_t sampler, coord_t coord)
int4 read_imagei(image_t image, coord_t coord)
uint4 read_imageui(image_t image, sampler_t sampler, coord_t coord)
uint4 read_imageui(image_t image, coord_t coord) -- Reads a pixel of an integer image. The sampler's filter must be CLK_FILTER_NEAREST.
void write_imagef(image_t image, coord_t coord, float4 color)
void write_imagei(image_t image, coord_t coord, int4 color)
void write_imageui(image_t image, coord_t coord, uint4 color) -- Writes a pixel at integer coordinates, which must be in range.
int get_image_{width,height,depth}(image_t image) -- The image's extent in pixels.
int2 get_image_dim(image2d_t image)
int4 get_image_dim(image3d_t image) -- The width, the height and, in 3D, the depth.
size_t get_image_array_size(image_t image) -- The number of images in an image array.
int get_image_channel_data_type(image_t image) -- How a channel is stored, such as CLK_UNORM_INT8.
int get_image_channel_order(image_t image) -- Which channels there are, such as CLK_RGBA.
= function | cl_khr_fp16
half4 read_imageh(image_t image, sampler_t sampler, coord_t coord) -- Reads a pixel as halves.
void write_imageh(image_t image, coord_t coord, half4 color) -- Writes a pixel from halves.
= function | cl_khr_mipmap_image
int get_image_num_mip_levels(image_t image) -- The number of mipmap levels.
= function | cl_khr_gl_msaa_sharing
int get_image_num_samples(image_t image) -- The number of samples for each pixel.

= function | OpenCL C 2.0, or 3.0 with __opencl_c_work_group_collective_functions | gentype is int, uint, long, ulong, float, double or half. The whole work-group must make the call.
int work_group_{all,any}(int predicate) -- Whether the predicate holds for all, or any, of the work-group. The whole group must make the call.
gentype work_group_broadcast(gentype value, size_t local_id)
gentype work_group_broadcast(gentype value, size_t local_id_x, size_t local_id_y)
gentype work_group_broadcast(gentype value, size_t local_id_x, size_t local_id_y, size_t local_id_z) -- One work-item's value, given to the whole work-group.
gentype work_group_reduce_{add,min,max}(gentype x) -- Combines x over the work-group.
gentype work_group_scan_inclusive_{add,min,max}(gentype x) -- Combines x over the work-items up to and including this one.
gentype work_group_scan_exclusive_{add,min,max}(gentype x) -- Combines x over the work-items before this one.
= function | OpenCL C 2.0 with cl_khr_subgroups, or 3.0 with __opencl_c_subgroups | gentype is int, uint, long, ulong, float, double or half. The whole sub-group must make the call.
uint get_sub_group_size() -- The number of work-items in this sub-group.
uint get_max_sub_group_size() -- The size of the largest sub-group in the launch.
uint get_num_sub_groups() -- The number of sub-groups in this work-group.
uint get_enqueued_num_sub_groups() -- The number of sub-groups in a work-group of the size that was asked for.
uint get_sub_group_id() -- This sub-group's index in its work-group.
uint get_sub_group_local_id() -- This work-item's index in its sub-group.
void sub_group_barrier(cl_mem_fence_flags flags)
void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) -- As barrier, for the sub-group.
int sub_group_{all,any}(int predicate) -- Whether the predicate holds for all, or any, of the sub-group.
gentype sub_group_broadcast(gentype value, uint index) -- One work-item's value, given to the whole sub-group.
gentype sub_group_reduce_{add,min,max}(gentype x) -- Combines x over the sub-group.
gentype sub_group_scan_{inclusive,exclusive}_{add,min,max}(gentype x) -- Combines x over the earlier work-items of the sub-group, with or without this one.
= function | cl_khr_subgroup_non_uniform_vote
int sub_group_elect() -- True for the first active work-item of the sub-group.
int sub_group_non_uniform_{all,any}(int predicate) -- Whether the predicate holds for all, or any, of the active work-items.
int sub_group_non_uniform_all_equal(gentype value) -- Whether all active work-items have the same value.
= function | cl_khr_subgroup_ballot
uint4 sub_group_ballot(int predicate) -- One bit for each work-item: whether it is active and its predicate holds.
int sub_group_inverse_ballot(uint4 ballot) -- This work-item's bit.
int sub_group_ballot_bit_extract(uint4 ballot, uint index) -- One work-item's bit.
uint sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan}(uint4 ballot) -- Counts the set bits: all, those up to this work-item's, or those before it.
uint sub_group_ballot_find_{lsb,msb}(uint4 ballot) -- The first, or last, work-item whose bit is set.
uint4 get_sub_group_{eq,ge,gt,le,lt}_mask() -- The bits of the work-items whose index compares so with this one's.
gentype sub_group_broadcast_first(gentype value) -- The first active work-item's value.
gentype sub_group_non_uniform_broadcast(gentype value, uint index) -- One active work-item's value.
= function | cl_khr_subgroup_non_uniform_arithmetic
gentype sub_group_non_uniform_{reduce,scan_inclusive,scan_exclusive}_{add,mul,min,max,and,or,xor,logical_and,logical_or,logical_xor}(gentype x) -- A reduction or a scan over the active work-items of the sub-group.
= function | cl_khr_subgroup_clustered_reduce
gentype sub_group_clustered_reduce_{add,mul,min,max,and,or,xor,logical_and,logical_or,logical_xor}(gentype x, uint cluster_size) -- Combines x within each run of `cluster_size` work-items, a constant power of two.
= function | cl_khr_subgroup_shuffle
gentype sub_group_shuffle(gentype value, uint index) -- The value of the work-item with that index.
gentype sub_group_shuffle_xor(gentype value, uint mask) -- The value of the work-item whose index is this one's XOR the mask.
= function | cl_khr_subgroup_shuffle_relative
gentype sub_group_shuffle_{up,down}(gentype value, uint delta) -- The value of the work-item whose index is lower (up) or higher (down) by `delta`.
= function | cl_khr_subgroup_rotate
gentype sub_group_rotate(gentype value, int delta)
gentype sub_group_clustered_rotate(gentype value, int delta, uint cluster_size) -- The value of the work-item `delta` further on, wrapping round.

= function | OpenCL C 2.0, or 3.0 with __opencl_c_generic_address_space
$1 gentype *to_{global,local,private}(gentype *p) -- The pointer in that address space, or NULL if it points elsewhere.
cl_mem_fence_flags get_fence(gentype *p) -- The fence flags that cover the memory which the pointer points to.
= function | OpenCL C 2.0, or 3.0 with __opencl_c_pipes | gentype is the type of the pipe's packets.
int read_pipe(read_only pipe gentype p, gentype *packet)
int read_pipe(read_only pipe gentype p, reserve_id_t reservation, uint index, gentype *packet) -- Takes a packet. Returns 0, or a negative number if the pipe is empty.
int write_pipe(write_only pipe gentype p, const gentype *packet)
int write_pipe(write_only pipe gentype p, reserve_id_t reservation, uint index, const gentype *packet) -- Adds a packet. Returns 0, or a negative number if the pipe is full.
reserve_id_t {,work_group_,sub_group_}reserve_{read,write}_pipe(pipe gentype p, uint count) -- Reserves a run of packets, for this work-item or for its group.
void {,work_group_,sub_group_}commit_{read,write}_pipe(pipe gentype p, reserve_id_t reservation) -- Ends a reservation.
bool is_valid_reserve_id(reserve_id_t reservation) -- Whether the reservation succeeded.
uint get_pipe_num_packets(pipe gentype p) -- How many packets the pipe holds. It may be out of date at once.
uint get_pipe_max_packets(pipe gentype p) -- The pipe's capacity.
= function | OpenCL C 2.0, or 3.0 with __opencl_c_device_enqueue
int enqueue_kernel(queue_t queue, kernel_enqueue_flags_t flags, ndrange_t range, block_t block, ...)
int enqueue_kernel(queue_t queue, kernel_enqueue_flags_t flags, ndrange_t range, uint wait_count, const clk_event_t *wait_list, clk_event_t *done, block_t block, ...) -- Launches a block from the device. Further arguments give the sizes of its local memory. Returns CLK_SUCCESS or an error.
int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *wait_list, clk_event_t *done) -- Gives an event that completes when the listed ones have.
queue_t get_default_queue() -- The default queue on the device, or CLK_NULL_QUEUE.
ndrange_t ndrange_1D(size_t global_size)
ndrange_t ndrange_1D(size_t global_size, size_t local_size)
ndrange_t ndrange_1D(size_t offset, size_t global_size, size_t local_size)
ndrange_t ndrange_{2,3}D(const size_t *global_size)
ndrange_t ndrange_{2,3}D(const size_t *global_size, const size_t *local_size)
ndrange_t ndrange_{2,3}D(const size_t *offset, const size_t *global_size, const size_t *local_size) -- Describes a launch for enqueue_kernel.
uint get_kernel_work_group_size(block_t block) -- The largest work-group that can run the block.
uint get_kernel_preferred_work_group_size_multiple(block_t block) -- What the block's work-group size should be a multiple of.
uint get_kernel_{sub_group_count,max_sub_group_size}_for_ndrange(ndrange_t range, block_t block) -- How a launch of the block would be divided into sub-groups.
clk_event_t create_user_event() -- An event that set_user_event_status completes.
void set_user_event_status(clk_event_t event, int status) -- Completes a user event, with CL_COMPLETE or a negative error.
void {retain,release}_event(clk_event_t event) -- Raises or lowers the event's reference count.
bool is_valid_event(clk_event_t event) -- Whether it is a live event.
void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value) -- Writes a command's times to `value` once it has finished.

= function | cl_intel_channels | gentype is the type of the channel's items.
gentype read_channel_{intel,altera}(channel gentype source) -- Takes the oldest item from the channel, and waits while it is empty.
void write_channel_{intel,altera}(channel gentype target, gentype item) -- Adds an item to the channel, and waits while it is full.
gentype read_channel_nb_{intel,altera}(channel gentype source, bool *valid) -- Takes an item if there is one, and sets `valid` to whether there was. It never waits.
bool write_channel_nb_{intel,altera}(channel gentype target, gentype item) -- Adds an item if there is room, and returns whether there was. It never waits.
= function | cl_intel_channels
size_t get_compute_id(uint dim) -- Which copy of an autorun kernel this is, along a dimension of its num_compute_units.
gentype __fpga_reg(gentype x) -- Gives `x`, through at least one more register in the pipeline.
gentype __{pipelined,prefetching,burst_coalesced}_load(const global gentype *p)
gentype __burst_coalesced_cached_load(const global gentype *p, int cache_bytes) -- Loads `*p` through this kind of load unit.
void __{pipelined,burst_coalesced}_store(global gentype *p, gentype x) -- Stores to `*p` through this kind of store unit.
= constant | cl_intel_channels
CLK_CHANNEL_MEM_FENCE -- For mem_fence: orders this work-item's reads and writes of channels.
= contextual
channel -- Declares a queue between two kernels on an Intel FPGA, as in `channel float samples;`. It needs `#pragma OPENCL EXTENSION cl_intel_channels : enable`.
= keyword
{__,}kernel -- Marks a function that the host can launch. It must return void.
{__,}global -- Memory that every work-item and the host can reach: buffers.
{__,}local -- Memory that one work-group shares. It starts uninitialised, and needs a barrier between one work-item's write and another's read.
{__,}constant -- Read-only global memory. It is fastest when all work-items read the same address.
{__,}private -- Memory of one work-item. Variables in functions are private by default.
{__,}read_only -- The kernel only reads this image or pipe. It is the default.
{__,}write_only -- The kernel only writes this image or pipe.
{const,restrict,volatile,static,extern,inline,typedef,struct,union,enum,signed,unsigned,sizeof,true,false,__attribute__} -- As in C.
{if,else,for,while,do,switch,case,default,break,continue,return,goto} -- As in C.
= keyword | OpenCL C 2.0, or the matching optional feature of 3.0
{__,}generic -- A pointer that may point to global, local or private memory.
{__,}read_write -- The kernel both reads and writes this image, with no sampler.
pipe -- A queue of packets between kernels.
= type
void -- No value.
bool -- True or false. It cannot be a kernel's argument.
{char,uchar} -- An integer of 8 bits: size 1 byte, alignment 1 byte. char is signed.
{short,ushort} -- An integer of 16 bits: size 2 bytes, alignment 2 bytes.
{int,uint} -- An integer of 32 bits: size 4 bytes, alignment 4 bytes.
{long,ulong} -- An integer of 64 bits on every device: size 8 bytes, alignment 8 bytes.
float -- IEEE 754 single precision: size 4 bytes, alignment 4 bytes.
double -- IEEE 754 double precision: size 8 bytes, alignment 8 bytes. The device needs cl_khr_fp64.
half -- IEEE 754 half precision: size 2 bytes, alignment 2 bytes. Arithmetic on it needs cl_khr_fp16.
{size_t,ptrdiff_t,intptr_t,uintptr_t} -- As wide as the device's addresses. It cannot be a kernel's argument.
{char,uchar,short,ushort,int,uint,long,ulong,float,double,half}{2,3,4,8,16} -- A vector, aligned to its size. One of 3 takes the room of 4.
image{1d,1d_array,1d_buffer,2d,2d_array,2d_depth,2d_array_depth,3d}_t -- An image. Only the image functions can reach its pixels.
sampler_t -- How an image is read: its coordinates, addressing and filter, combined with `|`.
event_t -- An asynchronous copy in progress.
cl_mem_fence_flags -- CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE, or both combined with `|`.
= type | OpenCL C 2.0
atomic_{int,uint,long,ulong,float,double,flag,size_t,ptrdiff_t,intptr_t,uintptr_t} -- A value that only the atomic functions can reach.
{queue_t,ndrange_t,clk_event_t} -- Used in launching kernels from the device.
reserve_id_t -- A reservation in a pipe.
= constant
CLK_LOCAL_MEM_FENCE -- Orders accesses to local memory.
CLK_GLOBAL_MEM_FENCE -- Orders accesses to global memory. A barrier with it still joins only one work-group.
CLK_NORMALIZED_COORDS_{TRUE,FALSE} -- Whether a sampler's coordinates run from 0 to 1, or count pixels.
CLK_ADDRESS_NONE -- Coordinates are promised to be in range.
CLK_ADDRESS_CLAMP -- Outside the image, reads give the border colour.
CLK_ADDRESS_CLAMP_TO_EDGE -- Outside the image, reads give the nearest pixel.
CLK_ADDRESS_{REPEAT,MIRRORED_REPEAT} -- The image tiles the plane. Coordinates must be normalised.
CLK_FILTER_NEAREST -- Reads give the nearest pixel.
CLK_FILTER_LINEAR -- Reads blend the neighbouring pixels.
M_{PI,PI_2,PI_4,1_PI,2_PI,2_SQRTPI,E,LOG2E,LOG10E,LN2,LN10,SQRT2,SQRT1_2} -- A double. The name that ends in _F is a float.
= attribute
reqd_work_group_size(X, Y, Z) -- The kernel may be launched only with this work-group size, and the compiler can rely on it.
work_group_size_hint(X, Y, Z) -- The work-group size that is most likely.
vec_type_hint(type) -- The type that most of the kernel's arithmetic uses, for vectorising compilers.
intel_reqd_sub_group_size(size) -- Fixes the sub-group size, with cl_intel_required_subgroup_size.
opencl_unroll_hint(factor) -- Asks for the loop that follows to be unrolled. A factor of 1 forbids it.
aligned(bytes) -- The least alignment.
packed -- Leaves no padding between members.
endian(host_or_device) -- The byte order of the data that a pointer points to.
nosvm -- The pointer does not point to shared virtual memory.
{always_inline,noinline} -- Forces or forbids inlining.
overloadable -- Lets functions with different parameters share a name. An extension of Clang-based compilers.
unused -- Silences the warning that something is not used.
autorun -- Intel FPGA: the kernel starts with the device, takes no arguments, and starts again when it ends. It needs max_global_work_dim(0) or reqd_work_group_size.
max_global_work_dim(count) -- Intel FPGA: the most dimensions that a launch has. 0 makes a single work-item, with no logic for IDs.
task -- Intel FPGA: the kernel is a single work-item.
num_compute_units(X, Y, Z) -- Intel FPGA: how many copies of the kernel are built, in one to three dimensions.
num_simd_work_items(count) -- Intel FPGA: how many work-items go through the pipeline side by side.
max_work_group_size(X, Y, Z) -- Intel FPGA: the largest work-group that the hardware must allow for.
uses_global_work_offset(flag) -- Intel FPGA: 0 promises that no launch has a global offset.
scheduler_target_fmax_mhz(mhz) -- Intel FPGA: the clock for which the kernel is pipelined.
depth(items) -- Intel FPGA: the least number of items that the channel holds.
io(name) -- Intel FPGA: joins one end of the channel to a port of the board.
buffer_location(name) -- Intel FPGA: which of the board's memories the buffer is in.
local_mem_size(bytes) -- Intel FPGA: the most local memory that the argument can be given.
memory(kind) -- Intel FPGA: keeps the variable in a memory, such as "MLAB" or "BLOCK_RAM", and not in registers.
numbanks(count) -- Intel FPGA: how many banks the memory has. A power of two.
bankwidth(bytes) -- Intel FPGA: how wide each bank is. A power of two.
bank_bits(bit, ...) -- Intel FPGA: the bits of the word's address that choose its bank.
{singlepump,doublepump} -- Intel FPGA: runs the memory at the kernel's clock, or at twice that.
num{read,write}ports(count) -- Intel FPGA: how many ports of that kind the memory has.
max_replicates(count) -- Intel FPGA: the most copies of the memory that are made to serve more reads at once.
private_copies(count) -- Intel FPGA: how many iterations of the loop around it have a copy of the variable at once.
simple_dual_port -- Intel FPGA: no port of the memory both reads and writes.
merge(name, direction) -- Intel FPGA: joins the variables that give one name into one memory, by "width" or by "depth".
force_pow2_depth(flag) -- Intel FPGA: whether the memory's depth is rounded up to a power of two.
= extension
cl_khr_fp64 -- The type double.
cl_khr_fp16 -- Arithmetic on the type half.
cl_khr_int64_{base,extended}_atomics -- The atom_ functions on long and ulong.
cl_khr_{global,local}_int32_{base,extended}_atomics -- The atom_ functions on int and uint.
cl_khr_byte_addressable_store -- Stores narrower than 32 bits. Core since 1.1.
cl_khr_3d_image_writes -- Writes to 3D images.
cl_khr_depth_images -- Images of depth values.
cl_khr_mipmap_image{,_writes} -- Images with levels of detail.
cl_khr_gl_msaa_sharing -- Multi-sampled images from OpenGL.
cl_khr_srgb_image_writes -- Writes to sRGB images.
cl_{khr,intel}_subgroups -- Functions on sub-groups.
cl_khr_subgroup_{ballot,shuffle,shuffle_relative,rotate,clustered_reduce,extended_types,non_uniform_vote,non_uniform_arithmetic} -- Further functions on sub-groups.
cl_khr_{extended_bit_ops,integer_dot_product,kernel_clock} -- Further builtin functions.
cl_{intel,altera}_channels -- Channels between kernels on an FPGA.
cl_intel_arbitrary_precision_integers -- Integers of any width on an FPGA, such as int10_t from ihc_apint.h.
= loopHint
ivdep -- Intel FPGA: promises that the loop's iterations do not depend on each other through memory. `safelen(N)` and `array(NAME)` narrow the promise.
ii -- Intel FPGA: the number of cycles from the start of one iteration to the next.
loop_coalesce -- Intel FPGA: builds the nested loops that follow as one.
loop_fuse -- Intel FPGA: joins the neighbouring loops in the block that follows.
nofusion -- Intel FPGA: keeps the loop from being joined to its neighbours.
max_concurrency -- Intel FPGA: the most iterations that are in the pipeline at once.
max_interleaving -- Intel FPGA: the most runs of this inner loop that are in the pipeline at once.
speculated_iterations -- Intel FPGA: how many iterations may start before the loop's condition is known.
disable_loop_pipelining -- Intel FPGA: each iteration ends before the next starts.
= directive
{include,define,undef,ifdef,ifndef,elif,endif,pragma,error,warning,line} -- As in C.
)";

} // namespace clscope::editor
