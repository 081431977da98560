// `-target nvptx --run` against a stand-in for the CUDA driver, which is the second half of this file.
// REQUIRES: clang
// RUN: clang -DDRIVER -Wall -Werror -shared -fPIC %s -o libcuda.so.1
// RUN: LD_LIBRARY_PATH=. minicc -target nvptx --run %s --dump out | FileCheck %s
// RUN: FileCheck --check-prefix=STATS %s < out/stats.json
// RUN: for fault in DEVICE LOAD KERNEL INPUT; do FAULT=$fault LD_LIBRARY_PATH=. \
// RUN:   not minicc -target nvptx --run %s --dump none 2>&1 | FileCheck --check-prefix=$fault %s || exit 1; done
// RUN: test ! -e none
// RUN: echo | clang -xc -shared - -o libcuda.so.1
// RUN: LD_LIBRARY_PATH=. not minicc -target nvptx --run %s 2>&1 | FileCheck --check-prefix=OLD %s
// RUN: echo > libcuda.so.1
// RUN: LD_LIBRARY_PATH=. not minicc -target nvptx --run %s 2>&1 | FileCheck --check-prefix=ABSENT %s

// The results are those of one launch. The times are 1000 microseconds, then 21, 20, ... 1.
// CHECK: y: f32[1000] = 7.0 7.0
// CHECK: saxpy: 11.0 microseconds on Stand-in, 1.1 GB/s; 12 registers, 256 bytes of shared memory, 0 bytes of local memory
// STATS: "nanoseconds": 11000
// STATS: "bytes_moved": 12000
// DEVICE: error: cuInit: no CUDA-capable device is detected
// LOAD: error: cuModuleLoadDataEx: a PTX JIT compilation failed
// LOAD-NEXT: line 1: not today
// KERNEL: error: cuCtxSynchronize: an illegal memory access was encountered
// INPUT: error: the kernel wrote to the buffer 'x', which is 'in'
// OLD: error: the CUDA driver is too old: it has no cuInit
// ABSENT: error: there is no CUDA driver: libcuda.so.1 cannot be loaded

/* kernel saxpy
 * check grid=4,2,1 block=125,1,1 shared=64
 * arg n i32 1000
 * arg a f32 3
 * arg x in f32[1000] uniform(2,2)
 * arg y inout f32[1000] uniform(1,1)
 */
#ifndef DRIVER
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
#else
#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { NO_DEVICE = 100, INVALID_PTX = 218, NOT_FOUND = 500, ILLEGAL_ADDRESS = 700 };
static int context, module, kernel, launches;
static void *current;
static float now;

static int has_fault(const char *name) { return getenv("FAULT") && !strcmp(getenv("FAULT"), name); }

int cuGetErrorString(int code, const char **text) {
    *text = code == NO_DEVICE     ? "no CUDA-capable device is detected"
            : code == INVALID_PTX ? "a PTX JIT compilation failed"
                                  : "an illegal memory access was encountered";
    return 0;
}
int cuInit(unsigned flags) { return has_fault("DEVICE") ? NO_DEVICE : 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }
int cuDeviceGetName(char *name, int room, int device) { return !strncpy(name, "Stand-in", room); }
int cuDevicePrimaryCtxRetain(void **handle, int device) { return !(*handle = &context); }
int cuCtxSetCurrent(void *handle) { return !(current = handle); }
int cuCtxSynchronize(void) { return has_fault("KERNEL") ? ILLEGAL_ADDRESS : 0; }

int cuModuleLoadDataEx(void **handle, const char *ptx, unsigned count, int *options, void **values) {
    assert(current == &context && strstr(ptx, ".entry saxpy("));
    assert(count == 2 && options[0] == 5 && options[1] == 6);
    *handle = &module;
    if (!has_fault("LOAD")) return 0;
    strncpy(values[0], "line 1: not today", (size_t)values[1]);
    return INVALID_PTX;
}
int cuModuleGetFunction(void **handle, void *from, const char *name) {
    *handle = &kernel;
    return from == &module && !strcmp(name, "saxpy") ? 0 : NOT_FOUND;
}
int cuModuleGetGlobal_v2(void **address, size_t *size, void *from, const char *name) { return NOT_FOUND; }
int cuFuncSetAttribute(void *handle, int which, int value) { return which != 8 || value != 64; }
int cuFuncGetAttribute(int *value, int which, void *handle) {
    *value = which == 4 ? 12 : which == 1 ? 256 : 0;
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size) { return !(*address = malloc(size)); }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) { return !memcpy(to, from, size); }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { return !memcpy(to, from, size); }

int cuEventCreate(float **event, unsigned flags) { return !(*event = malloc(sizeof **event)); }
int cuEventRecord(float *event, void *stream) { return *event = now, 0; }
int cuEventElapsedTime(float *time, float *start, float *end) {
    *time = (*end - *start) / 1000;
    return 0;
}

int cuLaunchKernel(void *handle, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **arguments, void **extra) {
    assert(handle == &kernel && !stream && !extra && shared == 64);
    assert(gx == 4 && gy == 2 && gz == 1 && bx == 125 && by == 1 && bz == 1);
    float a = *(float *)arguments[1], *x = *(float **)arguments[2], *y = *(float **)arguments[3];
    assert(y[0] == 1);
    for (int i = 0; i < *(int *)arguments[0]; i++) y[i] += a * x[i];
    x[0] += has_fault("INPUT");
    now += launches ? 22 - launches : 1000;
    launches++;
    return 0;
}
#endif
