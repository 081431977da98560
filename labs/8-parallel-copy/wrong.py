"""Lab 8, with a mistake: it knows of swaps, and not of longer cycles."""

import sys

from kit import allocation, machine
from kit.allocation import SCRATCH, Copy, Place


def sequence(copies: dict[Place, Place]) -> list[Copy]:
    """Copies to make one after another, with the effect of making these all at once.

    `copies` gives the source for each destination. No copy is from a place to itself.
    """
    moves: list[Copy] = []
    waiting = dict(copies)
    while waiting:
        to = min(waiting, key=lambda it: it in waiting.values())
        source = waiting.pop(to)
        if waiting.get(source) == to:
            moves += [(SCRATCH, to), (to, source), (source, SCRATCH)]
            del waiting[source]
        else:
            moves.append((to, source))
    return moves


if __name__ == "__main__":
    program = machine.Program(sys.stdin.read())
    for function in program.functions:
        allocation.apply(function, allocation.first_come_homes(function), sequence)
    print(program, end="")
