"""Reads machine IR text (docs/machine-ir.md) into blocks of instructions, and writes it back."""

import re
from dataclasses import dataclass, field

MENTION = re.compile(r"(def \[?)?(%\d+)(?::([a-z]\d*))?")
EDGE = re.compile(r"(b\d+)(?:\((.*?)\))?")


@dataclass
class Mention:
    """One operand that names a virtual register, such as `%5`."""

    value: str
    is_result: bool
    register: str | None
    """Such as `r0`, if the instruction needs the value in that very register."""


@dataclass
class Instruction:
    text: str

    @property
    def opcode(self) -> str:
        return re.split(r"\W", self.text.rpartition(" = ")[2])[0]

    @property
    def sources(self) -> list[str]:
        """What follows the opcode."""
        operands = self.text.rpartition(" = ")[2].partition(" ")[2]
        return operands.split(", ") if operands else []

    def set_sources(self, sources: list[str]) -> None:
        self.text = self.text.removesuffix(", ".join(self.sources)) + ", ".join(sources)

    def mentions(self) -> list[Mention]:
        results_end = self.text.find(" = ")
        return [
            Mention(
                it[2],
                it.start() < results_end or bool(it[1]),
                it[3] if it[3] and it[3][1:] else None,
            )
            for it in MENTION.finditer(self.text)
        ]

    def results(self) -> list[str]:
        return [it.value for it in self.mentions() if it.is_result]

    def uses(self) -> list[str]:
        return [it.value for it in self.mentions() if not it.is_result]

    def with_registers(self, registers: list[str]) -> "Instruction":
        """The same, with a real register beside each of its mentions."""
        each = iter(registers)
        return Instruction(MENTION.sub(lambda it: f"{it[1] or ''}{it[2]}:{next(each)}", self.text))


@dataclass
class Block:
    label: str
    instructions: list[Instruction] = field(default_factory=list)
    goto: str = ""
    loop_depth: int = 0

    @property
    def name(self) -> str:
        return re.split(r"\W", self.label)[0]

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"%\d+", self.label)

    @property
    def edges(self) -> list[tuple[str, list[str]]]:
        """Each is the name of a block, and the arguments for its parameters."""
        return [(to, re.findall(r"%\d+", arguments)) for to, arguments in EDGE.findall(self.goto)]


class Function:
    def __init__(self, text: str) -> None:
        self.heading, *lines = text.rstrip().removesuffix("}").splitlines()
        self.name = re.findall(r"@([\w.$]+)", self.heading)[0]
        self.slots: list[str] = []
        self.constants: dict[str, Instruction] = {}
        """A constant is defined nowhere. Its instruction is run wherever it is needed."""
        self.blocks: dict[str, Block] = {}
        """Each after the blocks that dominate it, and with those of a loop together."""
        block = None
        for line in map(str.strip, lines):
            if re.match(r"b\d+\b", line):
                block = Block(line)
                self.blocks[block.name] = block
            elif block and line.startswith("goto "):
                block.goto = line
            elif block:
                block.instructions.append(Instruction(line))
            elif line.startswith("constant "):
                instruction = Instruction(line.removeprefix("constant "))
                self.constants[instruction.results()[0]] = instruction
            else:
                self.slots.append(line)
        self._find_loops()

    def _find_loops(self) -> None:
        blocks = list(self.blocks.values())
        for start, header in enumerate(blocks):
            latches = [at for at, it in enumerate(blocks) if header.name in dict(it.edges)]
            for block in blocks[start : max(latches, default=-1) + 1]:
                block.loop_depth += 1

    def instructions(self) -> list[Instruction]:
        return [it for block in self.blocks.values() for it in block.instructions]

    def values(self) -> list[str]:
        """The virtual registers that are not constants, in the order of their definitions."""
        return [
            value
            for block in self.blocks.values()
            for value in block.parameters
            + [one for it in block.instructions for one in it.results()]
        ]

    def __str__(self) -> str:
        lines = [
            self.heading,
            *self.slots,
            *(f"    constant {it.text}" for it in self.constants.values()),
        ]
        for block in self.blocks.values():
            body = [it.text for it in block.instructions] + [block.goto] * bool(block.goto)
            lines += [block.label, *(f"    {text}" for text in body)]
        return "\n".join(lines) + "\n}\n"


class Program:
    def __init__(self, text: str) -> None:
        machine, version, rest = text.partition("\nversion ")
        self.header, *bodies = re.split(r"^(?=machine function )", machine, flags=re.MULTILINE)
        self.functions = [Function(body) for body in bodies]
        self.ir = version + rest

    def __str__(self) -> str:
        return self.header + "\n".join(map(str, self.functions)) + self.ir
