// glibc's headers at their most demanding: every extension, inline bodies, and fortified wrappers.
// RUN: run-arm %s -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -Wall -Werror -Wno-cpp -lm | FileCheck %s
#include <assert.h>
#include <ctype.h>
#include <error.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wchar.h>

int main(void) {
    char text[PATH_MAX];
    assert(!isnan(HUGE_VAL));
    snprintf(text, sizeof text, "%c%" PRId64, toupper('a'), INT64_MAX);
    // CHECK: A9223372036854775807! 2
    printf("%s %zu\n", strcat(text, "!"), wcslen(L"é!"));
}
