#!/usr/bin/env bash
# Builds minicc, reruns every benchmark behind docs/performance.md, and redraws its chart.
# docs/benchmarks.md lists what must be installed.
set -uo pipefail
cd "$(dirname "$0")" || exit
cargo build --release || exit

status=0
bench() {
    echo "== $*"
    "./$1" "${@:2}" || status=1
}

bench compile_time.py --chart ../../docs/compile-time.svg
bench compile_modes.py
for level in -O0 -O2; do
    bench compile_growth.py --flags="$level" --check
    bench compile_growth.py --flags="$level -target gpu"
done
bench arm_compare.py
bench arm_compare.py --fast-math
bench arm_compare.py --level s
bench arm_compare.py arm/untuned
bench arm_compare.py arm/untuned --fast-math
bench arm_programs.py
for chip in gfx942 gfx1100; do
    bench gpu_compare.py --mcpu $chip
    bench gpu_check.py --against-clang --mcpu $chip
    bench gpu_check.py --against-clang --mcpu $chip --fast-math
done
exit $status
