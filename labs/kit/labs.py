"""Each lab: where an answer goes into the compiler, how the result is run, and its limits.

Everything is compiled at -O0, and limits are counted in the code as the answer leaves it. So no
pass of minicc's own can do an answer's work for it, or change what is needed to pass.
"""

import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kit import ir, machine
from kit.allocation import SCRATCH

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Check:
    name: str
    passed: bool
    detail: str = ""


class Compile(Protocol):
    def __call__(self, *options: str) -> str:
        """The text of the code, as the answer leaves it under these further options."""


class Limits(Protocol):
    def __call__(self, compile: Compile) -> Iterator[Check]: ...


@dataclass
class Lab:
    folder: str
    part: str
    """The option that the answer completes."""
    limits: Limits
    options: tuple[str, ...] = ()
    run: tuple[str, ...] = ("--interpret",)

    @property
    def program(self) -> Path:
        return next((ROOT / self.folder).glob("program.*"))

    @property
    def takes_rules(self) -> bool:
        return self.part.startswith("-rules")

    @property
    def is_kernel(self) -> bool:
        return "-target=gpu" in self.options

    @property
    def stage(self) -> str:
        """What `-stop-after` calls the answer."""
        if self.part.startswith("-replace-pass"):
            return "regalloc"
        earlier = sum(option.startswith("-pipe-after") for option in self.options)
        return "rules" if self.takes_rules else f"pipe.{earlier + 1}" if earlier else "pipe"


def at_most(limit: int, what: str, function: str, found: list[str]) -> Check:
    """`found` is the text of each thing that counts."""
    name = f"{function}: {what}: {f'at most {limit}' if limit else 'none'}"
    return Check(
        name,
        len(found) <= limit,
        "\n".join([f"found {len(found)}:", *(f"  {it.strip()}" for it in found[:8])]),
    )


def lines(text: str, function: str, pattern: str) -> list[str]:
    """The lines of a function in IR text that match. A function that is gone counts as too many."""
    bodies = [it.lines[1:] for it in ir.Program(text).functions if it.name == function]
    matching = [line for body in bodies for line in body if re.search(pattern, line)]
    return matching if bodies else ["(the function is missing)"] * 99


def fold(compile: Compile) -> Iterator[Check]:
    text = compile()
    for function in ("arithmetic", "division", "shifts", "comparisons"):
        yield at_most(0, "instructions left", function, lines(text, function, " = "))
    yield at_most(0, "multiplications", "either_way", lines(text, "either_way", " = imul"))
    yield at_most(0, "multiplications", "round_a_loop", lines(text, "round_a_loop", " = imul"))


def fast_math(compile: Compile) -> Iterator[Check]:
    for function, options in [
        ("plus_zero", ["-fno-signed-zeros"]),
        ("plus_opposite", ["-fno-honor-nans"]),
        ("at_most_itself", ["-fno-honor-nans"]),
        ("times_zero", ["-fno-honor-nans", "-fno-signed-zeros"]),
    ]:
        found = lines(compile("-fno-fast-math", *options), function, " = f")
        yield at_most(0, f"float operations under {' '.join(options)} alone", function, found)


def negation(compile: Compile) -> Iterator[Check]:
    text = compile()
    for operation, limit in [("negate", 1), ("magnitude", 1), ("with_sign", 3)]:
        for function in (f"{operation}_{type}" for type in ("half", "float", "double")):
            floating = lines(text, function, " = (f|call)")
            if floating:
                yield at_most(0, "float operations", function, floating)
            else:
                yield at_most(
                    limit, "integer operations", function, lines(text, function, " = (?!bitcast)")
                )


def promote_half(compile: Compile) -> Iterator[Check]:
    text = compile()
    for function in ("add", "multiply", "divide", "from_int", "fused"):
        yield at_most(0, "operations in f16", function, lines(text, function, ": f16 = (?!ftrunc)"))
    for function in ("add", "multiply", "divide", "from_int"):
        yield at_most(
            0, "operations in f64, which costs more", function, lines(text, function, ": f64")
        )


def inline_constants(compile: Compile) -> Iterator[Check]:
    for function in machine.Program(compile()).functions:
        limit = {"floats": 4, "halves": 2}.get(function.name)
        arithmetic = [it for it in function.instructions() if re.match("v_(add|mul)_f", it.opcode)]
        sources = [source for it in arithmetic for source in it.sources]
        if limit is not None:
            in_registers = [
                function.constants[it].text for it in sources if it in function.constants
            ]
            yield at_most(limit, "constants in registers", function.name, in_registers)
            is_free = re.compile(
                r'.*%.*|-?(1[0-6]|\d)|[1-5]\d|6[0-4]|"(-?(0\.5|[124]\.0)|0\.15915494\d*)"'
            ).fullmatch
            yield at_most(
                0,
                "operands that are not inline",
                function.name,
                [it for it in sources if not is_free(it)],
            )


def fma(compile: Compile) -> Iterator[Check]:
    text = compile()
    for function, limit in [
        ("sum", 1),
        ("difference", 1),
        ("reversed", 1),
        ("dot", 2),
        ("left_is_shared", 3),
        ("right_is_shared", 3),
        ("shared_by_two", 4),
    ]:
        yield at_most(limit, "float instructions", function, lines(text, function, " = f(?!neg)"))


def carry(compile: Compile) -> Iterator[Check]:
    text = compile()
    for function, limit in [
        ("add_if", 2),
        ("subtract_if", 2),
        ("sum_plus_if", 2),
        ("difference_less_if", 2),
        ("high_word", 2),
    ]:
        yield at_most(limit, "instructions", function, lines(text, function, " = "))


def parallel_copy(compile: Compile) -> Iterator[Check]:
    cycles = {"shift": 0, "fan_out": 0, "swap": 1, "rotate": 1, "two_cycles": 2}
    for function in machine.Program(compile()).functions:
        aside = [it.text for it in function.instructions() if it.text.startswith(f"{SCRATCH} =")]
        yield at_most(cycles.get(function.name, 0), f"copies to {SCRATCH}", function.name, aside)


def allocation(compile: Compile) -> Iterator[Check]:
    def traffic(function: machine.Function, depth: int) -> list[str]:
        blocks = [it for it in function.blocks.values() if it.loop_depth >= depth]
        return [
            it.text
            for block in blocks
            for it in block.instructions
            if it.opcode in ("spill", "reload")
        ]

    for function in machine.Program(compile()).functions:
        if function.name == "crowded":
            yield at_most(0, "spills or reloads in its loop", function.name, traffic(function, 1))
            yield at_most(30, "spills and reloads", function.name, traffic(function, 0))
        else:
            yield at_most(0, "spills or reloads", function.name, traffic(function, 0))


UNFOLD = shlex.join([sys.executable, str(ROOT / "5-inline-constants" / "unfold.py")])
GPU, RUN = ("-target=gpu",), ("--run",)

LABS = {
    1: Lab("1-fold", "-pipe-after=dead-code:", fold),
    2: Lab("2-fast-math", "-rules=lower-abi:", fast_math, ("-ffast-math",)),
    3: Lab("3-negation", "-rules=promote-half:", negation),
    4: Lab("4-promote-half", "-rules=promote-half:", promote_half),
    5: Lab(
        "5-inline-constants",
        "-pipe-after=select:",
        inline_constants,
        (*GPU, f"-pipe-after=select:{UNFOLD}"),
        RUN,
    ),
    6: Lab("6-fma", "-rules=combine:", fma, (*GPU, "-ffp-contract=fast"), RUN),
    7: Lab("7-carry", "-rules=combine:", carry, GPU, RUN),
    8: Lab("8-parallel-copy", "-replace-pass=regalloc:", parallel_copy, run=RUN),
    9: Lab("9-allocation", "-replace-pass=regalloc:", allocation, run=RUN),
}
