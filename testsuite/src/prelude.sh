# What RUN lines can use, besides minicc, FileCheck and the tools.

# Succeeds if the command fails in an orderly way: no panic (101), missing program or signal.
not() {
    "$@"
    local status=$?
    ((status > 0 && status < 101))
}

# Builds and runs a program at -O0 and -O2. Both runs must succeed and print the same text, which
# is passed on.
run-arm() {
    local level
    for level in 0 2; do
        minicc -target arm -O$level -verify-each --run "$@" -lm >run-arm.$level || {
            cat run-arm.$level
            echo "run-arm: failed at -O$level"
            return 1
        } >&2
    done
    diff run-arm.0 run-arm.2 >&2 && cat run-arm.2
}

# Runs an image on a Cortex-M3 board. What it prints through semihosting is passed on.
run-board() {
    qemu-system-arm -M mps2-an385 -display none -monitor none -serial none \
        -chardev stdio,id=host -semihosting-config enable=on,chardev=host -kernel "$1"
}

# Starts a Linux program under qemu, and runs a script of gdb commands on it.
debug-arm() {
    local program=$1 script=$2 qemu status
    rm -f gdb.socket
    qemu-arm -g gdb.socket "$program" &
    qemu=$!
    until [[ -S gdb.socket ]] || ! kill -0 $qemu; do sleep 0.02; done
    gdb-multiarch -nx -batch -ex 'target remote gdb.socket' -x "$script" "$program" 2>&1
    status=$?
    kill $qemu 2>/dev/null
    wait $qemu
    return $status
}

# Runs a dynamically linked program, with the loader that lies beside the C library.
run-dynamic() {
    qemu-arm -L "$(dirname "$(minicc -print-file-name=libc.so.6)")/.." "$@"
}
