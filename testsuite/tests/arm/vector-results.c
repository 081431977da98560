// Short vectors come back in r0 to r3, from our code to gcc's and the other way.
// REQUIRES: arm
// RUN: arm-linux-gnueabi-gcc -O1 -DCALLEE -c %s -o theirs.o && run-arm %s theirs.o
// RUN: arm-linux-gnueabi-gcc -O1 -c %s -o theirs.o && run-arm -DCALLEE %s theirs.o
// RUN: minicc --interpret -DCALLEE -DBOTH -stop-after=lower-abi %s

typedef short shorts __attribute__((vector_size(8)));
typedef int ints __attribute__((vector_size(16)));

shorts doubled(int unused, shorts v);
ints counted(int first, ints step, ...);

#ifdef CALLEE
shorts doubled(int unused, shorts v) { return v + v; }
ints counted(int first, ints step, ...) { return (ints){first, 2, 3, 4} + step; }
#endif

#if !defined CALLEE || defined BOTH
int main(void) {
    shorts s = doubled(0, (shorts){1, 2, 3, -4});
    ints i = counted(1, (ints){10, 20, 30, 40}, 5);
    return !(s[0] == 2 && s[3] == -8 && i[0] == 11 && i[1] == 22 && i[2] == 33 && i[3] == 44);
}
#endif
