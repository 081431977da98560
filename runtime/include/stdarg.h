/* Variable arguments (C17 7.16). A C library may ask for the type alone, under gcc's name. */
#define __GNUC_VA_LIST
typedef __builtin_va_list __gnuc_va_list;

#ifdef __need___va_list
#undef __need___va_list
#elif !defined _STDARG_H
#define _STDARG_H
typedef __builtin_va_list va_list;
#define va_start(...) __builtin_va_start(__VA_ARGS__)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define __va_copy(to, from) __builtin_va_copy(to, from)
#endif
