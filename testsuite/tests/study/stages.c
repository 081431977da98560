// Each stage as text that reads back, and as a drawing.

// RUN: minicc -O1 -S %s -o direct.s
// RUN: minicc -O1 -stop-after=split-edges %s -o legal.ir && minicc -O1 -run-pass=select legal.ir -o selected.mir
// RUN: minicc -O1 -run-pass=regalloc selected.mir -o allocated.mir && FileCheck %s -check-prefix=ALLOCATED < allocated.mir
// RUN: minicc -O1 --run allocated.mir && minicc -O1 -start-after=split-edges --run legal.ir
// RUN: (printf '\xef\xbb\xbf; caf\xe9\r\n'; sed 's/$/\r/' allocated.mir) > saved.mir && minicc -O1 --run saved.mir
// REQUIRES: arm
// ALLOCATED: machine "generic" after "regalloc"
// ALLOCATED: machine function @pick
// ALLOCATED: text "nop @ \"<b>&\""
// ALLOCATED: version 1

// RUN: not minicc -target gpu -S selected.mir 2>&1 | grep "selected.mir:1:9: error: this is code for 'generic'"
// RUN: not minicc -run-pass=simplify selected.mir 2>&1 | grep "'simplify' takes IR, but would be given machine IR"
// RUN: not minicc -run-pass=regalloc legal.ir 2>&1 | grep "'regalloc' takes machine IR, but would be given IR"
// RUN: broken() { sed "$1" selected.mir > broken.mir; not minicc -O1 -S broken.mir 2>&1 | grep "broken.mir:[0-9]*:[0-9]*: error: .*$2"; }; \
// RUN:   broken 's/= entry/= bogus/' 'expected an opcode' && broken 's/goto b[0-9]*/goto b99/' "'b99' is never defined" && \
// RUN:   broken 's/= entry/= entry %99/' '%99 is never defined' && broken '/= entry/p' 'is defined twice' && \
// RUN:   broken 's/= entry/= entry %99999999999/' 'expected a number' && broken 's/= entry/= entry @absent/' 'no symbol' && \
// RUN:   broken '/^version/,$d' "expected 'version'" && broken 's/^machine function @pick/machine function @other/' "expected the machine function 'pick'"

// RUN: minicc -O0 -emit-ir %s -draw=cfg@pick:cfg.dot -draw=dag@pick:dag.dot -draw=cfg:cfg.svg > /dev/null
// RUN: FileCheck %s -check-prefix=CFG < cfg.dot && FileCheck %s -check-prefix=DAG < dag.dot
// RUN: FileCheck %s -check-prefix=SVG --implicit-check-not='<b>' < cfg.svg
// CFG: n1 [label="b0({{.*}}asm \"nop @ \\\"<b>&amp;\\\"\"{{.*}}branch
// CFG: n1 -> n2;
// CFG: n1 -> n3;
// DAG: [[PRODUCT:n[0-9]+]] [label="{{.*}}imul
// DAG: [[SUM:n[0-9]+]] [label="{{.*}}iadd
// DAG: [[PRODUCT]] -> [[SUM]];
// SVG: <svg
// SVG: &lt;b&gt;&amp;
// RUN: minicc -O1 -stop-after=regalloc %s -draw=dag:machine.svg > /dev/null && grep entry machine.svg
// RUN: not minicc -S -draw=cfg@absent:x.svg %s 2>&1 | grep "there is no function 'absent'"
// RUN: not minicc -S -draw=cfg:x.png %s 2>&1 | grep 'must end in .svg or .dot'
// RUN: cp %s copy.c && not minicc -S --explain=copy.c copy.c && cmp %s copy.c
// RUN: not minicc -S --explain=x.html %s copy.c 2>&1 | grep 'one input' && test ! -e x.html

__attribute__((noinline)) int pick(int n, int x) {
    __asm__("nop @ \"<b>&\"");
    if (n < 0)
        return x * n + 1;
    volatile int kept[2] = {x, n};
    switch (n) {
    case 0: return 100000;
    case 1: return kept[0];
    case 2: return kept[1];
    case 3: return x / 7;
    case 4: return x << 3;
    }
    return 0;
}

int main(void) { return pick(-2, 3) != -5 || pick(1, 9) != 9 || pick(3, 50) != 7 || pick(0, 0) != 100000; }
