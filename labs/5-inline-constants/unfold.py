"""Sets up lab 5: undoes minicc's own choices, by moving each float constant to a register."""

import re
import struct
import sys

from kit import machine


def bits_of(operand: str, width: int) -> int | None:
    if operand.startswith('"'):
        packed = struct.pack("<f" if width == 32 else "<e", float(operand.strip('"')))
        return int.from_bytes(packed, "little")
    return None if "%" in operand else int(operand, 0) % (1 << width)


def unfold(function: machine.Function, operand: str, width: int) -> str:
    known = function.constants.get(operand)
    bits = bits_of(known.sources[0] if known else operand, width)
    if bits is None:
        return operand
    value = f"%{1 + max(map(int, re.findall(r'%([0-9]+)', str(function))))}"
    function.constants[value] = machine.Instruction(f"{value}:v = v_mov_b32 {bits:#x}")
    return value


program = machine.Program(sys.stdin.read())
for function in program.functions:
    for instruction in function.instructions():
        if found := re.fullmatch(r"v_(?:add|mul)_f(16|32)", instruction.opcode):
            instruction.set_sources(
                [unfold(function, it, int(found[1])) for it in instruction.sources]
            )
print(program, end="")
