#!/usr/bin/env bash
# Installs the test tools that this Debian or Ubuntu machine lacks, then runs every test.
# A test that would have been skipped fails.
set -euo pipefail
cd "$(dirname "$0")"

packages=(
    autoconf build-essential chromium cmake csmith gcc-arm-linux-gnueabi gcc-arm-none-eabi
    gdb-multiarch libc6-dev-armel-cross libcsmith-dev libnewlib-arm-none-eabi meson ninja-build
    python3-venv qemu-system-arm qemu-user z3
)
preferred_llvm=22
oldest_llvm=17 # The first that knows gfx942.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Prints nothing if apt knows no version that will do.
llvm_version() {
    local version
    for version in $preferred_llvm $(seq 40 -1 $oldest_llvm); do
        if [[ " $* " == *" llvm-$version "* ]]; then
            echo "$version"
            return
        fi
    done
}

find_missing() {
    local package
    # shellcheck disable=SC2046
    llvm=$(llvm_version $(apt-cache pkgnames llvm-))
    missing=()
    for package in "${packages[@]}" "clang-$llvm" "lld-$llvm" "llvm-$llvm" "llvm-$llvm-tools"; do
        is_installed "$package" || missing+=("$package")
    done
}

if ! command -v apt-get >/dev/null; then
    echo "test.sh: no apt-get here, so the tools in docs/testing.md must be installed already" >&2
elif find_missing && ((${#missing[@]})); then
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "test.sh: there is no sudo; ask root to install: ${missing[*]}" >&2
        exit 1
    fi
    as_root apt-get update || echo "test.sh: going on with the package lists that apt has" >&2
    find_missing
    if [[ -z $llvm ]]; then
        echo "test.sh: this system packages no LLVM $oldest_llvm or later" >&2
        exit 1
    fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
fi

# NVIDIA's assembler needs no GPU, and comes in a package of theirs for Python.
if ! command -v ptxas >/dev/null; then
    nvidia=$PWD/target/nvidia
    if [[ ! -x $nvidia/nvidia/cu13/bin/ptxas ]]; then
        python3 -m venv "$nvidia/python"
        "$nvidia/python/bin/pip" install --quiet --no-deps --target "$nvidia" nvidia-cuda-nvcc==13.0.88
    fi
    PATH=$PATH:$nvidia/nvidia/cu13/bin
fi

export MINICC_REQUIRE_TOOLS=1
cargo test --locked --profile checked --workspace --no-fail-fast
echo "The lit tests again, with LLVM's FileCheck:"
MINICC_LLVM_FILECHECK=1 cargo test --locked --profile checked --workspace --test suite -- --quiet lit/ \
    --skip lit/builds/ --skip lit/debug/unwind.c
