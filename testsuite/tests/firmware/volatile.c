// A device sees each volatile access: once, in order, and at its own width.
// RUN: for level in 0 1 2 s; do \
// RUN:   minicc -mcpu=cortex-m3 -O$level -S %s -o - | grep -E '^[a-z_]+:|\b(ldr|str|ldm|stm|bl)' | grep -v '\[sp\|\[pc\|\.L\|, =' | \
// RUN:   FileCheck %s || exit; \
// RUN: done

#include <stdint.h>

typedef volatile struct {
    uint32_t a, b;
    uint16_t half_word;
    uint8_t low, high;
    struct { uint32_t enable : 1, : 7, mode : 8, : 16; };
} device;

// CHECK-LABEL: unused:
// CHECK-COUNT-3: ldr r
void unused(device *d) { (void)d->a, d->a, d->a * 0; }

// CHECK-NEXT: repeated:
// CHECK-COUNT-2: str r
// CHECK-COUNT-2: ldr r
uint32_t repeated(device *d) { return d->a = 1, d->a = 1, d->a - d->a; }

// CHECK-NEXT: not_narrowed:
// CHECK-NEXT: ldr r
// CHECK-NEXT: ldr r
// CHECK-NEXT: str r
uint8_t not_narrowed(device *d) {
    uint8_t top = d->a >> 24;
    d->b |= 0;
    return top;
}

// CHECK-NEXT: not_merged:
// CHECK-NEXT: strb r{{.*}}#11]
// CHECK-NEXT: strb r{{.*}}#10]
// CHECK-NEXT: strh r
// CHECK-COUNT-2: str r
// CHECK-COUNT-2: ldr r
uint32_t not_merged(device *d) {
    d->high = 0, d->low = 0, d->half_word = 0, d->a = 0, d->b = 0;
    uint32_t a = d->a;
    return a + d->b;
}

// CHECK-NEXT: not_read_back:
// CHECK-NEXT: str r
uint32_t not_read_back(device *d, uint32_t x) { return d->a = x; }

// CHECK-NEXT: bit_fields:
// CHECK-NEXT: ldr r
// CHECK-NEXT: str r
// CHECK-NEXT: ldr r
uint32_t bit_fields(device *d) { return d->mode = 3, d->mode; }

// CHECK-NEXT: only_if_asked:
// CHECK-NEXT: ldr{{(ne|eq)?}} r
uint32_t only_if_asked(device *d, int asked) { return asked ? d->a : 0; }

// CHECK-NEXT: two_words:
// CHECK-NEXT: str r{{[0-9]+}}, [r{{[0-9]+(, #0)?}}]
// CHECK-NEXT: str r{{.*}}#4]
void two_words(volatile uint64_t *p, uint64_t x) { *p = x; }

struct bytes { uint8_t a, b, c, d; };
struct words { uint32_t all[10]; };

// CHECK-NEXT: whole_bytes:
// CHECK-NOT: {{str(h|d)? r|bl}}
// CHECK-COUNT-4: strb r
void whole_bytes(volatile struct bytes *to, struct bytes *from) { *to = *from; }

// CHECK-NEXT: whole_words:
// CHECK-NOT: bl
// CHECK-COUNT-10: str r
// CHECK-NOT: {{str|bl}}
void whole_words(volatile struct words *to, struct words *from) { *to = *from; }
