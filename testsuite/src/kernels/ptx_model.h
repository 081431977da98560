/* What PTX's instructions mean. A macro has the opcode's name without its type, and gets operands
   that have that type. */
typedef unsigned char u8;
typedef unsigned short u16, b16;
typedef unsigned u32, b32;
typedef unsigned long u64, b64;
typedef signed char i8, s8;
typedef short i16, s16;
typedef int i32, s32;
typedef long i64, s64;
typedef _Bool pred;
typedef _Float16 f16;
typedef __bf16 bf16;
typedef float f32;
typedef double f64;

/* A register's bits as a value of a type, and back. */
#define GET(T, bits) ((union { u64 from; T to; }){ bits }.to)
#define BITS(value) ({ union { u64 to; __typeof__(value) from; } both = {0}; both.from = value; both.to; })

#define tid threadIdx
#define ctaid blockIdx
#define ntid blockDim
#define nctaid gridDim

/* Shared and local addresses count from the start of their windows. */
#define STACK_BYTES 16384
__shared__ __align__(64) char shared_window[FIXED_SHARED + LAUNCH_SHARED + 1];
#define shared(offset) (shared_window + (u32)(offset))
#define local(offset) (local_window + (u32)(offset))
#define generic(address) ((char *)(address))
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())
#define ALIGNED(pointer) REQUIRE((u64)(pointer) % 16 == 0)

#define FUNCTION(name) u64 name(char *local_window, u32 frame, u64 *params)
#define FRAME(bytes) u64 arguments[64], result = 0, answer; u32 next_frame = frame + (bytes + 15) / 16 * 16
#define CALL(callee) answer = ((FUNCTION((*)))callee)(local_window, next_frame, arguments)
#define START(kernel, ...) __align__(64) char stack[STACK_BYTES]; kernel(stack, 0, (u64[]){__VA_ARGS__})

#define WIDTH(a) (8 * sizeof(a))
#define mov(a) a
#define add(a, b) ((u64)a + b)
#define sub(a, b) ((u64)a - b)
#define mul_lo(a, b) ((u64)a * b)
#define mad_lo(a, b, c) ((u64)a * b + c)
#define mul_wide(a, b) ((s64)a * b)
#define mul_hi(a, b) _Generic(a, u32: (u64)a * b >> 32, s32: (s64)a * b >> 32, u64: high_product(a, b), \
    s64: high_product(a, b) - (a < 0 ? b : 0) - (b < 0 ? a : 0))
#define div(a, b) (b ? a / b : -1)
#define rem(a, b) (b ? a % b : -1)
#define and(a, b) (a & b)
#define or(a, b) (a | b)
#define xor(a, b) (a ^ b)
#define shl(a, b) ((u32)b < WIDTH(a) ? a << (u32)b : 0)
#define shr(a, b) ((u32)b < WIDTH(a) ? a >> (u32)b : a >> (WIDTH(a) - 1) >> 1)
#define clz(a) (a ? __builtin_clz(a) : 32)
#define popc(a) __builtin_popcount(a)
#define selp(a, b, p) (p ? a : b)

static u64 high_product(u64 a, u64 b) {
    u64 low = (u64)(u32)a * (u32)b, one = (a >> 32) * (u32)b + (low >> 32), other = (u32)a * (b >> 32) + (u32)one;
    return (a >> 32) * (b >> 32) + (one >> 32) + (other >> 32);
}

static u32 brev(u32 a) {
    u32 reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (a >> i & 1) << (31 - i);
    return reversed;
}

static u32 prmt(u32 a, u32 b, u32 selectors) {
    u32 picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (((u64)b << 32 | a) >> (selectors >> 4 * i & 7) * 8 & 0xff) << 8 * i;
    return picked;
}

#define setp_eq(a, b) (a == b)
#define setp_ne(a, b) (a < b || a > b)
#define setp_neu(a, b) (a != b)
#define setp_lt(a, b) (a < b)
#define setp_le(a, b) (a <= b)
#define setp_nan(a, b) (a != a || b != b)

#define add_rn(a, b) (a + b)
#define sub_rn(a, b) (a - b)
#define mul_rn(a, b) (a * b)
#define div_rn(a, b) (a / b)
#define rcp_rn(a) (1 / a)
#define sqrt_rn(a) __builtin_sqrt(a)
#define fma_rn(a, b, c) _Generic(a, f16: __builtin_fmaf16(a, b, c), f32: fmaf(a, b, c), f64: fma(a, b, c))
#define min(a, b) __builtin_fmin(a, b)
#define max(a, b) __builtin_fmax(a, b)
#define neg(a) (a != a ? __builtin_nanf("0x1fffff") : -a)
#define abs(a) (a != a ? __builtin_nanf("0x1fffff") : __builtin_fabs(a))
/* An estimate may be off by one place, so a result must not depend on its last bit. */
#define rcp_approx_ftz(a) (__builtin_isnormal(1 / a) ? GET(f32, BITS(1 / a) ^ 1) : 1 / a)
#define sqrt_approx_ftz(a) sqrtf(a)
#define rsqrt_approx_ftz(a) __builtin_gpu_rsqrt(a)
#define ex2_approx_ftz(a) __builtin_gpu_exp2(a)
#define lg2_approx_ftz(a) __builtin_gpu_log2(a)

#define APPLY(operation, ...) operation(__VA_ARGS__)
#define HALVES(shift, a, ...) GET(f16, a >> shift) __VA_OPT__(, HALVES_2(shift, __VA_ARGS__))
#define HALVES_2(shift, b, ...) GET(f16, b >> shift) __VA_OPT__(, GET(f16, __VA_ARGS__ >> shift))
#define HALF(operation, shift, ...) BITS((f16)APPLY(operation, HALVES(shift, __VA_ARGS__))) << shift
#define both_halves(operation, ...) (HALF(operation, 0, __VA_ARGS__) | HALF(operation, 16, __VA_ARGS__))

#define atomic_add atomicAdd
#define atomic_and atomicAnd
#define atomic_or atomicOr
#define atomic_xor atomicXor
#define atomic_exch atomicExch
#define atomic_cas atomicCAS

#define activemask() __builtin_gpu_ballot(1)

static __forceinline__ u32 lane(void) { return (tid.x + ntid.x * (tid.y + ntid.y * tid.z)) % 32; }

static __forceinline__ u32 vote_sync_ballot(u32 truth, u32 mask) {
    u32 threads = ntid.x * ntid.y * ntid.z, first = tid.x + ntid.x * (tid.y + ntid.y * tid.z) - lane();
    u32 existing = threads - first < 32 ? (1u << (threads - first)) - 1 : ~0u;
    REQUIRE((mask & existing) == activemask());
    return __builtin_gpu_ballot(truth);
}

#define SHUFFLE(mode, source, is_valid) \
    static __forceinline__ u32 shfl_sync_##mode(u32 a, u32 b, u32 c, u32 mask) { \
        int own = lane(), segment = c >> 8 & 31, first = own & segment, last = first | (c & 31 & ~segment); \
        int other = (b &= 31, source); \
        vote_sync_ballot(1, mask); \
        return __shfl(a, is_valid ? other : own, 32); \
    }
SHUFFLE(up, own - b, other >= last)
SHUFFLE(down, own + b, other <= last)
SHUFFLE(bfly, own ^ b, other <= last)
SHUFFLE(idx, first | (b & ~segment), other <= last)
