// Gives newlib its output and its exit, by asking the debugger or the emulator for them.

#include <stdint.h>
#include <unistd.h>

enum { WRITE_CHARACTER = 0x03, EXIT = 0x18 };
enum { RUN_TIME_ERROR = 0x20023, APPLICATION_EXIT = 0x20026 };

// The host looks in r0 and r1, which is where the arguments arrive.
__attribute__((naked)) static int ask_host(int operation, uintptr_t argument) {
    __asm__("bkpt 0xab\n"
            "bx lr");
}

int _write(int file, const char *text, int length) {
    for (int i = 0; i < length; i++)
        ask_host(WRITE_CHARACTER, (uintptr_t)&text[i]);
    return length;
}

void _exit(int status) {
    for (;;)
        ask_host(EXIT, status == 0 ? APPLICATION_EXIT : RUN_TIME_ERROR);
}
