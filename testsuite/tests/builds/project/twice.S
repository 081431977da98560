#include "scale.h"

    .syntax unified
    .thumb
    .globl twice
    .type twice, %function
twice:
    lsls r0, r0, #1
    bx lr
