/* kernel search
 * check grid=2,1,1 block=128,1,1 n=500 queries=250
 * time grid=65536,1,1 block=256,1,1 n=1048576 queries=16777216
 * arg n i32 n
 * arg queries i32 queries
 * arg sorted in i32[n] steps(7)
 * arg keys in i32[queries] range(0,7*n)
 * arg places out i32[queries]
 * strict exact
 * fast exact
 */

// A binary search for each key, which gives -1 for one that is absent.
__global__ void search(int n, int queries, const int *__restrict__ sorted,
                       const int *__restrict__ keys, int *__restrict__ places)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= queries)
        return;
    int key = keys[i], low = 0, high = n - 1, place = -1;
    while (low <= high) {
        int middle = (low + high) >> 1, found = sorted[middle];
        if (found == key) {
            place = middle;
            break;
        }
        if (found < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    places[i] = place;
}
