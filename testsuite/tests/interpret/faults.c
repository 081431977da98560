// What a program must not do stops the interpreter at the line that does it.
// RUN: for fault in PAST BEFORE DANGLING FREED TWICE NULL CONSTANT ALIGN UNKNOWN STRING FEWER DEEP ABORT; do \
// RUN:   not minicc -w -O0 -D$fault --interpret %s 2>&1 | FileCheck --check-prefix=$fault %s || exit 1; done
void *malloc(unsigned), free(void *), abort(void);
int printf(const char *, ...), getchar(void);

int numbers[4];
const int fixed = 1;

static int *escape(void)
{
    int local = 1, *address = &local;
    return address;
}

static int descend(int depth) { return descend(depth + 1) + 1; }

int main(int one, char **argv)
{
    int *heap = malloc(8);
#if defined PAST
    // PAST: faults.c:[[@LINE+1]]:{{.*}} 4-byte write out of bounds: offset 16 in the variable 'numbers' of 16 bytes
    numbers[one + 3] = 0;
#elif defined BEFORE
    // BEFORE: faults.c:[[@LINE+1]]:{{.*}} offset -4 in a heap block of 8 bytes
    return heap[-one];
#elif defined DANGLING
    // DANGLING: faults.c:[[@LINE+1]]:{{.*}} read of a local variable whose life has ended
    return *escape();
#elif defined FREED
    free(heap);
    // FREED: faults.c:[[@LINE+1]]:{{.*}} read of a heap block whose life has ended
    return *heap;
#elif defined TWICE
    free(heap);
    // TWICE: faults.c:[[@LINE+1]]:{{.*}} free: the pointer is not that of a live heap block
    free(heap);
#elif defined NULL
    // NULL: faults.c:[[@LINE+1]]:{{.*}} read through a null pointer
    return argv[1][3];
#elif defined CONSTANT
    // CONSTANT: faults.c:[[@LINE+1]]:{{.*}} the variable 'fixed', which is read-only
    *(int *)&fixed = 2;
#elif defined ALIGN
    // ALIGN: faults.c:[[@LINE+1]]:{{.*}} misaligned access
    return *(int *)((char *)heap + one);
#elif defined UNKNOWN
    // UNKNOWN: faults.c:[[@LINE+1]]:{{.*}} 'getchar' is neither defined here nor in the interpreter's
    return getchar();
#elif defined STRING
    // STRING: faults.c:[[@LINE+1]]:{{.*}} printf: 3-byte read out of bounds
    printf("%s", (char[2]){'a', 'b'});
#elif defined FEWER
    // FEWER: faults.c:[[@LINE+1]]:{{.*}} reads more arguments than the call passes
    printf("%d %d", 1);
#elif defined DEEP
    // DEEP: faults.c:16:{{.*}} stack overflow
    return descend(0);
#else
    // ABORT: faults.c:[[@LINE+1]]:{{.*}} the program aborted
    abort();
#endif
}
