// A pragma sets the flags of each instruction, to the end of its block.
// RUN: minicc -target gpu -O0 -emit-ir -run-pass=simplify %s | FileCheck %s

// CHECK-LABEL: @contracted(
// CHECK: fmuladd
float contracted(float a, float b, float c) {
#pragma STDC FP_CONTRACT ON
    return a * b + c;
}

// CHECK-LABEL: @nested(
// CHECK: fdiv.arcp v
// CHECK: fdiv v
float nested(float a, float b) {
    {
        _Pragma("clang fp reciprocal(on)") a = a / b;
    }
    return b / a;
}

#pragma float_control(precise, off, push)
// CHECK-LABEL: @loose(
// CHECK: fmul.{{[a-z]+}}
float loose(float a, float b) { return a * b; }
#pragma float_control(pop)

// CHECK-LABEL: @strict(
// CHECK: fmul v
float strict(float a, float b) { return a * b; }
