"""What one command costs, in CPU time and peak memory."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import TIMEOUT_SECONDS, Failure

MOST_RUNS = 9
BUDGET_SECONDS = 0.3  # No further run starts once those so far have taken this long.

Command = list[str | Path]


class Cost(NamedTuple):
    seconds: float  # user and system, of all its threads and children
    mib: float


def once(command: Command, folder: Path) -> Cost:
    """GNU time supplies the memory, because a child of Python would inherit Python's peak."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        capped = ["prlimit", f"--cpu={TIMEOUT_SECONDS}", *command]
        child = subprocess.Popen(
            ["time", "-qf%M", "-o", peak.name, *capped],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            raise Failure(f"{' '.join(map(str, command))} failed: {errors.read()[-400:]}")
        return Cost(usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def cheapest(command: Command, folder: Path) -> Cost:
    runs: list[Cost] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < BUDGET_SECONDS:
        runs.append(once(command, folder))
    return min(runs)


@functools.cache
def launch_seconds() -> float:
    return cheapest(["true"], Path()).seconds


def measure(command: Command, folder: Path) -> Cost:
    """The fastest of several runs, less the cost of launching a command that does nothing."""
    seconds, mib = cheapest(command, folder)
    return Cost(max(seconds - launch_seconds(), 0.0005), mib)
