/* A failed assertion traps, which ends the launch. Like every <assert.h>, it has no include guard. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif
