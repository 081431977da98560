"""What the benchmarks share: where things are, and how other programs are run."""

import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
MINICC = str(HERE.parents[1] / "target/release/minicc")
LLVM_VERSIONS = range(40, 16, -1)
TIMEOUT_SECONDS = 120


class Failure(Exception):
    """A tool failed, or a program gave the wrong answer."""


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode:
        raise Failure(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()[-400:]}")
    return done


def llvm(tool: str) -> str:
    """The newest installed version of an LLVM program."""
    names = (f"{tool}-{version}" for version in LLVM_VERSIONS)
    return next(filter(shutil.which, names), tool)


def hip_compiler(mcpu: str) -> list[str]:
    """clang, set up to compile a kernel with no ROCm installed."""
    hip = ["-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", "-munsafe-fp-atomics"]
    prelude = str(HERE / "gpu/hip_prelude.h")
    return [llvm("clang"), *hip, "-include", prelude, f"--offload-arch={mcpu}", "-O3"]
