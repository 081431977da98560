// A shared library and its program, in every arrangement. One file is both.
// REQUIRES: arm

// RUN: for level in 0 2; do \
// RUN:   minicc -O$level -verify-each -fPIC -fvisibility=hidden -DLIBRARY -c %s -o library.o && \
// RUN:   minicc -shared library.o -Wl,-z,text -o libpart.so && \
// RUN:   minicc -O$level --run %s -L. -lpart && \
// RUN:   minicc -O$level --run %s -pie libpart.so -z text && \
// RUN:   minicc -O$level --run %s -fPIC -ffunction-sections -g libpart.so -Wl,--gc-sections && \
// RUN:   minicc -O$level --run %s library.o -fPIC -o static || exit; \
// RUN: done
// RUN: llvm-readelf -l static | not grep INTERP

// Only what is marked is exported, and none of the runtime library.
// RUN: arm-linux-gnueabi-nm -D --defined-only -j libpart.so | xargs | \
// RUN:   grep -x 'by_pragma callback_address check exported far per_thread replaceable'

// gcc's programs can use it, and ours can load it at run time.
// RUN: arm-linux-gnueabi-gcc %s libpart.so -Wl,-rpath,. -o by-gcc && run-dynamic by-gcc
// RUN: minicc --run -rdynamic -DLOADER %s -ldl

// Code for a fixed address is refused, and not linked wrongly.
// RUN: minicc -DLIBRARY -c %s -o fixed.o && not minicc -shared fixed.o 2>&1 | grep -e -fPIC
// RUN: minicc -dM -E -fPIE - < /dev/null | grep -c '__PI[CE]__ 2' | grep 2

#include <assert.h>

#define EXPORT __attribute__((visibility("default")))

extern EXPORT int exported, replaceable;
extern EXPORT char far[70000];
extern EXPORT _Thread_local int per_thread;
EXPORT int check(int), callback(void);
EXPORT void *callback_address(void);

#pragma GCC visibility push(default)
int by_pragma(void);
#pragma GCC visibility pop

#ifdef LIBRARY

int exported = 1, hidden = 2;
__attribute__((weak)) int replaceable = 3;
char far[70000];
_Thread_local int per_thread = 4;
static _Thread_local int own_per_thread = 5;
extern int absent __attribute__((weak)), hidden_absent __attribute__((weak, visibility("hidden")));

static int private(void) { return 6; }
int (*volatile pointer)(void);
int (*const table[])(void) = {private, callback};

int by_pragma(void) { return 7; }
void *callback_address(void) { return callback; }

// The cases jump backward, so no table of short distances will do.
static int machine(int state) {
    int trail = 0;
    for (;;) {
    a:  trail = trail * 10 + 1, state++;
    b:  trail += hidden;
    c:  trail++;
        switch (state) {
        case 1: goto a;
        case 2: state = 5; goto b;
        case 3: goto c;
        case 4: trail = 0; goto a;
        case 5: state = 6; goto c;
        case 6: return trail;
        case 7: state = 0; goto b;
        }
    }
}

int check(int one) {
    pointer = private;
    assert(pointer() == 6 && table[one - 1]() == 6 && table[one]() == 8);
    assert(!&absent && !&hidden_absent);
    assert(machine(one - 1) == 48);
    assert((half)one / (half)(one + 3) == 0.25 && 1.5 * one == 1.5);
    *(volatile char *)&far[69999] = *(volatile char *)&far[32767] = 9;
    return exported + replaceable + per_thread++ + own_per_thread++;
}

#else

int replaceable = 30;
int callback(void) { return 8; }

#ifdef LOADER
#include <dlfcn.h>

int main(void) {
    int (*loaded)(int) = dlsym(dlopen("./libpart.so", RTLD_NOW), "check");
    assert(loaded(1) == 1 + 30 + 4 + 5);
}
#else
int main(void) {
    exported = 10;
    per_thread = 400;
    assert(check(1) == 10 + 30 + 400 + 5 && per_thread == 401);
    assert(far[69999] == 9 && far[32767] == 9 && by_pragma() == 7);
    assert(callback_address() == callback);
}
#endif
#endif
