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
