# `make run` builds the firmware and runs it on an emulated Cortex-M3 board.
# `make debug` does the same under gdb, stopped before the first instruction.

CC = minicc
OPTIMIZE = -Os
CFLAGS = -mcpu=cortex-m3 --specs=nano.specs $(OPTIMIZE) -g -Wall -Wdouble-promotion \
	-ffunction-sections -fdata-sections -MMD -MP
LDFLAGS = -T board.ld -nostartfiles --specs=nosys.specs -u _printf_float -Wl,--gc-sections
QEMU = qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -kernel firmware.elf

firmware.elf: main.o semihosting.o startup.o board.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) -o $@

run: firmware.elf
	$(QEMU) -semihosting

debug: firmware.elf
	gdb-multiarch $< -ex 'target remote | $(QEMU) -semihosting-config enable=on,target=gdb -gdb stdio -S' $(GDBFLAGS)

clean:
	rm -f firmware.elf *.o *.d

.PHONY: run debug clean
-include *.d
