// RUN: mkdir user system && echo from_user > user/a.h && echo from_system | tee system/a.h > system/b.h
// RUN: echo '#define FORCED forced' > forced.h && printf '%%s\r\n' '"-DSPACED=a b"' '-isystem system' > options
// RUN: minicc -E -P %s -DONE -D TWO=2 -DGONE -UGONE -UBACK -DBACK=back @options -Iuser -include forced.h \
// RUN:   -std=c11 -MMD -MP -MF rule -MQ 'a b.o' | FileCheck %s
// RUN: FileCheck %s -check-prefix=RULE --implicit-check-not=system < rule

#include <a.h>
#include <b.h>
ONE TWO GONE BACK SPACED FORCED __STDC_VERSION__
// CHECK: from_user
// CHECK: from_system
// CHECK: 1 2 GONE back a b forced 201112L

// RULE: a\ b.o: {{.*}}source-options.c
// RULE-DAG: {{^}}forced.h:
// RULE-DAG: {{^}}user/a.h:

// RUN: minicc -E -dM -Os -Ofast -xc - < /dev/null | grep __FAST_MATH__
// RUN: minicc -E -dM -Ofast -Os - < /dev/null | FileCheck %s -check-prefix=SMALL --implicit-check-not=__FAST_MATH__
// RUN: minicc -E -dM -target gpu - < /dev/null | FileCheck %s -check-prefix=GPU
// SMALL: #define __OPTIMIZE_SIZE__ 1
// GPU-DAG: #define __gfx942__ 1
// GPU-DAG: #define __OPTIMIZE__ 1

// RUN: mkdir -p root/usr/include && echo from_sysroot > root/usr/include/stdio.h
// RUN: echo '#include <stdio.h>' | minicc -E --sysroot=root - | grep from_sysroot
// RUN: echo '#include <stddef.h>' | not minicc -E -nostdinc -

// RUN: echo 'void f(void) { int unused; }' > unused.c
// RUN: not minicc -fsyntax-only -Wall -Werror unused.c && minicc -fsyntax-only -Wall -Werror -w unused.c
// RUN: minicc -fsyntax-only -Wbogus unused.c 2>&1 | grep "warning: unknown warning option '-Wbogus'"
