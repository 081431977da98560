# Builds files with the example firmware's start-up code at -O0 and -O2, and runs them on the board.
# Any warning, such as the linker's about the objects' attributes, is a failure.
run-firmware() {
    local example level
    example=$(dirname "${BASH_SOURCE[0]}")/../../../../examples/firmware
    for level in 0 2; do
        minicc -mcpu=cortex-m3 -O$level -verify-each "$@" "$example"/{startup,semihosting}.c -T "$example/board.ld" \
            -nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections -o image 2>warnings ||
            { cat warnings; return 1; }
        not grep . warnings && run-board image || return
    done
}
