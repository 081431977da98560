// The interpreter's C library, before and after doubles and long longs are split into words.
// RUN: minicc -O0 --interpret %s -- one two | FileCheck --match-full-lines --strict-whitespace %s
// RUN: for pass in $(minicc -O2 -print-passes | sed '/^select/,$d'); do \
// RUN:   minicc -O2 -stop-after=$pass --interpret %s -- one two | FileCheck %s || exit 1; done
#include <stdarg.h>
#include <stddef.h>

extern struct file *stdout;
int printf(const char *, ...), snprintf(char *, size_t, const char *, ...), puts(const char *);
int vfprintf(struct file *, const char *, va_list), putchar(int), fputs(const char *, struct file *);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *), exit(int);
void *memmove(void *, const void *, size_t), *memchr(const void *, int, size_t);
char *strcpy(char *, const char *), *strcat(char *, const char *), *strncpy(char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
size_t strlen(const char *);

static void say(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
}

int main(int argc, char **argv)
{
    // CHECK:3 two (nil)
    printf("%d %s %p\n", argc, argv[2], argv[3]);
    // CHECK-NEXT:[-5|   42|42   |00042|+7|ffffffff|0X1F|017|-1|255|-9000000000|4]
    printf("[%d|%5d|%-5d|%05d|%+d|%x|%#X|%#o|%hhd|%hhu|%lld|%zu]\n", -5, 42, 42, 42, 7, -1, 31, 15, 255, -1,
           -9000000000, sizeof(long));
    // CHECK-NEXT:[0.100000|2|1.234568e+04|1e-05|100000|0x1.8p+1|-inf|0.10000000000000000555]
    printf("[%f|%.0f|%e|%g|%g|%a|%f|%.20f]\n", 0.1, 2.5, 12345.678, 1e-5, 1e5, 3.0, -__builtin_inf(), 0.1);
    // CHECK-NEXT:[ab|   ab|x  |%|1 2.5 3]
    say("[%.2s|%*s|%*c|%%|%d %g %lld]\n", (char[2]){'a', 'b'}, 5, "ab", -3, 'x', 1, 2.5, 3ll);

    char *text = malloc(4);
    // CHECK-NEXT:5 123
    int needed = snprintf(text, 4, "%d", 12345);
    printf("%d %s\n", needed, text);
    text = strcat(realloc(text, 16), "abcab");
    // CHECK-NEXT:8 bcab b cab ab
    printf("%zu %s %s %s %s\n", strlen(text), strchr(text, 'b'), strrchr(text, 'b'), strstr(text, "ca"),
           (char *)memchr(text + 4, 'a', 100));
    // CHECK-NEXT:1123bcab
    puts(memmove(text + 1, text, 3) - 1);
    // CHECK-NEXT:1 1 1 0
    printf("%d %d %d %d\n", strcmp("a", "ab") < 0, strcmp("\xff", "a") > 0, !strncmp("abc", "abd", 2),
           strncpy(text, "x", 3)[2]);
    free(text);
    // CHECK-NEXT:0 1
    printf("%d %d\n", ((int *)calloc(4, 4))[3], calloc(1 << 30, 16) == NULL);
    // CHECK-NEXT:end
    fputs("end", stdout);
    putchar('\n');
    exit(0);
    return 1;
}
