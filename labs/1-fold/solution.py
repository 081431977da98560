"""Lab 1, solved. It takes every integer for an i32, as they are in the lab."""

import sys

from kit import ir


def evaluate(op: str, operands: list[int]) -> int | None:
    """The result of an operation on constants, or None to leave it alone.

    Operands are signed. Only the low bits of the result count, so it may overflow.
    """
    match op, operands:
        case "iadd", [a, b]:
            return a + b
        case "select", [condition, a, b]:
            return a if condition else b
        case "isub", [a, b]:
            return a - b
        case "imul", [a, b]:
            return a * b
        case "sdiv", [a, b] if b != 0:
            return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        case "udiv", [a, b] if b != 0:
            return (a % 2**32) // (b % 2**32)
        case "ashr", [a, b] if 0 <= b < 32:
            return a >> b
        case "lshr", [a, b] if 0 <= b < 32:
            return (a % 2**32) >> b
        case "slt", [a, b]:
            return int(a < b)
        case "ult", [a, b]:
            return int(a % 2**32 < b % 2**32)
    return None


def only_value(parameter: ir.Parameter) -> str | None:
    """The one operand that a block parameter always equals, or None."""
    others = set(parameter.arguments) - {parameter.name}
    return others.pop() if len(others) == 1 else None


def simplify_one(function: ir.Function) -> bool:
    """Replaces one value if it can, and tells whether it did."""
    for instruction in function.instructions():
        numbers = [it for it in map(ir.constant, instruction.operands) if it is not None]
        if len(numbers) == len(instruction.operands):
            result = evaluate(instruction.op, numbers)
            if result is not None:
                function.replace(instruction, ir.operand(instruction.type, result))
                return True
    for parameter in function.parameters():
        if value := only_value(parameter):
            function.replace(parameter, value)
            return True
    return False


program = ir.Program(sys.stdin.read())
for function in program.functions:
    while simplify_one(function):
        pass
print(program, end="")
