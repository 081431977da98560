// Escapes, joining, and the wide and UTF encodings.
// RUN: run-arm %s
#include "inputs/check.h"

HAS_TYPE(unsigned short *, u"");
HAS_TYPE(unsigned *, L"");

int main(void) {
    IS(4, sizeof "\x41" "B\103");
    IS('8', "\18"[1]);
    IS(27, '\e');
    IS(3, sizeof u8"é");
    IS(0xa9, "\u00e9"[1]);
    IS(6, sizeof u"🙂");
    IS(0xde42, u"🙂"[1]);
    IS(0x1f642, U'🙂');
    IS(0xe9, ("a" L"é")[1]);
    IS(5, sizeof __func__);
    int café = 3;
    IS(3, caf\u00e9);
    return failures;
}
