//! The compiler's own headers, embedded so that a lone binary can compile.

macro_rules! embed {
    (everywhere: $($name:literal),*; gpu: $($gpu:literal),*; vendors: $($vendor:literal),*;) => {
        /// Each header's name, as `#include` spells it, and its text.
        pub const HEADERS: &[(&str, &str)] =
            &[$(($name, include_str!(concat!("../include/", $name)))),*];

        /// The same for a GPU, which has no C library to supply the rest.
        pub const GPU_HEADERS: &[(&str, &str)] = &[
            $(($name, include_str!(concat!("../include/", $name))),)*
            $(($gpu, include_str!(concat!("../include/gpu/", $gpu))),)*
            $(($vendor, include_str!("../include/gpu/minicc/runtime.h")),)*
        ];
    };
}

embed! {
    everywhere: "arm_acle.h", "float.h", "iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdatomic.h",
        "stdbool.h", "stdckdint.h", "stddef.h", "stdint.h", "stdnoreturn.h", "tgmath.h",
        "minicc/kernel.h";
    gpu: "assert.h", "math.h", "stdio.h", "stdlib.h", "string.h", "minicc/bits.h",
        "minicc/halves.h", "minicc/intrinsics.h", "minicc/threads.h", "minicc/vectors.h";
    vendors: "cuda.h", "cuda_bf16.h", "cuda_fp16.h", "cuda_runtime.h", "device_launch_parameters.h",
        "hip/hip_bf16.h", "hip/hip_fp16.h", "hip/hip_runtime.h";
}
