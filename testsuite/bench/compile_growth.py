#!/usr/bin/env python3
"""Measure how minicc's time and memory grow when a program of one shape gets ten times larger.

Linear growth is 10. The cost of an empty program is subtracted first, and a remainder too small to
measure counts as the noise floor. Exits with 1 if a shape grows too fast, or runs wrongly.
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from common import MINICC, Failure, run
from compile_cost import Command, Cost, measure
from compile_shapes import SHAPES, program

NOISE = Cost(seconds=0.002, mib=8)
MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 20, 15


def compile_cost(minicc: Command, text: str, source: Path) -> Cost:
    source.write_text(text)
    return measure([*minicc, "-S", source], source.parent)


def growth(small: Cost, large: Cost, empty: Cost) -> list[float]:
    columns = zip(small, large, empty, NOISE, strict=True)
    return [
        max(big - base, noise) / max(little - base, noise) for little, big, base, noise in columns
    ]


def agrees_with_gcc(minicc: Command, source: Path) -> bool:
    reference = source.with_suffix("")
    run("gcc", "-w", source, "-o", reference)
    return run(*minicc, "--run", source).stdout == run(reference).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--minicc", metavar="PATH", type=Path, default=MINICC)
    parser.add_argument("--flags", default="-O2", help="as in --flags='-O0 -target gpu'")
    parser.add_argument("--times", type=int, default=1, help="multiply every size")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--check", action="store_true", help="run the larger, against gcc's build")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"unknown shape: {', '.join(unknown)}")
    minicc: Command = [options.minicc.resolve(), *shlex.split(options.flags)]

    print(f"{options.flags:20}N  ms at N  at 10 N  growth  MiB at N  at 10 N  growth")
    shapes, failures = options.shapes or list(SHAPES), 0
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "shape.c")
        empty = compile_cost(minicc, "int main(void) { return 0; }\n", source)
        for shape in shapes:
            size = SHAPES[shape][1] * options.times
            texts = (program(shape, n, options.seed) for n in (size, 10 * size))
            small, large = (compile_cost(minicc, text, source) for text in texts)
            time, memory = growth(small, large, empty)
            is_steep = time > MOST_TIME_GROWTH or memory > MOST_MEMORY_GROWTH
            is_wrong = options.check and not agrees_with_gcc(minicc, source)
            problem = "  wrong checksum" if is_wrong else "  grows too fast" if is_steep else ""
            failures += bool(problem)
            print(
                f"{shape:13}{size:8}{1000 * small.seconds:9.1f}{1000 * large.seconds:9.1f}"
                f"{time:8.1f}{small.mib:10.0f}{large.mib:9.0f}{memory:8.1f}{problem}",
                flush=True,
            )
    print(f"{len(shapes) - failures} of {len(shapes)} shapes pass\n")
    return int(failures > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"compile_growth.py: {error}")
