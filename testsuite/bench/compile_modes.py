#!/usr/bin/env python3
"""Time each way of using minicc, on a small input and on a large one.

The times include those of the programs that it starts: the assembler, the linker and qemu.
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from common import MINICC, Failure, run
from compile_cost import Command, measure
from compile_time import INCLUDES

SMALL = """#include <stdio.h>
int main(void) {
    unsigned steps = 0;
    for (unsigned n = 27; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    printf("%u\\n", steps);
}
"""

# All of stb_image, decoding a bitmap of 512 by 512 pixels.
LARGE = """#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>
static unsigned char file[54 + 3 * 512 * 512] = {
    'B', 'M', [10] = 54, [14] = 40, [19] = 2, [23] = 2, [26] = 1, [28] = 24};
int main(void) {
    int width, height, channels;
    return !stbi_load_from_memory(file, sizeof file, &width, &height, &channels, 1);
}
"""

# Each is a command line for `sh`, in which `$0` is minicc with its options.
MODES = {
    "-E": "$0 -E $1.c -o out",
    "-S": "$0 -S $1.c -o out",
    "-S -g": "$0 -S -g $1.c -o out",
    "-S, from .ir": "$0 -S $1.ir -o out",
    "-c": "$0 -c $1.c -o out",
    "link, warm cache": "$0 $1.c -lm -o out",
    "link, cold cache": "env XDG_CACHE_HOME=$PWD/cache$$ $0 $1.c -lm -o out",
    "--run": "$0 --run $1.c -lm",
    "--interpret": "$0 --interpret $1.c",
    "--explain": "$0 -S --explain=page.html $1.c -o out",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minicc", metavar="PATH", type=Path, default=MINICC)
    options = parser.parse_args()
    minicc = [str(options.minicc.resolve()), "-O2", "-w", *INCLUDES]
    inputs = {"small": SMALL, "large": LARGE}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, text in inputs.items():
            source = folder / f"{name}.c"
            source.write_text(text)
            run(*minicc, "-emit-ir", source, "-o", source.with_suffix(".ir"))
        run(*minicc, "-print-libgcc-file-name")
        print(f"{'-O2':18}" + "".join(f"{name + ' ms':>10}{'MiB':>5}" for name in inputs))
        for mode, line in MODES.items():
            shell: Command = ["sh", "-c", "exec " + line.replace("$0", shlex.join(minicc)), "sh"]
            costs = (measure([*shell, name], folder) for name in inputs)
            cells = "".join(f"{1000 * cost.seconds:10.1f}{cost.mib:5.0f}" for cost in costs)
            print(f"{mode:18}{cells}", flush=True)
    print()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"compile_modes.py: {error}")
