// Kernels that must give the same results on OpenCL and on CUDA. Each work item owns 16 values of `in` and of `out`.
// Those named f_ work on floats between 0.25 and 4, d_ on such doubles, and i_ on any 32-bit integers.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define ID (get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2)))
#define IN (in + 16 * ID)
#define OUT (out + 16 * ID)
#define KERNEL(type, name) __kernel void name(__global type *out, __global const type *in)
#define FLOATS(name) KERNEL(float, f_##name)
#define INTS(name) KERNEL(int, i_##name)

// Vector types

FLOATS(vector_arithmetic) { float4 a = vload4(0, IN), b = vload4(1, IN); vstore4(a * b + 2 * a - b / a, 0, OUT); }
FLOATS(swizzles) { float4 a = vload4(0, IN); a.xz = a.wy; vstore8((float8)(a.wzyx, a.xx, a.s31), 0, OUT); }
FLOATS(halves_of_vectors) { float16 a = vload16(0, IN); vstore16((float16)(a.odd, a.hi.even, a.lo.lo), 0, OUT); }
FLOATS(float3_takes_16_bytes) {
    __global const float3 *v = (__global const float3 *)IN;
    vstore3(v[1] + v[3], 1, OUT);
    OUT[0] = sizeof(float3);
}
FLOATS(geometry) {
    float3 a = vload3(0, IN), b = vload3(1, IN);
    vstore8((float8)(cross(a, b), dot(a, b), length(a), distance(a, b), normalize(a).xy), 0, OUT);
}
INTS(true_is_minus_one) { int4 a = vload4(0, IN), b = vload4(1, IN); vstore8((int8)(a < b, a > 0 && b > 0), 0, OUT); }
INTS(select_goes_by_the_top_bit) {
    int4 a = vload4(0, IN), b = vload4(1, IN), c = vload4(2, IN);
    vstore16((int16)(select(a, b, c), bitselect(a, b, c), c ? a : b, any(c), all(c), select(1, 2, c.x), 0), 0, OUT);
}
INTS(shuffles) {
    int4 a = vload4(0, IN), b = vload4(1, IN);
    uint4 mask = as_uint4(vload4(2, IN));
    vstore8((int8)(shuffle(a, mask), shuffle2(a, b, mask)), 0, OUT);
}
INTS(narrow_vectors_wrap) {
    uchar4 a = as_uchar4(IN[0]);
    short2 b = as_short2(IN[1]);
    OUT[0] = as_int(a * a + (uchar4)200); OUT[1] = as_int(b >> (short2)3); OUT[2] = vec_step(a) + vec_step(float3);
}
KERNEL(double, d_vectors) { double2 a = vload2(0, IN); vstore4((double4)(a.yx / a, sqrt(a)), 0, OUT); }

// Built-in functions

FLOATS(mad_and_mix) { float x = IN[0]; OUT[0] = mad(2, x, 0.25f); OUT[1] = mix(1, x, 0.5f); OUT[2] = fma(x, x, 1); }
FLOATS(common) {
    float x = IN[0];
    vstore8((float8)(clamp(x, 1.f, 2.f), step(2.f, x), smoothstep(1.f, 3.f, x), sign(x - 2), degrees(x), radians(x),
                     maxmag(x, -2.f), fdim(x, 1.f)), 0, OUT);
}
FLOATS(trigonometry) {
    float x = IN[0], c, s = sincos(x, &c);
    vstore8((float8)(s, c, atan2(x, IN[1]), sinpi(x), tanh(x), acos(x / 5), asinh(x), hypot(x, IN[1])), 0, OUT);
}
FLOATS(powers) {
    float x = IN[0];
    vstore8((float8)(pow(x, IN[1]), pown(x, -3), rootn(x, 3), exp10(x), log1p(x), cbrt(x), rsqrt(x), expm1(x)), 0, OUT);
}
FLOATS(special_functions) { float x = IN[0]; vstore4((float4)(erf(x), erfc(x), tgamma(x), lgamma(x + 3)), 0, OUT); }
FLOATS(parts_of_numbers) {
    float x = IN[0] * 7, whole, floored;
    int exponent;
    OUT[0] = modf(x, &whole); OUT[1] = whole; OUT[2] = fract(-x, &floored); OUT[3] = floored;
    OUT[4] = frexp(x, &exponent); OUT[5] = exponent; OUT[6] = ldexp(x, 3); OUT[7] = fmod(x, 2.f); OUT[8] = ilogb(x);
}
FLOATS(rounding) {
    float x = floor(IN[0] * 4) / 2 - 4;
    vstore8((float8)(round(x), rint(x), trunc(x), ceil(x), convert_int_rte(x), convert_int_rtp(x), convert_int_rtn(x),
                     convert_int(x)), 0, OUT);
}
FLOATS(classes_of_numbers) {
    float4 a = (float4)(IN[0], INFINITY, NAN, -0.f);
    vstore16(convert_float16((int16)(isnan(a), isinf(a), isfinite(a), signbit(a))), 0, OUT);
}
FLOATS(half_storage) {
    __global half *packed = (__global half *)(OUT + 8);
    vstore_half4(vload4(0, IN), 0, packed);
    vstore_half_rtz(IN[4], 4, packed);
    vstore4(vload_half4(0, packed), 0, OUT);
    OUT[4] = vload_half(4, packed);
    vstore4((float4)0, 2, OUT);
}
KERNEL(double, d_maths) { double x = IN[0]; vstore4((double4)(exp(x), sin(1e3 * x), log(x), pow(x, M_PI)), 0, OUT); }
INTS(saturation) {
    int a = IN[0], b = IN[1];
    vstore8((int8)(add_sat(a, b), sub_sat(a, b), mad_sat(a, 3, b), convert_uchar_sat(a >> 22), convert_short_sat(b),
                   convert_int_sat(a * 4.f), hadd(a, b), rhadd(a, b)), 0, OUT);
}
INTS(bits) {
    uint a = IN[0], b = IN[1];
    vstore8(as_int8((uint8)(clz(a >> 9), popcount(a), rotate(a, b), mul_hi(a, b), abs_diff(a, b), mad24(a >> 20, 9u, 1u),
                            upsample((ushort)a, (ushort)b), abs(IN[2]))), 0, OUT);
}
INTS(shift_counts_wrap) { OUT[0] = 1u << IN[0]; OUT[1] = IN[1] >> IN[2]; OUT[2] = (ulong)IN[3] << IN[4] >> 32; }
INTS(long_has_64_bits) { long a = (long)IN[0] * IN[1]; vstore4((int4)(as_int2(a / 7), mul_hi(a, a), sizeof a), 0, OUT); }
INTS(char_is_signed) { char c = IN[0]; OUT[0] = c; OUT[1] = c / 3; OUT[2] = (uchar)c; }

// Work items

INTS(work_items) {
    for (uint axis = 0; axis < 3; axis++) {
        OUT[axis] = get_global_id(axis) + 1000 * get_global_size(axis) + get_global_offset(axis);
        OUT[4 + axis] = get_local_id(axis) + 1000 * get_local_size(axis);
        OUT[8 + axis] = get_group_id(axis) + 1000 * get_num_groups(axis);
    }
    OUT[12] = get_work_dim();
}
__attribute__((noinline)) int where(void) { return get_global_id(0) + 1000 * get_num_groups(0) + 100000 * get_work_dim(); }
INTS(work_items_in_a_function) { OUT[0] = where(); }
__kernel __attribute__((reqd_work_group_size(16, 1, 1))) void i_required_group(__global int *out, __global const int *in) {
    OUT[0] = get_local_size(0) + get_local_id(0);
}
INTS(calls_a_kernel) { i_char_is_signed(out, in); OUT[3] = 1; }

// Macros and the language

#ifdef cl_khr_fp64
typedef double real;
#else
typedef float real;
#endif
#define N 4
#define T int
#define SUM(result, ...) { T values[N] = {__VA_ARGS__}; result = sum_of(values); }
T sum_of(T *values) { T sum = 0; for (T n = 0; n < N; n++) sum ^= values[n]; return sum; }
INTS(predefined_macros) { vstore4((int4)(sizeof(real), __ENDIAN_LITTLE__, CHAR_BIT, FLT_MANT_DIG), 0, OUT); }
INTS(short_and_variadic_macros) { SUM(OUT[0], IN[0], IN[1], N, 7) }
INTS(words_of_c_plus_plus) { int class = IN[0], new = IN[1], this = class ^ new, namespace = 3; OUT[0] = this / namespace; }
INTS(private_arrays) {
    int sorted[16];
    for (int n = 0; n < 16; n++) {
        int at = n;
        for (; at && sorted[at - 1] > IN[n]; at--) sorted[at] = sorted[at - 1];
        sorted[at] = IN[n];
    }
    vstore16(vload16(0, sorted), 0, OUT);
}

// Structures

typedef struct { char tag; float3 place; short weight; } Particle;
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
typedef struct { int first; float second; long third; } Settings;
INTS(layout_of_structures) { Particle p; OUT[0] = sizeof p; OUT[1] = (char *)&p.weight - (char *)&p; OUT[2] = sizeof(Packed); }
INTS(packed_structures) { OUT[0] = ((__global const Packed *)IN)[3].value; }
FLOATS(unions) { union { float number; uint bits; } u = {.number = IN[0]}; u.bits &= 0xffff0000; OUT[0] = u.number; }
Particle moved(Particle p) { p.place += p.weight; return p; }
FLOATS(structures_by_value) { Particle p = {1, vload3(0, IN), 3}; vstore3(moved(p).place, 0, OUT); }
__kernel void f_value_parameters(__global float *out, __global const float *in, char a, Settings b, float4 c, real d) {
    vstore4(c * IN[0], 0, OUT); OUT[4] = a; OUT[5] = b.first + b.second + b.third; OUT[6] = d;
}

// Atomics

INTS(global_atomics) {
    atomic_add(out, IN[0]); atomic_sub(out + 1, IN[1]); atomic_min(out + 2, IN[2]); atomic_max(out + 3, IN[3]);
    atomic_xor(out + 4, IN[4]); atomic_or(out + 5, 1 << (IN[5] & 15)); atomic_inc(out + 6); atomic_dec(out + 7);
}
INTS(compare_and_exchange) { for (int seen = 0, old = 1; old != seen;) seen = atomic_cmpxchg(out, old = seen, seen ^ IN[0]); }
INTS(long_atomics) { atom_add((volatile __global long *)out, (long)IN[0] << 8); }
INTS(local_histogram) {
    __local int bins[16];
    size_t here = get_local_id(0);
    if (here < 16) bins[here] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(bins + (IN[0] & 15));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (here < 16) atomic_add(out + here, bins[here]);
}

// Local memory

#define LOCAL __local
INTS(local_array_behind_a_macro_and_a_comment) {
    LOCAL int /* one for each item */ tile[32];
    tile[get_local_id(0)] = IN[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT[0] = tile[31 - get_local_id(0)];
}
INTS(local_scalar) { __local int first; if (!get_local_id(0)) first = IN[0]; barrier(CLK_LOCAL_MEM_FENCE); OUT[0] = first; }
INTS(asynchronous_copies) {
    __local int tile[32];
    event_t copied = async_work_group_strided_copy(tile, in + get_group_id(0), 32, 16, 0);
    wait_group_events(1, &copied);
    OUT[0] = tile[31 - get_local_id(0)];
}
__kernel void f_local_parameter(__global float *out, __global const float *in, __local float *sums) {
    size_t here = get_local_id(0);
    sums[here] = IN[0];
    for (int step = 16; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (here < step) sums[here] += sums[here + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT[0] = sums[0];
}
__kernel void i_local_parameters_and_an_array(__global int *out, __global const int *in, __local char *a, __local int4 *b) {
    __local short c[33];
    size_t here = get_local_id(0), there = 31 - here;
    a[here] = IN[0]; b[here] = vload4(1, IN); c[here] = IN[1];
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore4(b[there], 0, OUT); OUT[4] = a[there]; OUT[5] = c[there]; OUT[6] = get_work_dim();
}

// Constant memory

__constant int PRIMES[8] = {2, 3, 5, 7, 11, 13, 17, 19};
__constant Settings PRESETS[2] = {{1, 0.5f, 10}, {2, 0.25f, 20}};
__attribute__((noinline)) int look_up(__constant int *table, int at) { return table[at & 7]; }
INTS(constant_table) { OUT[0] = PRIMES[IN[0] & 7]; OUT[1] = "constant"[IN[1] & 7]; }
FLOATS(constant_structures) { Settings s = PRESETS[IN[0] > 2]; OUT[0] = s.first * s.second + s.third; }
__kernel void f_constant_parameter(__global float *out, __global const float *in, __constant float4 *weights) {
    OUT[0] = dot(weights[ID % 4], vload4(0, IN));
}
__kernel void i_either_constant(__global int *out, __global const int *in, __constant int *table) {
    OUT[0] = look_up(IN[0] & 1 ? table : PRIMES, IN[1]);
}
