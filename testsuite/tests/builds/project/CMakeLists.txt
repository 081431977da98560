cmake_minimum_required(VERSION 3.16)
project(scale C ASM)
set(CMAKE_C_STANDARD 11)

include(CheckCCompilerFlag)
include(CheckSymbolExists)
check_c_compiler_flag(-fsanitize=address HAS_SANITIZER)
check_symbol_exists(printf stdio.h HAS_PRINTF)
message(STATUS "sanitizer '${HAS_SANITIZER}', printf '${HAS_PRINTF}', pointers ${CMAKE_SIZEOF_VOID_P}")

add_library(scale SHARED scale.c)
add_library(twice STATIC twice.S)
add_executable(main main.c)
target_link_libraries(main scale twice)
