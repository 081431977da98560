// In optimized code gdb stops on a line, reads the static variables, and shows a backtrace.
// RUN: cp %s optimized.c && minicc -O2 -g optimized.c -o program
// RUN: printf 'break optimized.c:14\ncontinue\nprint state\nprint local\nbacktrace\nkill\n' > script
// RUN: debug-arm program script | FileCheck %s

struct {
    half gain;
    int steps[2];
} state = {0.5};

__attribute__((noinline)) int step(int n) {
    int local = n * 3;
    __asm__ volatile("" : : "r"(local));
    return state.steps[n]++;
}

__attribute__((noinline)) int twice(int n) { return step(n) + step(n); }

int main(int argc, char **argv) { return twice(argc) - 1; }

// CHECK: $1 = {gain = 0.5, steps = {0, 0}}
// CHECK-NEXT: $2 = <optimized out>
// CHECK-NEXT: #0 step (n=<optimized out>) at optimized.c:14
// CHECK-NEXT: #1 {{.*}} in twice {{.*}} at optimized.c:17
// CHECK-NEXT: #2 {{.*}} in main {{.*}} at optimized.c:19
