// -ftime-report has a row for each step that ran, and changes no output.

// RUN: minicc -O2 -S %s -o plain.s 2>&1 | not grep .
// RUN: minicc -O2 -S -ftime-report %s -o timed.s 2>report
// RUN: cmp plain.s timed.s
// RUN: FileCheck %s <report
// RUN: for pass in $(minicc -O2 -print-passes); do grep -q "^$pass " report; done

// CHECK: step runs ms share allocated KiB kept KiB
// CHECK-NEXT: preprocess-and-parse 1 {{[0-9.]+ +[0-9.]+}}% {{[1-9][0-9]*}}
// CHECK-NEXT: check-types 1
// CHECK-NEXT: lower 1
// CHECK: {{^}}inline 1
// CHECK: {{^}}select 2
// CHECK: total {{[0-9]+ +[0-9.]+}} 100.0%

int twice(int x) { return 2 * x; }
int thrice(int x) { return 3 * x; }
