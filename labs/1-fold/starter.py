"""Lab 1: folds constants in the IR on standard input. Complete the first two functions."""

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
    return None


def only_value(parameter: ir.Parameter) -> str | None:
    """The one operand that a block parameter always equals, or None."""
    return None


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
