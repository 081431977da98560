"""Lab 8, solved. When no copy is safe, all that remain form cycles."""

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
        safe = [to for to in waiting if to not in waiting.values()]
        moves += [(to, waiting.pop(to)) for to in safe]
        if not safe:
            to, source = next(iter(waiting.items()))
            moves.append((SCRATCH, source))
            waiting[to] = SCRATCH
    return moves


if __name__ == "__main__":
    program = machine.Program(sys.stdin.read())
    for function in program.functions:
        allocation.apply(function, allocation.first_come_homes(function), sequence)
    print(program, end="")
