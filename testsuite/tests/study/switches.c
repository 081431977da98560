// Switching off a rule, a pass, or everything after the first few steps.

// RUN: minicc -O1 -emit-ir %s | FileCheck %s -check-prefixes=SHIFT,SUM
// RUN: minicc -O1 -emit-ir -disable-rule=mul_power -Rpass-missed %s 2>&1 | FileCheck %s -check-prefixes=OFF,PRODUCT,SUM
// RUN: minicc -O1 -emit-ir -disable-pass=simplify %s | FileCheck %s -check-prefixes=PRODUCT,FLOAT
// RUN: minicc -O2 -emit-ir %s | not grep 'call @' && minicc -O2 -emit-ir -disable-pass=inline %s | grep 'call @times_eight'
// OFF: mul_power: not rewritten: the rule is switched off
// SHIFT: shl v0, i32 3
// PRODUCT: imul v0, i32 8
// SUM: fadd v0, v0
// FLOAT: fmul v0

// One more step is one more rewrite.
// RUN: minicc -O1 -emit-ir -opt-bisect-limit=1 %s 2>/dev/null | FileCheck %s -check-prefixes=PRODUCT,FLOAT
// RUN: minicc -O1 -emit-ir -opt-bisect-limit=2 %s 2>steps | FileCheck %s -check-prefixes=SHIFT,FLOAT
// RUN: FileCheck %s -check-prefix=STEPS < steps
// RUN: minicc -O1 -emit-ir -opt-bisect-limit=4 %s 2>/dev/null | FileCheck %s -check-prefixes=SHIFT,SUM
// STEPS: BISECT: running (1) pass simplify on times_eight
// STEPS-NEXT: BISECT: running (2) rule mul_power of simplify on times_eight at {{.*}}switches.c:
// STEPS-NEXT: BISECT: NOT running (3) pass simplify on twice

// RUN: not minicc -S -disable-pass=regalloc %s 2>&1 | grep "'regalloc' cannot be left out"
// RUN: not minicc -S -disable-pass=bogus %s 2>&1 | grep "'bogus' is not one of these"
// RUN: not minicc -S -disable-rule=bogus %s 2>&1 | grep "there is no rule 'bogus'"
// RUN: not minicc -S -disable-rule=fneg_flips_sign %s 2>&1 | grep "switches.c:.*'fneg' .* is not supported"

int times_eight(int x) { return x * 8; }
float twice(float x) { return x * 2; }
float negated(float x) { return -x; }
int caller(int x) { return times_eight(x); }
