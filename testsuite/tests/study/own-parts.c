// Rules from a file, and programs that the code is piped through.

// RUN: printf '\xef\xbb\xbf# caf\xe9\r\ntriple: (imul x 3) => (iadd (shl x 1) x)\r\n' > good.rules
// RUN: minicc -O0 -emit-ir -rules=good.rules -Rpass=triple %s 2>&1 | FileCheck %s -check-prefix=RULES
// RUN: minicc -rules=good.rules --interpret %s
// RULES: remark: triple: (imul x 3) => (iadd (shl x 1) x) [-Rpass=rules]
// RULES: shl v0, i32 1

// RUN: echo 'triple: (imul x 3) => (shl x 2)' > wrong.rules
// RUN: not minicc -S -rules=wrong.rules %s -o out.s 2>&1 | grep "wrong.rules:1:1: error: the rule 'triple' is wrong: with x = i8 0x1,"
// RUN: test ! -e out.s && not minicc -S -rules=good.rules %s -o good.rules && grep triple good.rules
// RUN: not minicc -S -rules=regalloc:good.rules %s 2>&1 | grep 'comes after selection'
// RUN: not minicc -S -rules=absent.rules %s 2>&1 | grep "cannot read 'absent.rules'"

// Rules that never finish run out of fuel, and after legalization none may make what is illegal.
// RUN: echo 'expansions again: (srem:i32 x y) => (iadd (srem x y) 0)' > endless.rules && minicc -rules=endless.rules --interpret %s
// RUN: echo 'halve: (imul:i32 x 3) => (trunc (imul (zext:i64 x) 3))' > wide.rules
// RUN: minicc -S -rules=combine:wide.rules -Rpass-missed %s 2>&1 | grep 'the target has no instruction for the result'

// A program's changes take effect, at any stage.
// RUN: not minicc '-pipe-after=dead-code:sed s/imul/iadd/' --interpret %s
// RUN: minicc '-pipe-after=select:sed s/sdiv/udiv/' -S %s -o - | grep udiv
// RUN: minicc -O2 -replace-pass=simplify:cat -pipe-after=combine:cat -pipe-after=frame:cat --run %s
// REQUIRES: arm

// Instructions keep their places in the source.
// RUN: minicc -O1 -pipe-after=simplify:cat -S -Rpass=srem_by_sdiv %s 2>&1 | grep 'own-parts.c:[0-9]*:43: remark'

// What comes back is verified.
// RUN: not minicc -S '-pipe-after=dead-code:sed s/imul/fmul/' %s 2>&1 | grep '^<output of sed s/imul/fmul/>:[0-9]*:[0-9]*: error'
// RUN: not minicc -S -replace-pass=expand-ops:cat %s 2>&1 | grep "own-parts.c:.*'srem' of i32 has reached selection without being legalized"
// RUN: not minicc -S -replace-pass=select:cat %s 2>&1 | grep "expected the code as it is after 'select'"
// RUN: not minicc -S -replace-pass=regalloc:cat %s 2>&1 | grep 'has not been given a register'
// RUN: not minicc -S '-pipe-after=regalloc:sed /=.sdiv.%%/d' %s 2>&1 | grep 'register allocation is wrong'
// RUN: minicc -stop-after=regalloc %s -o allocated.mir && minicc -S '-replace-pass=regalloc:cat allocated.mir' %s
// RUN: not minicc -S '-replace-pass=regalloc:sed s/sdiv/udiv/ allocated.mir' %s 2>&1 | grep 'an allocator must not change'
// RUN: not minicc -S '-pipe-after=frame:sed "s/sdiv %%.*/sdiv spills+0/"' %s 2>&1 | grep "error: the code that '.*' was given breaks one of its assumptions"

// RUN: not minicc -S -pipe-after=dead-code:false %s -o out.s 2>&1 | grep "'false' failed" && test ! -e out.s
// RUN: not minicc -S -pipe-after=dead-code:true %s 2>&1 | grep "expected 'version'"
// RUN: not minicc -S -pipe-after=dead-code:./absent %s 2>&1 | grep "cannot run './absent'"
// RUN: not minicc -S -pipe-after=cat %s 2>&1 | grep 'not of the form PASS:COMMAND'

int triple(int x) { return x * 3; }
int remainder_of(int x, int y) { return x % y; }
int main(void) { return triple(5) != 15 || remainder_of(17, 5) != 2; }
