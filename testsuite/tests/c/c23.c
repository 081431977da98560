// What is taken from C23 works in the default mode too.
// RUN: run-arm %s
// RUN: run-arm %s -std=c23
#include "inputs/check.h"

static_assert(alignof(long long) == 8);
alignas(16) static char aligned;
[[nodiscard, maybe_unused]] static typeof_unqual(const int) unnamed(int, int second) { return second; }

int main(void) {
    bool yes = true;
    int *none = nullptr;
    switch (unnamed(0, 1)) {
    case 1: yes = !false; [[fallthrough]];
    default:
    }
    IS(1, yes && none == nullptr);
    IS(0, (unsigned)&aligned % 16);
#if __STDC_VERSION__ >= 202311L
    static thread_local int mine = 3;
    auto inferred = 1.5;
    IS(mine, inferred * 2);
#endif
    return failures;
}
