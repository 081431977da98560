// RUN: run-arm %s
// Argument passing: 8-byte values start at an even register or an aligned stack slot, a
// skipped register stays empty, a struct may straddle r3 and the stack, and a half occupies
// the low 16 bits of a word.
#include <stdarg.h>
#include "check.h"
#include <string.h>

// On ARM each signature also meets a twin that takes plain words, in both directions, with
// junk in every unspecified bit. The procedure call standard defines these calls; C does not.
static void (*volatile target)(void);
#define CALL_AS(f, ...) (target = (void (*)(void))f, (void (*)(__VA_ARGS__))target)

struct three { int32_t m0; float m1; int32_t m2; };
struct mixed { int32_t m0; double m1; };

NOINLINE static void even_pair(int32_t a0, double a1, int32_t a2) {
  CHECK((uint32_t)(a0), 0xbf5a0042);
  CHECK(bits_d(a1), 0x4025c3171b6ba41a);
  CHECK((uint32_t)(a2), 0xe39c0fe3);
}
#ifdef __arm__
NOINLINE static void even_pair_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4) {
  CHECK(w0, 0xbf5a0042);
  CHECK(w2, 0x1b6ba41a);
  CHECK(w3, 0x4025c317);
  CHECK(w4, 0xe39c0fe3);
}
#endif

NOINLINE static void no_backfill(int32_t a0, int32_t a1, int32_t a2, double a3, float a4, int64_t a5) {
  CHECK((uint32_t)(a0), 0xec45f7c0);
  CHECK((uint32_t)(a1), 0xe253ce1f);
  CHECK((uint32_t)(a2), 0xa3604a28);
  CHECK(bits_d(a3), 0x406978643517b9cf);
  CHECK(bits_f(a4), 0x3f711545);
  CHECK((uint64_t)(a5), 0xe3728599cd4c6380);
}
#ifdef __arm__
NOINLINE static void no_backfill_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4, uint32_t w5, uint32_t w6, uint32_t w7, uint32_t w8, uint32_t w9) {
  CHECK(w0, 0xec45f7c0);
  CHECK(w1, 0xe253ce1f);
  CHECK(w2, 0xa3604a28);
  CHECK(w4, 0x3517b9cf);
  CHECK(w5, 0x40697864);
  CHECK(w6, 0x3f711545);
  CHECK(w8, 0xcd4c6380);
  CHECK(w9, 0xe3728599);
}
#endif

NOINLINE static void halves(_Float16 a0, _Float16 a1, float a2, _Float16 a3, _Float16 a4, _Float16 a5) {
  CHECK(bits_h(a0), 0xe309);
  CHECK(bits_h(a1), 0xbe38);
  CHECK(bits_f(a2), 0xc3c439d7);
  CHECK(bits_h(a3), 0xb290);
  CHECK(bits_h(a4), 0x44ce);
  CHECK(bits_h(a5), 0x36a5);
}
#ifdef __arm__
NOINLINE static void halves_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4, uint32_t w5) {
  CHECK(w0 & 0xffff, 0xe309);
  CHECK(w1 & 0xffff, 0xbe38);
  CHECK(w2, 0xc3c439d7);
  CHECK(w3 & 0xffff, 0xb290);
  CHECK(w4 & 0xffff, 0x44ce);
  CHECK(w5 & 0xffff, 0x36a5);
}
#endif

NOINLINE static void split(int32_t a0, int32_t a1, struct three a2, int32_t a3) {
  CHECK((uint32_t)(a0), 0xa6bddacb);
  CHECK((uint32_t)(a1), 0xc4ae2d13);
  CHECK((uint32_t)(a2.m0), 0x89cf96ba);
  CHECK(bits_f(a2.m1), 0xbf7af4cc);
  CHECK((uint32_t)(a2.m2), 0x8c43f314);
  CHECK((uint32_t)(a3), 0x9325b9c7);
}
#ifdef __arm__
NOINLINE static void split_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4, uint32_t w5) {
  CHECK(w0, 0xa6bddacb);
  CHECK(w1, 0xc4ae2d13);
  CHECK(w2, 0x89cf96ba);
  CHECK(w3, 0xbf7af4cc);
  CHECK(w4, 0x8c43f314);
  CHECK(w5, 0x9325b9c7);
}
#endif

NOINLINE static void split_aligned(int32_t a0, struct mixed a1, _Float16 a2) {
  CHECK((uint32_t)(a0), 0xaccfeec9);
  CHECK((uint32_t)(a1.m0), 0x9a7afa0b);
  CHECK(bits_d(a1.m1), 0x402b1191de40a663);
  CHECK(bits_h(a2), 0xd5eb);
}
#ifdef __arm__
NOINLINE static void split_aligned_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4, uint32_t w5, uint32_t w6) {
  CHECK(w0, 0xaccfeec9);
  CHECK(w2, 0x9a7afa0b);
  CHECK(w4, 0xde40a663);
  CHECK(w5, 0x402b1191);
  CHECK(w6 & 0xffff, 0xd5eb);
}
#endif

NOINLINE static void variadic(int32_t a0, ...) {
  va_list ap;
  va_start(ap, a0);
  double a1 = va_arg(ap, double);
  int a2 = va_arg(ap, int);
  int64_t a3 = va_arg(ap, int64_t);
  va_end(ap);
  CHECK((uint32_t)(a0), 0x8097744b);
  CHECK(bits_d(a1), 0xc0678863a0000000);
  CHECK((uint32_t)(a2), 0x923cfcb4);
  CHECK((uint64_t)(a3), 0xd8b0e6a8b13411c7);
}
#ifdef __arm__
NOINLINE static void variadic_words(uint32_t w0, uint32_t w1, uint32_t w2, uint32_t w3, uint32_t w4, uint32_t w5, uint32_t w6, uint32_t w7) {
  CHECK(w0, 0x8097744b);
  CHECK(w2, 0xa0000000);
  CHECK(w3, 0xc0678863);
  CHECK(w4, 0x923cfcb4);
  CHECK(w6, 0xb13411c7);
  CHECK(w7, 0xd8b0e6a8);
}
#endif

int main(void) {
  even_pair(-1084620734, 0x1.5c3171b6ba41ap+3, -476311581);
#ifdef __arm__
  CALL_AS(even_pair_words, int32_t, double, int32_t)(-1084620734, 0x1.5c3171b6ba41ap+3, -476311581);
  CALL_AS(even_pair, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0xbf5a0042, 0xa5a5a5a5, 0x1b6ba41a, 0x4025c317, 0xe39c0fe3);
#endif
  no_backfill(-330958912, -497824225, -1553970648, 0x1.978643517b9cfp+7, 0x1.e22a8ap-1f, -2057435184134069376ll);
#ifdef __arm__
  CALL_AS(no_backfill_words, int32_t, int32_t, int32_t, double, float, int64_t)(-330958912, -497824225, -1553970648, 0x1.978643517b9cfp+7, 0x1.e22a8ap-1f, -2057435184134069376ll);
  CALL_AS(no_backfill, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0xec45f7c0, 0xe253ce1f, 0xa3604a28, 0xa5a5a5a5, 0x3517b9cf, 0x40697864, 0x3f711545, 0xa5a5a5a5, 0xcd4c6380, 0xe3728599);
#endif
  halves(-0x1.c24p+9f16, -0x1.8ep+0f16, -0x1.8873aep+8f, -0x1.a4p-3f16, 0x1.338p+2f16, 0x1.a94p-2f16);
#ifdef __arm__
  CALL_AS(halves_words, _Float16, _Float16, float, _Float16, _Float16, _Float16)(-0x1.c24p+9f16, -0x1.8ep+0f16, -0x1.8873aep+8f, -0x1.a4p-3f16, 0x1.338p+2f16, 0x1.a94p-2f16);
  CALL_AS(halves, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0xa5a5e309, 0xa5a5be38, 0xc3c439d7, 0xa5a5b290, 0xa5a544ce, 0xa5a536a5);
#endif
  split(-1497507125, -995218157, (struct three){-1982884166, -0x1.f5e998p-1f, -1941703916}, -1826244153);
#ifdef __arm__
  CALL_AS(split_words, int32_t, int32_t, struct three, int32_t)(-1497507125, -995218157, (struct three){-1982884166, -0x1.f5e998p-1f, -1941703916}, -1826244153);
  CALL_AS(split, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0xa6bddacb, 0xc4ae2d13, 0x89cf96ba, 0xbf7af4cc, 0x8c43f314, 0x9325b9c7);
#endif
  split_aligned(-1395659063, (struct mixed){-1703216629, 0x1.b1191de40a663p+3}, -0x1.7acp+6f16);
#ifdef __arm__
  CALL_AS(split_aligned_words, int32_t, struct mixed, _Float16)(-1395659063, (struct mixed){-1703216629, 0x1.b1191de40a663p+3}, -0x1.7acp+6f16);
  CALL_AS(split_aligned, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0xaccfeec9, 0xa5a5a5a5, 0x9a7afa0b, 0xa5a5a5a5, 0xde40a663, 0x402b1191, 0xa5a5d5eb);
#endif
  variadic(-2137557941, -0x1.78863ap+7f, -1841496908, -2832510553414168121ll);
#ifdef __arm__
  CALL_AS(variadic_words, int32_t, ...)(-2137557941, -0x1.78863ap+7f, -1841496908, -2832510553414168121ll);
  CALL_AS(variadic, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)(0x8097744b, 0xa5a5a5a5, 0xa0000000, 0xc0678863, 0x923cfcb4, 0xa5a5a5a5, 0xb13411c7, 0xd8b0e6a8);
#endif
  char text[64];
  volatile float f = 0.375f;
  snprintf(text, sizeof text, "%.3f %d %lld %.1f", f, 7, 1ll << 40, -2.5);
  CHECK(strcmp(text, "0.375 7 1099511627776 -2.5") == 0, 1);
  return failures != 0;
}
