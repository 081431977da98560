// RUN: run-arm %s

#include <string.h>

int __aeabi_uread4(void *), __aeabi_uwrite4(int, void *);
long long __aeabi_uread8(void *), __aeabi_uwrite8(long long, void *);

int main(void) {
    _Alignas(8) char bytes[] = "abcdefghijklmnop";
    int word = __aeabi_uread4(bytes + 1);
    long long pair = __aeabi_uread8(bytes + 7);
    return __aeabi_uwrite8(pair, bytes + 1) != 0x6f6e6d6c6b6a6968 || __aeabi_uwrite4(word, bytes + 11) != 0x65646362 ||
           strcmp(bytes, "ahijklmnojkbcdep") != 0;
}
