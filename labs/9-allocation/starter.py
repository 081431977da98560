"""Lab 9: allocates registers. So far every value lives in memory. Complete `choose_homes`."""

import importlib
import sys

from kit import allocation, machine
from kit.allocation import Place


def choose_homes(function: machine.Function) -> dict[str, Place]:
    """For each of `function.values()`, one of allocation.HOMES or the number of a spill word."""
    return {value: word for word, value in enumerate(function.values())}


sequence = importlib.import_module("8-parallel-copy.solution").sequence
program = machine.Program(sys.stdin.read())
for function in program.functions:
    allocation.apply(function, choose_homes(function), sequence)
print(program, end="")
