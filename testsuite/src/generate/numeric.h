/* The end of a numeric program: one hash for each lane. */
#if defined __AMDGCN__ || defined __NVPTX__
/* kernel lanes
 * check grid=1,1,1 block=4,1,1
 * arg hashes out u64[4]
 */
__global__ void lanes(u64 *hashes) { hashes[threadIdx.x] = run(threadIdx.x); }
#else
int printf(const char *, ...);
int main(void) {
    for (u32 lane = 0; lane < LANES; lane++)
        printf("%016llx\n", run(lane));
}
#endif
