"""Lab 9, with a mistake: a value that a loop uses does not die at its last mention in the text."""

import importlib
import sys

from kit import allocation, machine
from kit.allocation import HOMES, Place


def choose_homes(function: machine.Function) -> dict[str, Place]:
    """For each of `function.values()`, one of allocation.HOMES or the number of a spill word."""
    steps = []
    for block in function.blocks.values():
        steps.append((block.parameters, list[str]()))
        steps += [(it.results(), it.uses()) for it in block.instructions]
        steps.append(([], [it for _, arguments in block.edges for it in arguments]))
    last = {value: at for at, (results, uses) in enumerate(steps) for value in results + uses}
    homes: dict[str, Place] = {}
    for at, (results, _) in enumerate(steps):
        for value in results:
            taken = {home for it, home in homes.items() if last[it] > at or it in results}
            places: list[Place] = [*HOMES, *range(len(last))]
            homes[value] = next(place for place in places if place not in taken)
    return homes


sequence = importlib.import_module("8-parallel-copy.solution").sequence
program = machine.Program(sys.stdin.read())
for function in program.functions:
    allocation.apply(function, choose_homes(function), sequence)
print(program, end="")
