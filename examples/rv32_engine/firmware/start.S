#include "engine.h"

    .section .start, "ax"
    .globl _start
_start:
    la sp, stack_top
    call run_groups
    ecall

/* void switch_stack(void **from, void *to, void *floor): its frame is 64 bytes, with ra first. */
    .macro each_saved instruction
    .set place, 0
    .irp name, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \instruction \name, place(sp)
    .set place, place + 4
    .endr
    .endm

    .text
    .globl switch_stack
switch_stack:
    addi sp, sp, -64
    each_saved sw
    sw sp, (a0)
    li t0, REGISTER_BASE
    sw zero, 4 * STACK_FLOOR(t0)
    mv sp, a1
    sw a2, 4 * STACK_FLOOR(t0)
    each_saved lw
    addi sp, sp, 64
    ret

/* libgcc's soft float calls this, and gets the added instruction in place of a table. */
    .globl __clzsi2
__clzsi2:
    .insn r CUSTOM_0, 0, 0, a0, a0, zero
    ret
