/* How threads work together: shuffles, votes, barriers, fences and the rarer atomics.

   A warp is 32 threads on every chip, so that a kernel means the same everywhere: on a chip with
   waves of 64, each half is one. Its threads run in step, so a mask need not gather them. */
#ifndef __MINICC_THREADS_H
#define __MINICC_THREADS_H

enum { warpSize = 32 };

#define __shfl_sync(mask, ...) ((void)(mask), __shfl(__VA_ARGS__))
#define __shfl_xor_sync(mask, ...) ((void)(mask), __shfl_xor(__VA_ARGS__))
#define __shfl_up_sync(mask, ...) ((void)(mask), __shfl_up(__VA_ARGS__))
#define __shfl_down_sync(mask, ...) ((void)(mask), __shfl_down(__VA_ARGS__))

static __forceinline__ unsigned __ballot(int vote) { return __builtin_gpu_ballot(vote); }
static __forceinline__ unsigned __activemask(void) { return __ballot(1); }
static __forceinline__ int __any(int vote) { return __ballot(vote) != 0; }
static __forceinline__ int __all(int vote) { return __ballot(!vote) == 0; }
static __forceinline__ unsigned __ballot_sync(unsigned mask, int vote) { return __ballot(vote) & mask; }
static __forceinline__ int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
static __forceinline__ int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

static __forceinline__ void __threadfence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
static __forceinline__ void __threadfence_block(void) { __threadfence(); }
static __forceinline__ void __threadfence_system(void) { __threadfence(); }

/* The vote cannot fail. It makes the warp's threads meet in the interpreter too. */
static __forceinline__ void __meet_warp(void) {
    __threadfence();
    if (!__activemask())
        __builtin_trap();
    __threadfence();
}
#define __syncwarp(...) __meet_warp()

static __forceinline__ int __syncthreads_count(int vote) {
    __shared__ int count;
    __syncthreads();
    count = 0;
    __syncthreads();
    if (vote)
        atomicAdd(&count, 1);
    __syncthreads();
    return count;
}

static __forceinline__ int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
static __forceinline__ int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

#define __WRAPPING_ATOMIC(name, next) \
    static inline unsigned name(unsigned *address, unsigned top) { \
        unsigned seen = 0, old; \
        do \
            old = seen; \
        while ((seen = atomicCAS(address, old, next)) != old); \
        return old; \
    }
__WRAPPING_ATOMIC(atomicInc, old >= top ? 0 : old + 1)
__WRAPPING_ATOMIC(atomicDec, old == 0 || old > top ? top : old - 1)

#endif
