#!/usr/bin/env python3
"""Compare the instructions that whole programs execute on a Cortex-M3. See docs/benchmarks.md."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arm_compare import GCC, HERE, Toolchain, build_harness, check, execute, minicc, peers
from common import MINICC, Failure, run

STB = Path("/usr/include/stb")
NEWLIB = Path("/usr/include/newlib")


def toolchains(path: str, level: str, work: Path) -> list[Toolchain]:
    """All are linked with minicc's runtime and with newlib, so that only their own code differs."""
    (work / "include").mkdir()
    (work / "include/stb").symlink_to(STB)
    ours = minicc(path, fast_math=False, level=level)
    libraries = [
        Path(run(*GCC, f"-print-file-name=lib{name}.a").stdout.strip())
        for name in ("m", "c", "gcc")
    ]
    flags = ["-I", str(work / "include"), "-idirafter", str(NEWLIB)]
    return [
        Toolchain(it.name.split("+")[0], [*it.command, *flags], [*ours.runtime, *libraries])
        for it in [ours, *peers({"same": []}, fast_math=False, level=level)]
    ]


def report(source: Path, compilers: list[Toolchain], work: Path) -> None:
    with ThreadPoolExecutor() as pool:
        (lines, ours), *others = pool.map(lambda it: execute(it, source, work), compilers)
    for expected, _ in others:
        check(lines, expected, fast_math=False)
    for job, cost in ours.items():
        if job != "end":
            counts = [cost.instructions, *(laps[job].instructions for _, laps in others)]
            columns = "".join(f"{count:11}" for count in counts)
            print(f"{source.stem:14}{job:13}{columns}{counts[0] / min(counts[1:]):7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "programs", nargs="?", type=Path, default=HERE / "programs", help="a directory of NAME.c"
    )
    parser.add_argument("--minicc", metavar="PATH", default=MINICC, help="the compiler under test")
    parser.add_argument("--level", default="2", help="the -O level of every compiler")
    args = parser.parse_args()
    sources = sorted(args.programs.glob("*.c"))
    if not sources:
        parser.error(f"no .c files in {args.programs}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        build_harness(work)
        compilers = toolchains(args.minicc, args.level, work)
        print(" " * 27 + "".join(f"{it.name:>11}" for it in compilers) + "  ratio")
        for source in sources:
            report(source, compilers, work)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"programs: {failure}")
