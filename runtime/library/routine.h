/* How the library declares its routines.
 *
 * Under the soft-float EABI a float travels in the registers that an integer of its size would,
 * so every routine takes and returns bits, and the library itself contains no floating type. */

#include <stdbool.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define SHARED static __attribute__((noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define QUOTE(text) #text
#define STRING(text) QUOTE(text)
#define PASTE(first, second, third) first##second##third
#define JOIN(first, second, third) PASTE(first, second, third)

/* Weak, so that a program may bring its own, and no order of libraries gives a duplicate symbol. */
#define ROUTINE __attribute__((weak))

/* libgcc defines several routines in one object file. If a program took one of them from there,
 * the others would replace ours, so we define every name that such a file does. */
#define ALSO_NAMED(name, routine) \
    extern __typeof__(routine) name __attribute__((weak, alias(STRING(routine))))
