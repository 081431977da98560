"""Lab 9, solved: colours the interference graph, the most used values first."""

import importlib
import sys

from kit import allocation, machine
from kit.allocation import HOMES, Place


def interference(function: machine.Function) -> dict[str, set[str]]:
    """Two values interfere if one is live where the other is defined."""
    neighbours: dict[str, set[str]] = {value: set() for value in function.values()}
    live_in: dict[str, set[str]] = {name: set() for name in function.blocks}

    def define(values: list[str], live: set[str]) -> set[str]:
        for value in values:
            for other in (live | set(values)) - {value} - set(function.constants):
                neighbours[value].add(other)
                neighbours[other].add(value)
        return live - set(values)

    before = None
    while live_in != before:
        before = dict(live_in)
        for block in reversed(function.blocks.values()):
            live = {it for to, arguments in block.edges for it in [*arguments, *live_in[to]]}
            for instruction in reversed(block.instructions):
                live = define(instruction.results(), live) | set(instruction.uses())
            live_in[block.name] = define(block.parameters, live)
    return neighbours


def choose_homes(function: machine.Function) -> dict[str, Place]:
    """For each of `function.values()`, one of allocation.HOMES or the number of a spill word."""
    neighbours = interference(function)
    weights = dict.fromkeys(neighbours, 0)
    for block in function.blocks.values():
        mentions = [it.value for instruction in block.instructions for it in instruction.mentions()]
        for value in block.parameters + mentions:
            if value in weights:
                weights[value] += 10**block.loop_depth
    homes: dict[str, Place] = {}
    for value in sorted(weights, key=lambda it: -weights[it]):
        taken = {homes.get(other) for other in neighbours[value]}
        places: list[Place] = [*HOMES, *range(len(weights))]
        homes[value] = next(place for place in places if place not in taken)
    return homes


sequence = importlib.import_module("8-parallel-copy.solution").sequence
program = machine.Program(sys.stdin.read())
for function in program.functions:
    allocation.apply(function, choose_homes(function), sequence)
print(program, end="")
