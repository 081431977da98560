// Rescanning, stringifying and pasting.
// RUN: minicc -E -P %s | FileCheck %s -match-full-lines
#define STR(...) #__VA_ARGS__
#define SHOW(...) STR(__VA_ARGS__)
#define CAT(a, b) a ## b
#define ID(x) x
#define NOTHING

// CHECK: "loop + 1" "ping pong" "ID" "ID(2)"
#define loop loop + 1
#define ping ID(ping) pong
SHOW(loop) SHOW(ID(ping)) SHOW(ID) SHOW(ID(ID)(2))

// CHECK: "3" "a b"
#define LATE() ID
SHOW(LATE()(3)) SHOW(a NOTHING
    b)

// CHECK: "\"a\\n\" '\"' + b"
STR(  "a\n"   '"' /* gone */ + b  )

// CHECK: "x" "y" "" "NOTHING1" "<<=" "1e+5"
SHOW(CAT(x,)) SHOW(CAT(,y)) SHOW(CAT(,)) SHOW(CAT(NOTHING, 1)) SHOW(CAT(<<, =)) SHOW(CAT(1, e+5))

// CHECK: "f(a)" "f(a, b, c)" "g(a)" "g(a , b)"
#define GNU(first, rest...) f(first, ## rest)
#define OPT(first, ...) g(first __VA_OPT__(,) __VA_ARGS__)
SHOW(GNU(a)) SHOW(GNU(a, b, c)) SHOW(ID(g(a))) SHOW(OPT(a, b))

// CHECK: g(a )
OPT(a, NOTHING)

// CHECK: - - x + +y
#define MINUS -
-MINUS ID(x) ID(+)+y

// CHECK: 0 1 [[@LINE+1]]
__COUNTER__ __COUNTER__ __LINE__

// CHECK: "outer"
#define SAVED outer
#pragma push_macro("SAVED")
#undef SAVED
#pragma pop_macro("SAVED")
SHOW(SAVED)

// CHECK: 70 "other.c"
#line 70 "other.c"
__LINE__ __FILE__
