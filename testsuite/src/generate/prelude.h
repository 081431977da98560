/* Types and helpers for generated programs. With these, no operation is undefined, and no result
 * depends on which NaN an operation gave. */
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef _Float16 f16;
typedef __bf16 bf16;
typedef float f32;
typedef double f64;

#define DIVISOR(T, x) ({ T d = (x); d == 0 || d == (T)-1 ? (T)7 : d; })
#define NUMBER(T, x) ({ T n = (x); n != n ? (T)1.5 : n; })
#define TRUNCATE(T, F, x, low, high) ({ F t = (x); t > low && t < high ? (T)t : (T)3; })
#define BITS(U, F, x) ((union { F number; U bits; }){ .number = NUMBER(F, x) }.bits)
#define FROM_BITS(F, U, x) ((union { U bits; F number; }){ .bits = (x) }.number)
