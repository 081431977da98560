/* The memory of Arm's MPS2 board with the AN385 image, which has a Cortex-M3. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(reset)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH

    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* It lies in flash, and `reset` copies it to RAM. */
    .data : ALIGN(8) {
        data_start = .;
        *(.data .data.*)
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss : {
        bss_start = .;
        *(.bss .bss.* COMMON)
        bss_end = .;
    } > RAM

    /* newlib's heap grows up from here, and the stack down from the top. */
    end = ALIGN(8);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
