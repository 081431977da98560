# Only make's built-in rules compile and link.
-include flags.mk
CPPFLAGS = -MMD -MP

main: main.o scale.o twice.o

-include *.d
