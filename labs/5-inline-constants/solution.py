"""Lab 5, solved. It compares bits, and never numbers."""

import re
import struct
import sys

from kit import machine

FLOATS = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494309189532"]


def inline(bits: int, width: int) -> str | None:
    """The inline operand that gives these 16 or 32 bits, such as `7` or `"0.5"`; or None."""
    signed = bits - (bits >> (width - 1) << width)
    if -16 <= signed <= 64:
        return str(signed)
    wanted = bits.to_bytes(width // 8, "little")
    same = (it for it in FLOATS if struct.pack("<f" if width == 32 else "<e", float(it)) == wanted)
    return next((f'"{it}"' for it in same), None)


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
