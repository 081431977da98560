"""Lab 5: puts constants into the instructions that use them. Complete `inline`."""

import re
import sys

from kit import machine

FLOATS = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494309189532"]


def inline(bits: int, width: int) -> str | None:
    """The inline operand that gives these 16 or 32 bits, such as `7` or `"0.5"`; or None."""
    return "0" if bits == 0 else None


program = machine.Program(sys.stdin.read())
for function in program.functions:
    for instruction in function.instructions():
        if found := re.fullmatch(r"v_(?:add|mul)_f(16|32)", instruction.opcode):
            sources = instruction.sources
            for index, source in enumerate(sources):
                if constant := function.constants.get(source):
                    sources[index] = inline(int(constant.sources[0], 0), int(found[1])) or source
            instruction.set_sources(sources)
print(program, end="")
