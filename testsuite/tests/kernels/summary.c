// What a run prints and dumps, and that the comment may be saved in any of the usual ways.
// RUN: minicc -target gpu --run %s --dump %t | FileCheck --check-prefixes=CHECK,SIMULATED %s
// RUN: FileCheck --check-prefix=JSON %s < %t/stats.json
// RUN: minicc -target gpu --interpret %s | FileCheck --check-prefixes=CHECK,INTERPRETED %s
// RUN: minicc -target gpu --run %s --launch short | FileCheck --check-prefix=SHORT %s
// RUN: (printf '\xef\xbb\xbf/* caf\xe9 */\r\n'; sed 's/$/\r/' %s) > saved.c
// RUN: minicc -target gpu --run saved.c | FileCheck %s

/* kernel scale
 * check grid=2,1,1 block=4,1,1 n=8 extra=0
 * short grid=1,1,1 block=4,1,1 n=4 extra=2
 * arg by f16 0.5
 * arg x in i64[n] steps(1)
 * arg y out f32[n+extra]
 * arg total inout u32[1] zero
 */
// CHECK-NOT: x:
// CHECK: y: f32[8] = NaN 0.5 1.0 1.5 ...; min 0.5, max 3.5, sum 14.0; 1 NaN{{$}}
// CHECK-NEXT: total: u32[1] = 28{{$}}
// SIMULATED-NEXT: scale: {{[0-9]+}} instructions on gfx942; {{[0-9]+}} VGPRs, {{[0-9]+}} SGPRs, 0 bytes of LDS, 0 bytes of scratch; 8 waves a SIMD
// INTERPRETED-NEXT: scale: interpreted in {{[0-9]+}} steps
// JSON: {"instructions": {{[1-9][0-9]*}}, {{.*}} "occupancy": 8}
// SHORT: y: f32[6] = {{.*}}; 2 not written
__global__ void scale(half by, const long long *x, float *y, unsigned *total)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = i ? (float)by * x[i] : __builtin_nanf("");
    atomicAdd(total, (unsigned)x[i]);
}
