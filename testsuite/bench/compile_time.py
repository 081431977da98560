#!/usr/bin/env python3
"""Compare the CPU time and memory that minicc, clang and gcc take to turn C into ARM assembly.

The inputs are libraries from Debian's libstb-dev and seeded csmith programs, or the files named.
The figure at each level is a geometric mean of minicc against the better peer for each input.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from common import MINICC, Failure, llvm
from compile_chart import Table, chart
from compile_cost import Command, Cost, measure

ARM = ["-march=armv7-a", "-mthumb", "-mfloat-abi=soft"]
PEERS: dict[str, Command] = {
    "clang": [llvm("clang"), "--target=arm-linux-gnueabi", *ARM],
    "gcc": ["arm-linux-gnueabi-gcc", *ARM],
}
INCLUDES = ["-I/usr/include/stb", "-I/usr/include/csmith"]
LIBRARIES = ["stb_image", "stb_truetype", "stb_vorbis", "stb_sprintf", "stb_image_write"]
CSMITH_SEEDS = [1, 2, 3]


def library(name: str, folder: Path) -> Path:
    path = folder / f"{name}.c"
    path.write_text(f"#define {name.upper()}_IMPLEMENTATION\n#include <{name}.h>\n")
    return path


def csmith(seed: int, folder: Path) -> Path:
    path = folder / f"csmith-{seed}.c"
    subprocess.run(["csmith", "--seed", str(seed), "--output", path], cwd=folder, check=True)
    return path


def ratios(row: dict[str, Cost]) -> tuple[float, float]:
    """minicc's speed over the faster peer's, and its memory over the leaner one's."""
    seconds = min(row[peer].seconds for peer in PEERS)
    mib = min(row[peer].mib for peer in PEERS)
    return seconds / row["minicc"].seconds, row["minicc"].mib / mib


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.compilers: dict[str, Command] = {"minicc": [options.minicc.resolve()], **PEERS}
        self.flags = ["-S", "-w", "-o", "output.s", *INCLUDES, *shlex.split(options.flags)]
        self.folder = folder
        saved = options.peers and options.peers.exists() and json.loads(options.peers.read_text())
        self.costs = {key: Cost(*cost) for key, cost in (saved or {}).items()}

    def cost(self, compiler: str, level: str, source: Path) -> Cost:
        key = f"{compiler} {level} {source.name}"
        if compiler not in PEERS or key not in self.costs:
            command = [*self.compilers[compiler], level, *self.flags, source.resolve()]
            self.costs[key] = measure(command, self.folder)
        return self.costs[key]

    def table(self, level: str, sources: list[Path]) -> Table:
        heads = "".join(f"{name + ' ms':>11}{'MiB':>5}" for name in self.compilers)
        print(f"{level:18}{heads}  speed-up")
        rows: Table = {}
        for source in sources:
            row = {name: self.cost(name, level, source) for name in self.compilers}
            cells = "".join(f"{1000 * cost.seconds:11.1f}{cost.mib:5.0f}" for cost in row.values())
            print(f"{source.stem:18}{cells}{ratios(row)[0]:10.1f}", flush=True)
            rows[source.stem] = row
        speed, memory = map(geometric_mean, zip(*map(ratios, rows.values()), strict=True))
        print(f"{level}: {speed:.1f} times as fast, in {memory:.2f} of the memory\n")
        return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="C files, with distinct names")
    parser.add_argument("--minicc", metavar="PATH", type=Path, default=MINICC)
    parser.add_argument("--flags", default="", help="for every compiler, as in --flags=-g")
    parser.add_argument("--chart", metavar="FILE.svg", type=Path, help="draw the times")
    parser.add_argument(
        "--peers",
        metavar="FILE.json",
        type=Path,
        help="keep the peers' figures here, and reuse them",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sources = options.sources or [
            *(library(name, folder) for name in LIBRARIES),
            *(csmith(seed, folder) for seed in CSMITH_SEEDS),
        ]
        bench = Bench(options, folder)
        tables = {level: bench.table(level, sources) for level in ("-O2", "-O0")}
    if options.peers:
        options.peers.write_text(json.dumps(bench.costs))
    if options.chart:
        options.chart.write_text(chart(tables))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"compile_time.py: {error}")
