"""Lab 8: turns a parallel copy into moves. Complete `sequence`; allocation.SCRATCH is spare."""

import sys

from kit import allocation, machine
from kit.allocation import Copy, Place


def sequence(copies: dict[Place, Place]) -> list[Copy]:
    """Copies to make one after another, with the effect of making these all at once.

    `copies` gives the source for each destination. No copy is from a place to itself.
    """
    return list(copies.items())


if __name__ == "__main__":
    program = machine.Program(sys.stdin.read())
    for function in program.functions:
        allocation.apply(function, allocation.first_come_homes(function), sequence)
    print(program, end="")
