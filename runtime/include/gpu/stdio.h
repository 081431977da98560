/* printf for kernels. It formats nothing: it copies the format and the arguments into a buffer,
   which the host prints after the launch.

   The layout is that of HIP's buffered printf. The buffer starts with the bytes in use and the bytes
   that there are. An entry is a word that holds its size times four, the format, and the arguments.
   A number takes 8 bytes, and a string is padded to a multiple of 8. */
#ifndef __MINICC_STDIO_H
#define __MINICC_STDIO_H

#include <stddef.h>

/* These append at `entry + size` unless `entry` is null, and give the new size. */
static unsigned __printf_string(char *entry, unsigned size, const char *text) {
    unsigned length = 0;
    text = text ? text : "(null)";
    do
        if (entry)
            entry[size + length] = text[length];
    while (text[length++]);
    return size + (length + 7) / 8 * 8;
}

static unsigned __printf_number(char *entry, unsigned size, unsigned long long bits) {
    if (entry) {
        unsigned *words = (unsigned *)(entry + size);
        words[0] = bits, words[1] = bits >> 32;
    }
    return size + 8;
}

static unsigned __printf_entry(char *entry, const char *format, __builtin_va_list list) {
    unsigned size = __printf_string(entry, 4, format);
    int in_conversion = 0, is_wide = 0;
    for (char c; (c = *format++);) {
        char lower = c | 0x20;
        if (c == '%' || !in_conversion) {
            in_conversion = c == '%' && !in_conversion;
            is_wide = 0;
        } else if (c == 's') {
            size = __printf_string(entry, size, __builtin_va_arg(list, const char *));
            in_conversion = 0;
        } else if (lower == 'l' || c == 'j' || c == 'z' || c == 't') {
            is_wide = 1;
        } else if (c == '*' || (lower >= 'a' && lower <= 'z' && c != 'h')) {
            is_wide |= c == 'p' || lower == 'a' || (lower >= 'e' && lower <= 'g');
            size = __printf_number(entry, size, is_wide ? __builtin_va_arg(list, long long) : __builtin_va_arg(list, int));
            in_conversion = c == '*';
        }
    }
    return size;
}

/* Gives 0, or -1 if the buffer is full. */
static __attribute__((noinline, format(printf, 1, 2))) int printf(const char *format, ...) {
    unsigned *header = (unsigned *)__builtin_gpu_printf_buffer();
    __builtin_va_list list;
    __builtin_va_start(list, format);
    unsigned size = __printf_entry(NULL, format, list), used = 0, expected;
    do {
        expected = used;
        if (!header || 8ull + used + size > header[1])
            return -1;
    } while ((used = atomicCAS(header, expected, expected + size)) != expected);
    char *entry = (char *)(header + 2) + used;
    *(unsigned *)entry = size * 4;
    __printf_entry(entry, format, list);
    __builtin_va_end(list);
    return 0;
}

#endif
