"""The clerical half of a register allocator for ARM, which labs 8 and 9 complete.

Each value has one home for its whole life: a register that calls preserve, or a word of spill
memory. This file brings operands to where each instruction needs them, and takes results home.
"""

from collections.abc import Callable

from kit.machine import Function, Instruction

Place = str | int
"""A register such as `r4`, or the number of a spill word."""

Copy = tuple[Place, Place]
"""A destination and a source."""

Sequencer = Callable[[dict[Place, Place]], list[Copy]]

HOMES = [f"r{number}" for number in range(4, 12)]
SCRATCH = "r12"
"""Free for a sequencer to use."""

# Arguments go in the first four. The last also carries a word from memory to memory.
TEMPORARIES = ["r0", "r1", "r2", "r3", "r14"]


def apply(function: Function, homes: dict[str, Place], sequence: Sequencer) -> None:
    """Writes real registers into the function, and adds the copies that this needs."""
    for block in function.blocks.values():
        writer = Writer(function, homes, sequence)
        for instruction in block.instructions:
            writer.instruction(instruction)
        for to, arguments in block.edges:
            parameters = function.blocks[to].parameters
            writer.fetch(
                {homes[it]: value for it, value in zip(parameters, arguments, strict=True)}
            )
        block.instructions = writer.written
    words = 1 + max((home for home in homes.values() if isinstance(home, int)), default=-1)
    function.heading = function.heading.replace(" {", f" spill_words={words} {{")


class Writer:
    def __init__(self, function: Function, homes: dict[str, Place], sequence: Sequencer) -> None:
        self.constants, self.homes, self.sequence = function.constants, homes, sequence
        self.written: list[Instruction] = []

    def instruction(self, instruction: Instruction) -> None:
        mentions = instruction.mentions()
        spare = [it for it in TEMPORARIES if all(it != mention.register for mention in mentions)]
        registers = []
        for mention in mentions:
            home = self.homes.get(mention.value)
            registers.append(mention.register or (home if isinstance(home, str) else spare.pop(0)))
        placed = list(zip(mentions, registers, strict=True))
        self.fetch({register: it.value for it, register in placed if not it.is_result})
        self.written.append(instruction.with_registers(registers))
        self.copy({self.homes[it.value]: register for it, register in placed if it.is_result})

    def fetch(self, wanted: dict[Place, str]) -> None:
        """Constants come last: they read nothing, so nothing can spoil them."""
        self.copy({to: self.homes[it] for to, it in wanted.items() if it not in self.constants})
        for to, value in wanted.items():
            if value in self.constants:
                register = to if isinstance(to, str) else TEMPORARIES[-1]
                self.written.append(self.constants[value].with_registers([register]))
                self.copy({to: register})

    def copy(self, copies: dict[Place, Place]) -> None:
        for to, source in self.sequence({to: it for to, it in copies.items() if to != it}):
            if isinstance(source, str):
                texts = [
                    f"{to} = move {source}" if isinstance(to, str) else f"spill {source}, {to}"
                ]
            elif isinstance(to, str):
                texts = [f"{to} = reload {source}"]
            else:
                texts = [f"{TEMPORARIES[-1]} = reload {source}", f"spill {TEMPORARIES[-1]}, {to}"]
            self.written += map(Instruction, texts)


def first_come_homes(function: Function) -> dict[str, Place]:
    """A home of its own for each value: registers while they last, block parameters first."""
    parameters = {it for block in function.blocks.values() for it in block.parameters}
    values = sorted(function.values(), key=lambda value: value not in parameters)
    places: list[Place] = [*HOMES, *range(len(values))]
    return dict(zip(values, places, strict=False))
