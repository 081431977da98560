"""Grades an answer: runs the lab's program as compiled with it, and then applies the limits."""

import argparse
import json
import os
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from kit.labs import LABS, ROOT, Check, Lab

SECONDS = 120


class Failure(Exception):
    """What the compiler or the program said as it failed."""


class Grader:
    def __init__(self, minicc: str, lab: Lab, answer: Path) -> None:
        self.minicc, self.lab = minicc, lab
        program = (
            [sys.executable, str(answer)] if answer.suffix == ".py" else [str(answer.absolute())]
        )
        self.part = lab.part + (str(answer) if lab.takes_rules else shlex.join(program))

    def command(self, *options: str) -> list[str]:
        return [self.minicc, "-O0", *self.lab.options, *options, os.path.relpath(self.lab.program)]

    def run(self, *options: str) -> str:
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
        try:
            done = subprocess.run(
                self.command(*options),
                capture_output=True,
                env=environment,
                timeout=SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"it had not finished after {SECONDS} seconds") from None
        if done.returncode != 0:
            raise Failure(
                done.stderr.decode(errors="replace") or f"its status was {done.returncode}"
            )
        return done.stdout.decode(errors="replace")

    def code(self, *options: str) -> str:
        """As the answer leaves it."""
        return self.run(self.part, f"-stop-after={self.lab.stage}", *options)

    def results(self, *options: str) -> list[str]:
        """The lines that a program prints, or the words that a kernel writes to `out`."""
        if not self.lab.is_kernel:
            return self.run(*self.lab.run, *options).splitlines()
        with tempfile.TemporaryDirectory() as folder:
            self.run(*self.lab.run, "--dump", folder, *options)
            words = struct.iter_unpack("<I", Path(folder, "out.bin").read_bytes())
        return [f"out[{index}] = {word:#010x}" for index, (word,) in enumerate(words)]

    def checks(self) -> Iterator[Check]:
        """Raises `Failure` only if the lab cannot be run even without the answer."""
        expected = self.results()
        name = "the compiler accepts it"
        try:
            self.code()
            yield Check(name, True)
            name = "the program gives the right results"
            found = self.results(self.part)
            pairs = zip([*found, "nothing more"], [*expected, "nothing more"], strict=False)
            wrong = [f"found     {it}\nexpected  {right}" for it, right in pairs if it != right]
            yield Check(name, not wrong, "\n".join(wrong[:3]))
            if not wrong:
                yield from self.lab.limits(self.code)
        except Failure as failure:
            yield Check(name, False, str(failure).strip())


def find_minicc() -> str | None:
    """The latest build in this checkout, or else the installed one."""
    builds = [ROOT.parent / "target" / profile / "minicc" for profile in ("release", "debug")]
    latest = max(filter(Path.exists, builds), key=lambda it: it.stat().st_mtime, default=None)
    return os.path.relpath(latest) if latest else shutil.which("minicc")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="The status is 0 for a pass, 1 for a fail, and 2 if there is no grade.",
    )
    parser.add_argument("lab", type=int, choices=LABS, help="the lab's number")
    parser.add_argument("answer", type=Path, help="a .rules file, a .py file, or any program")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the grade here")
    parser.add_argument("--minicc", default=find_minicc(), help="the compiler (%(default)s)")
    return parser


def main() -> int:
    usage = parser()
    arguments = usage.parse_args()
    lab, answer = LABS[arguments.lab], arguments.answer
    if not arguments.minicc or not shutil.which(arguments.minicc):
        usage.error("there is no minicc; build it with `cargo build`, or name it with --minicc")
    if not answer.is_file():
        usage.error(f"there is no file {answer}; start from a copy of the lab's starter")
    if arguments.json and arguments.json.exists() and arguments.json.samefile(answer):
        usage.error("the grade would overwrite the answer")
    grader = Grader(arguments.minicc, lab, answer)
    try:
        checks = list(grader.checks())
        passed = all(check.passed for check in checks)
        if arguments.json:
            grade = {
                "lab": lab.folder,
                "answer": str(answer),
                "passed": passed,
                "checks": list(map(asdict, checks)),
            }
            arguments.json.write_text(json.dumps(grade, indent=2) + "\n")
    except (Failure, OSError) as failure:
        print(f"There is no grade, through no fault of the answer:\n{failure}", file=sys.stderr)
        return 2
    for check in checks:
        print(f"{'ok  ' if check.passed else 'FAIL'}  {check.name}")
        for line in [] if check.passed else check.detail.splitlines():
            print(f"      {line}")
    if not passed:
        words = shlex.join(
            grader.command(grader.part, f"-stop-after={lab.stage}", "--explain=lab.html")
        )
        path = "" if lab.takes_rules else f"PYTHONPATH={shlex.quote(os.path.relpath(ROOT))} "
        print(f"\nTo see the code that your answer leaves, as text and as a page:\n  {path}{words}")
    print(f"\nLab {lab.folder}: {'passed' if passed else 'not yet'}")
    return 0 if passed else 1
