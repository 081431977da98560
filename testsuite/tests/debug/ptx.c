// PTX gets line directives, and ptxas makes its table of them.
// RUN: minicc -target nvptx -g -S %s -o with.ptx && FileCheck %s < with.ptx
// RUN: minicc -target nvptx -S %s -o - | diff - <(grep -v '^\s*\.\(file\|loc\)\s' with.ptx)

// REQUIRES: ptxas
// RUN: minicc -target nvptx -g -c %s -o with.cubin && llvm-dwarfdump --debug-line with.cubin | FileCheck %s -check-prefix=TABLE

// CHECK: .file 1 "{{.*}}ptx.c"
// TABLE: name: "ptx.c"
__global__ void triple(int *values) {
    // CHECK: .loc 1 [[@LINE+2]] {{[0-9]+}}
    // TABLE: 0x{{[0-9a-f]+}} [[@LINE+1]] {{[0-9]+}} 1
    values[threadIdx.x] *= 3;
}
