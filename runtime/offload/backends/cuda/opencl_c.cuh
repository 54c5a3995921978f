// What OpenCL C has built in, as far as CUDA C++ has a plain equivalent.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
static_assert(sizeof(long) == 8, "OpenCL C needs a long of 64 bits");

#define OFFLOAD_AXIS(v, beyond) (d == 0 ? v.x : d == 1 ? v.y : d == 2 ? v.z : beyond)
inline size_t get_local_id(uint d) { return OFFLOAD_AXIS(threadIdx, 0); }
inline size_t get_local_size(uint d) { return OFFLOAD_AXIS(blockDim, 1); }
inline size_t get_group_id(uint d) { return OFFLOAD_AXIS(blockIdx, 0); }
inline size_t get_num_groups(uint d) { return OFFLOAD_AXIS(gridDim, 1); }
inline size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
inline size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
inline size_t get_global_offset(uint) { return 0; }

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
inline void barrier(int) { __syncthreads(); }
inline void work_group_barrier(int) { __syncthreads(); }
inline void mem_fence(int) { __threadfence(); }
inline void read_mem_fence(int) { __threadfence(); }
inline void write_mem_fence(int) { __threadfence(); }

#define OFFLOAD_ATOMIC(name, cuda) \
    template <class T, class V> inline T atomic_##name(volatile T *p, V v) { return cuda((T *)p, (T)v); }
OFFLOAD_ATOMIC(add, atomicAdd)
OFFLOAD_ATOMIC(sub, atomicSub)
OFFLOAD_ATOMIC(xchg, atomicExch)
OFFLOAD_ATOMIC(min, atomicMin)
OFFLOAD_ATOMIC(max, atomicMax)
OFFLOAD_ATOMIC(and, atomicAnd)
OFFLOAD_ATOMIC(or, atomicOr)
OFFLOAD_ATOMIC(xor, atomicXor)
template <class T> inline T atomic_inc(volatile T *p) { return atomic_add(p, 1); }
template <class T> inline T atomic_dec(volatile T *p) { return atomic_sub(p, 1); }
template <class T, class V, class W> inline T atomic_cmpxchg(volatile T *p, V expected, W v) {
    return atomicCAS((T *)p, (T)expected, (T)v);
}

template <class T, class U, class V> inline T mad(T a, U b, V c) { return a * b + c; }
template <class T, class U, class V> inline T mix(T a, U b, V share) { return a + (b - a) * share; }
template <class T, class U, class V> inline T clamp(T x, U low, V high) { return min(max(x, (T)low), (T)high); }
template <class T, class C> inline T select(T a, T b, C c) { return c ? b : a; }
inline float native_sqrt(float x) { return sqrtf(x); }
inline float native_rsqrt(float x) { return rsqrtf(x); }
inline float native_exp(float x) { return __expf(x); }
inline float native_log(float x) { return __logf(x); }
inline float native_sin(float x) { return __sinf(x); }
inline float native_cos(float x) { return __cosf(x); }
inline float native_divide(float x, float y) { return __fdividef(x, y); }
inline uint popcount(uint x) { return __popc(x); }

#define OFFLOAD_CONVERSIONS(type) \
    template <class T> inline type convert_##type(T x) { return (type)x; } \
    template <class T> inline type as_##type(T x) { \
        static_assert(sizeof(T) == sizeof(type), "as_type needs equal sizes"); \
        type y; memcpy(&y, &x, sizeof y); return y; }
OFFLOAD_CONVERSIONS(int)
OFFLOAD_CONVERSIONS(uint)
OFFLOAD_CONVERSIONS(long)
OFFLOAD_CONVERSIONS(ulong)
OFFLOAD_CONVERSIONS(float)
OFFLOAD_CONVERSIONS(double)

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define FLT_MAX 3.402823466e+38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-07f
#define MAXFLOAT FLT_MAX
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu
#define M_PI 3.14159265358979323846
#define M_PI_F 3.14159274f
#define M_E 2.71828182845904523536
#define M_E_F 2.71828175f
