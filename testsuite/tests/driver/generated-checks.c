// These CHECK lines are generated.
// RUN: minicc -O2 -S %s -o - | FileCheck %s -check-prefix=ARM
// RUN: minicc -O2 -target gpu -S %s -o - | FileCheck %s -check-prefix=GPU
// RUN: minicc -O2 -emit-ir %s | FileCheck %s -check-prefix=IR

// ARM-LABEL: first:
// ARM-NEXT:   bx lr
// GPU-LABEL: first:
// GPU-NEXT:   s_setpc_b64 s[30:31]
// IR-LABEL: function @first(i32) -> i32 {
// IR-NEXT: b0(v0: i32):
// IR-NEXT:   return v0
int first(int a) { return a; }

// ARM-LABEL: second:
// ARM-NEXT:   mov r0, r1
// ARM-NEXT:   bx lr
// GPU-LABEL: second:
// GPU-NEXT:   v_mov_b32 v0, v1
// GPU-NEXT:   s_setpc_b64 s[30:31]
// IR-LABEL: function @second(i32, i32) -> i32 {
// IR-NEXT: b0(v0: i32, v1: i32):
// IR-NEXT:   return v1
int second(int a, int b) { return b; }
