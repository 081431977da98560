// The vector table, and what must happen before `main`.

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From the linker script.
extern char data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];

int main(void);

void reset(void) {
    memcpy(data_start, data_image, data_end - data_start);
    memset(bss_start, 0, bss_end - bss_start);
    exit(main());
}

static void unexpected(void) { _exit(EXIT_FAILURE); }

// A file that defines one of these gets the exception.
void hard_fault(void) __attribute__((weak, alias("unexpected")));
void supervisor_call(void) __attribute__((weak, alias("unexpected")));
void pend_sv(void) __attribute__((weak, alias("unexpected")));
void sys_tick(void) __attribute__((weak, alias("unexpected")));

// The processor reads this at address 0. A handler's index is its exception's number.
__attribute__((section(".vectors"), used)) static const union {
    void *stack;
    void (*handler)(void);
} vectors[16] = {
    [0].stack = stack_top,
    [1].handler = reset,
    [2].handler = unexpected,
    [3].handler = hard_fault,
    [11].handler = supervisor_call,
    [14].handler = pend_sv,
    [15].handler = sys_tick,
};
