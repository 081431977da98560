#!/usr/bin/env bash
# Installs the last commit in both ways, from a git URL and from the packaged crates. Then it deletes
# all the sources, and uses each binary. The arguments, such as --debug, go to `cargo install`.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$work/target XDG_CACHE_HOME=$work/cache

# cargo names its own copy of a repository after the last part of the URL.
name=minicc-$(basename "$work" | tr -dc '[:alnum:]')
git clone --quiet "$(dirname "$0")/.." "$work/$name"
cd "$work"
cp "$name"/examples/{half,saxpy}.c .

cargo install "$@" --root from-git --git "file://$work/$name" minicc

# The patches stand in for a registry that has the packages.
(cd "$name" && cargo package --quiet --workspace --exclude minicc-testsuite --no-verify)
rm -rf "$name" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$name"-*
mkdir crates
for package in target/package/*.crate; do tar -xf "$package" -C crates; done
patches=()
for crate in crates/minicc-[a-z]*; do
    patches+=(--config "patch.crates-io.$(basename "${crate%-*}").path='$work/$crate'")
done
cargo install "$@" --root from-crates --path crates/minicc-[0-9]* "${patches[@]}"
rm -rf crates target

for root in from-git from-crates; do
    test "$(ls $root/bin)" = minicc
    mv $root/bin/minicc "$root/minicc"
    $root/minicc -target gpu saxpy.c -o saxpy.hsaco
    $root/minicc -target gpu --run saxpy.c
    $root/minicc -target arm -O2 half.c -o half
    qemu-arm half | tee printed
    $root/minicc --interpret half.c | diff - printed
    echo "$root works"
done
