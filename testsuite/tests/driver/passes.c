// Watching the passes.

// RUN: minicc -O2 -print-passes | FileCheck %s -check-prefix=PASSES
// PASSES: simplify
// PASSES: soften-float
// PASSES: regalloc

// RUN: minicc -emit-ir %s | grep fadd && minicc -stop-after=promote-half %s -o promoted.ir && grep fext promoted.ir
// RUN: minicc -run-pass=soften-float promoted.ir | grep __aeabi_fadd
// RUN: minicc -S -print-after=promote-half,soften-float %s 2>&1 | FileCheck %s -check-prefix=AFTER
// AFTER: After promote-half
// AFTER: fext
// AFTER: After soften-float
// AFTER: __aeabi_fadd

// RUN: for option in -print-after -stop-after -run-pass; do \
// RUN:   not minicc -S $option=bogus %s 2>&1 | grep "'bogus' is not one of these: .*soften-float" || exit; \
// RUN: done
// RUN: not minicc --interpret -stop-after=regalloc %s 2>&1 | grep "only IR can be interpreted"

half add(half a, half b) { return a + b; }
