"""Programs that can be made as large as one likes, each in one direction.

Each is free of undefined behaviour, and prints a checksum.
"""

from collections.abc import Callable, Iterator
from random import Random

PROLOGUE = "int printf(const char *, ...);\nvolatile unsigned input = 12345;\nunsigned mem[64];"
EPILOGUE = """int main(void) {
  for (unsigned i = 0; i < 64; i++) mem[i] = input * (i + 1) * 2654435761u;
  unsigned sum = work(input);
  for (unsigned i = 0; i < 64; i++) sum = sum * 31 + mem[i];
  printf("%08x\\n", sum);
  return 0;
}
"""
WORK = "unsigned work(unsigned x) {"
LOCALS = "unsigned " + ", ".join(f"v{i} = mem[{i}] + x" for i in range(8)) + ";"
RETURN = "return x + " + " + ".join(f"v{i}" for i in range(8)) + "; }"

Lines = Iterator[str]


def step(rng: Random, variables: int = 8) -> str:
    """One statement that mixes the variables v0, v1, ... and memory."""
    a, b, c = (f"v{i}" for i in rng.sample(range(variables), 3))
    cell = f"mem[{rng.randrange(64)}]"
    return rng.choice(
        [
            f"{a} += {b} ^ {rng.getrandbits(32)}u;",
            f"{a} ^= {b} + ({c} >> {rng.randrange(1, 32)});",
            f"{a} -= {b} * {c};",
            f"{a} += {cell};",
            f"{cell} ^= {b};",
        ]
    )


def functions(n: int, rng: Random) -> Lines:
    for i in range(n):
        yield f"unsigned f{i}(unsigned v0, unsigned v1, unsigned v2) {{"
        yield f"{step(rng, 3)} if (v0 < v1) {step(rng, 3)} return v0 + v1 + v2; }}"
    yield "unsigned (*table[])(unsigned, unsigned, unsigned) = {"
    yield from (f"f{i}," for i in range(n))
    yield f"}};\n{WORK} for (int i = 0; i < {n}; i++) x = table[i](x, i, 7); return x; }}"


def straight(n: int, rng: Random) -> Lines:
    yield WORK + LOCALS
    yield from (step(rng) for _ in range(n))
    yield RETURN


def blocks(n: int, rng: Random) -> Lines:
    yield WORK + LOCALS
    for _ in range(n):
        yield f"if (v{rng.randrange(8)} >> {rng.randrange(32)} & 1) {step(rng)} else {step(rng)}"
    yield RETURN


def switch(n: int, rng: Random) -> Lines:
    yield f"{WORK} {LOCALS} for (unsigned i = 0; i < {2 * n}; i++) switch (i) {{"
    yield from (f"case {i}: {step(rng)} {step(rng)} break;" for i in rng.sample(range(2 * n), n))
    yield "}" + RETURN


def gotos(n: int, rng: Random) -> Lines:
    yield f"{WORK} {LOCALS} int fuel = {20 * n}; switch (x % {n}) {{"
    yield from (f"case {i}: goto s{i};" for i in range(n))
    yield "}"
    for i in range(n):
        yield f"s{i}: {step(rng)} if (--fuel < 0) goto done;"
        yield f"if (v{rng.randrange(8)} & 16) goto s{rng.randrange(n)}; goto s{rng.randrange(n)};"
    yield "done: " + RETURN


def loops(n: int, rng: Random) -> Lines:
    yield "unsigned trips[] = {" + ", ".join("2" if i < 8 else "1" for i in range(n)) + "};"
    yield WORK + LOCALS
    for i in range(n):
        yield f"for (unsigned i{i} = 0; i{i} < trips[{i}]; i{i}++) {{ x += i{i}; {step(rng)}"
    yield from (step(rng) + " }" for _ in range(n))
    yield RETURN


def live(n: int, rng: Random) -> Lines:
    yield WORK
    yield from (f"unsigned v{i} = input + {i};" for i in range(n))
    yield "for (unsigned i = 0; i < x % 64; i++) {"
    yield from (f"v{i} += v{rng.randrange(n)} ^ i;" for i in range(n))
    yield "}"
    yield from (f"x = x * 31 + v{i};" for i in range(n))
    yield "return x; }"


def else_if(n: int, rng: Random) -> Lines:
    yield f"{WORK} {LOCALS} for (int i = 0; i < 64; i++)"
    for i in range(1, n + 1):
        yield f"if (mem[i] < {i * (2**32 // (n + 1))}u) {step(rng)} else"
    yield "x++;" + RETURN


def sum_chain(n: int, rng: Random) -> Lines:
    yield f"unsigned a[{n}];\n{WORK} for (int i = 0; i < {n}; i++) a[i] = input * i; return x"
    yield from (f"{rng.choice('++-')} a[{i}]" for i in range(n))
    yield "; }"


def half_chain(n: int, rng: Random) -> Lines:
    # Small integers are exact in _Float16, so excess precision cannot change the result.
    yield f"_Float16 h[{n + 1}];\n{WORK}"
    yield f"for (int i = 0; i <= {n}; i++) h[i] = (int)(mem[i % 64] % 3) - 1;"
    yield f"_Float16 sum = h[{n}]"
    yield from (f"{rng.choice('+-')} h[{i}] * h[{rng.randrange(n)}]" for i in range(n))
    yield "; return x + (int)sum; }"


def initializer(n: int, rng: Random) -> Lines:
    yield "const unsigned char data[] = {"
    yield from (f"{rng.randrange(256)}," for _ in range(n))
    yield f"}};\n{WORK} for (int i = 0; i < {n}; i++) x = x * 31 + data[i]; return x; }}"


def many_globals(n: int, rng: Random) -> Lines:
    for i in range(n):
        yield f"unsigned g{i} = {rng.getrandbits(32)}u, *p{i} = &g{rng.randrange(i + 1)};"
    yield WORK
    yield from (f"x += *p{rng.randrange(n)};" for _ in range(100))
    yield "return x; }"


def fields(n: int, rng: Random) -> Lines:
    yield "struct wide {"
    yield from (f"unsigned {rng.choice(['char', 'short', 'int'])} f{i};" for i in range(n))
    yield "} wide = {"
    yield from (f".f{i} = {rng.randrange(256)}," for i in rng.sample(range(n), n))
    yield "};\n" + WORK
    yield from (f"x += wide.f{rng.randrange(n)};" for _ in range(100))
    yield "return x; }"


def macros(n: int, rng: Random) -> Lines:
    yield "#define CAT(a, b) a##b\n#define APPLY(f, ...) f(__VA_ARGS__)"
    yield "#define M0(a, b) ((a) ^ (b))"
    for i in range(1, 5):
        yield f"#define M{i}(a, b) (M{i - 1}(a, {i}) + CAT(M, {i - 1})(b, a))"
    yield from (f"#define K{i} {rng.randrange(1000)}" for i in range(n))
    yield "unsigned values[] = {"
    yield from (f"APPLY(M4, CAT(K, {i}), K{rng.randrange(n)})," for i in range(n))
    yield f"}};\n{WORK} for (int i = 0; i < {n}; i++) x = x * 31 + values[i]; return x; }}"


def inlining(n: int, rng: Random) -> Lines:
    signature = "static inline unsigned f{}(unsigned v0, unsigned v1, unsigned v2) {{"
    yield signature.format(0) + " return v0 + v1 + v2; }"
    for i in range(1, n + 1):
        yield f"{signature.format(i)} {step(rng, 3)} return f{i - 1}(v1, v2, v0) ^ v1; }}"
    yield f"{WORK} return f{n}(x, mem[1], mem[2]); }}"


def many_loops(n: int, rng: Random) -> Lines:
    yield WORK + LOCALS
    for _ in range(n):
        bound = rng.choice(["3", "x % 7", "40"])
        yield f"for (unsigned i = 0; i < {bound}; i++) {{ mem[i] += v0; {step(rng)} }}"
    yield RETURN


def callees(n: int, rng: Random) -> Lines:
    for i in range(n):
        yield f"static unsigned f{i}(unsigned v0, unsigned v1, unsigned v2) {{"
        yield f"if (v0 < v1) return v2; {step(rng, 3)} return v0 + v1 + v2; }}"
    yield WORK + LOCALS
    yield from (f"v{i % 8} += f{rng.randrange(n)}(x, v1, v2);" for i in range(2 * n))
    yield RETURN


def arrays(n: int, rng: Random) -> Lines:
    yield "__attribute__((noinline)) void bump(unsigned *p) { p[1] += p[0]; }\n" + WORK
    for i in range(n):
        yield f"unsigned a{i}[2] = {{x, {i}}}; {rng.choice([f'bump(a{i});', ''])}"
        yield f"x += a{rng.randrange(i + 1)}[1];"
    yield "return x; }"


def conditions(n: int, rng: Random) -> Lines:
    yield f"{WORK} return x > 3"
    yield from (f"{rng.choice(['&&', '||'])} mem[{i % 64}] > x * {i}" for i in range(n))
    yield "; }"


def exits(n: int, rng: Random) -> Lines:
    yield f"{WORK} {LOCALS} for (int i = 0; i < 9; i++) {{"
    for i in range(n):
        yield f"{step(rng)} if (v{i % 8} == {i}) {rng.choice(['break', 'continue', 'return v1'])};"
    yield "}" + RETURN


def scopes(n: int, rng: Random) -> Lines:
    yield WORK + LOCALS
    for i in range(n):
        yield f"unsigned long long w{i} = v1 * 77ull; if (x & {i}) {{ w{i} += v2; {step(rng)} }}"
        yield f"x += w{i} >> 9;"
    yield RETURN


def long_lived(n: int, rng: Random) -> Lines:
    yield WORK
    yield from (f"unsigned v{i} = input + {i};" for i in range(n))
    yield from (f"if (x & {i}) mem[{i % 64}] += x; x += v{rng.randrange(n)};" for i in range(n))
    yield "return x; }"


def arguments(n: int, rng: Random) -> Lines:
    names = [f"v{i}" for i in range(n)]
    yield f"__attribute__((noinline)) unsigned f({', '.join('unsigned ' + v for v in names)}) {{"
    yield f"return {' + '.join(rng.sample(names, n))}; }}"
    yield f"{WORK} return f({', '.join(f'x * {i}' for i in range(n))}); }}"


def declarations(n: int, rng: Random) -> Lines:
    yield f"enum {{ {', '.join(f'E{i}' for i in range(n))} }};"
    for i in range(n):
        yield f"typedef struct s{i} {{ struct s{rng.randrange(i + 1)} *next; int key; }} t{i};"
        yield f'int use{i}(t{i} *); const char *name{i} = "name {i}";'
    yield f"{WORK} return x + E{n - 1} + name{n - 1}[5]; }}"


# Each shape's generator and its usual size N.
SHAPES: dict[str, tuple[Callable[[int, Random], Lines], int]] = {
    "functions": (functions, 200),
    "straight": (straight, 1000),
    "blocks": (blocks, 300),
    "switch": (switch, 300),
    "gotos": (gotos, 200),
    "loops": (loops, 12),
    "live": (live, 200),
    "else-if": (else_if, 300),
    "sum-chain": (sum_chain, 1000),
    "half-chain": (half_chain, 200),
    "initializer": (initializer, 100_000),
    "globals": (many_globals, 5000),
    "fields": (fields, 2000),
    "macros": (macros, 500),
    "inlining": (inlining, 200),
    "many-loops": (many_loops, 100),
    "callees": (callees, 200),
    "arrays": (arrays, 300),
    "conditions": (conditions, 300),
    "exits": (exits, 300),
    "scopes": (scopes, 200),
    "long-lived": (long_lived, 200),
    "arguments": (arguments, 300),
    "declarations": (declarations, 1000),
}


def program(shape: str, size: int, seed: int) -> str:
    return "\n".join([PROLOGUE, *SHAPES[shape][0](size, Random(seed)), EPILOGUE])
