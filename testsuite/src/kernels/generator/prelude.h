/* What every random kernel starts with. BUFFERS matches arguments.txt. */
#define BUFFERS u64 *out, u32 *slots, u32 *totals, u64 *room, const u32 *__restrict__ words, \
    const i8 *bytes, const f16 *halves, const f32 *__restrict__ floats, const f64 *__restrict__ doubles

#define MIX(x) (hash = (hash ^ (u64)(x) ^ hash >> 29) * 0x100000001b3)

#define PROLOGUE \
    __shared__ u32 tile[THREADS][LENGTH], counter; \
    u32 tid = threadIdx.y * blockDim.x + threadIdx.x, gid = blockIdx.x * THREADS + tid; \
    u32 mine = words[gid], *own = slots + gid * 2 * LENGTH, *spare = own + LENGTH; \
    u64 hash = mine * 0x9e3779b97f4a7c15; \
    for (int i = 0; i < LENGTH; i++) \
        tile[tid][i] = (mine >> i) % 3; \
    if (tid == 0) \
        counter = 0; \
    __syncthreads();

__constant__ i16 table[LENGTH] = {3, -1, 400, 0, -32768, 17, 255, 2};

/* Passed and returned by value. It has no padding. */
struct record { u64 wide; u32 words[3]; u16 medium; u8 small, tiny; };

static __device__ struct record make_record(u64 wide, u32 word) {
    struct record made = {wide, {1, word, word >> 3}, 2, (u8)word, 3};
    return made;
}
