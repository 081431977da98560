// Binary operators group as C17 6.5 says. Each line would have another value under the other grouping.

// RUN: minicc -fsyntax-only -w %s

#define IS(expression, value) _Static_assert((expression) == (value), #expression)

// Each level against the next, with the tighter one on the right and then on the left.
IS(2 + 3 * 4, 14);  IS(3 * 4 + 2, 14);
IS(20 - 8 / 4, 18); IS(20 - 7 % 4, 17);
IS(1 << 1 + 2, 8);  IS(1 + 2 << 2, 12);  IS(32 >> 3 - 1, 8);
IS(5 < 1 << 3, 1);  IS(1 << 3 > 5, 1);   IS(5 <= 16 >> 1, 1); IS(4 >= 1 << 2, 1);
IS(2 == 1 < 2, 0);  IS(1 < 2 == 2, 0);   IS(2 != 3 > 2, 1);
IS(2 & 2 == 2, 0);  IS(2 == 2 & 2, 0);
IS(4 ^ 3 & 1, 5);   IS(1 & 3 ^ 4, 5);
IS(1 | 1 ^ 1, 1);   IS(1 ^ 1 | 1, 1);
IS(0 && 0 | 1, 0);  IS(1 | 0 && 0, 0);
IS(1 || 0 && 0, 1); IS(0 && 0 || 1, 1);

// Equals group from the left.
IS(20 - 5 - 3, 12); IS(20 - 5 + 3, 18); IS(48 / 4 * 2 % 7, 3); IS(256 >> 2 << 1, 128); IS(3 > 2 > 1, 0);

// An operator joins at any depth of the chain, and parentheses hide theirs.
IS(64 | 1 << 1 + 2 * 2 - 1, 80);
IS(64 | 1 << 1 + 2 * 2 ^ 96, 64);
IS((2 + 3) * 4, 20);
IS(2 + (3 + 1) * -(int)4, -14);
