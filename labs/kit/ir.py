"""Reads IR text (docs/ir.md) into lines that a pass can look at and replace, and writes it back."""

import re
from dataclasses import dataclass

DEFINITION = re.compile(r"\s*(v\d+): (\w+) = (\w+)\S* ?([^;]*)")
LABEL = re.compile(r"(b\d+)\((.*?)\)")


@dataclass
class Instruction:
    """`v3: i32 = iadd v2, i32 1` has the operands `v2` and `i32 1`."""

    name: str
    type: str
    op: str
    operands: list[str]


@dataclass
class Parameter:
    """A block's parameter, with the argument that each edge into the block gives it."""

    name: str
    block: str
    position: int
    arguments: list[str]


class Function:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.name = re.findall(r"@([\w.$]+)", lines[0])[0]

    def instructions(self) -> list[Instruction]:
        """Those that have a result. Each comes after the ones that it uses."""
        found = filter(None, map(DEFINITION.match, self.lines))
        return [Instruction(it[1], it[2], it[3], it[4].strip().split(", ")) for it in found]

    def parameters(self) -> list[Parameter]:
        """Of every block but the first, whose arguments come from the caller."""
        found = []
        for label in filter(None, map(LABEL.match, self.lines)):
            pattern = rf" {label[1]}\((.*?)\)"
            edges = [it.split(", ") for line in self.lines for it in re.findall(pattern, line)]
            for position, name in enumerate(re.findall(r"v\d+", label[2]) if edges else []):
                found.append(Parameter(name, label[1], position, [it[position] for it in edges]))
        return found

    def replace(self, old: Instruction | Parameter, new: str) -> None:
        """Deletes the definition of `old`, and writes `new` wherever it was used."""
        if isinstance(old, Parameter):

            def without(match: re.Match[str]) -> str:
                items = match[1].split(", ")
                del items[old.position]
                return f"{old.block}({', '.join(items)})" if items else old.block

            self.lines = [re.sub(rf"\b{old.block}\((.*?)\)", without, it) for it in self.lines]
        kept = (line for line in self.lines if not line.lstrip().startswith(f"{old.name}:"))
        self.lines = [re.sub(rf"\b{old.name}\b", new, line) for line in kept]


class Program:
    def __init__(self, text: str) -> None:
        self.header, *bodies = re.split(r"^(?=function )", text, flags=re.MULTILINE)
        self.functions = [Function(body.splitlines()) for body in bodies]

    def __str__(self) -> str:
        return self.header + "".join(line + "\n" for it in self.functions for line in it.lines)


def constant(operand: str) -> int | None:
    """The number in an operand such as `i32 -5`, which is signed; None for any other operand."""
    found = re.fullmatch(r"i\d+ (-?\d+)", operand)
    return int(found[1]) if found else None


def operand(type: str, number: int) -> str:
    """The constant with the low bits of `number`."""
    width = int(type[1:])
    bits = number % (1 << width)
    return f"{type} {bits - (1 << width) if width > 1 and bits >> (width - 1) else bits}"
