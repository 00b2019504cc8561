/* The hardware alone, with no firmware: against Unicorn, and on programs that must fault. */
#include "simulator/driver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unicorn/unicorn.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum opcode {
    LOAD = 0x03,
    FENCE = 0x0f,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    REGISTER = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
    ECALL = 0x73,
};

/* Random instructions write only the registers below these. */
enum { COUNTER = 28, TRACE, OWN_DATA, GLOBAL_DATA };

enum {
    CODE_BYTES = 256 << 10,
    DATA_BYTES = 256, /* in each memory: few, so that loads meet stores */
    COMPARED_BYTES = 256 << 10,
    OPERATIONS = 18,
};

static const uint32_t edges[] = {0,  1,  2,      31,        32,         0xffff,    -1,
                                 -2, -7, 0x8000, INT32_MAX, 0x80000000, 0x80000001};

static unsigned char *memory;
static struct board *board;
static uint32_t code[CODE_BYTES / 4];
static size_t length;
static unsigned short seed[3];

static uint32_t below(uint32_t limit)
{
    return (uint32_t)nrand48(seed) % limit;
}

static uint32_t random_word(void)
{
    return (uint32_t)jrand48(seed);
}

static void emit(uint32_t instruction)
{
    assert_true(length < COUNT(code));
    code[length++] = instruction;
}

static void emit_i(enum opcode opcode, uint32_t funct3, uint32_t rd, uint32_t rs1, uint32_t number)
{
    emit(number << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode);
}

static void emit_store(uint32_t funct3, uint32_t source, uint32_t base, uint32_t offset)
{
    emit_i(STORE, funct3, offset & 31, base, (offset & ~31) | source);
}

static void emit_branch(uint32_t funct3, uint32_t rs1, uint32_t rs2, uint32_t by)
{
    emit_i(BRANCH, funct3, (by & 30) | (by >> 11 & 1), rs1, (by >> 1 & 0x800) | (by & 0x7e0) | rs2);
}

static void emit_jump(uint32_t rd, uint32_t by)
{
    emit((by >> 20 & 1) << 31 | (by & 0x7fe) << 20 | (by >> 11 & 1) << 20 | (by & 0xff000) |
         rd << 7 | JAL);
}

static void emit_constant(uint32_t rd, uint32_t value)
{
    emit(((value + 0x800) & ~0xfff) | rd << 7 | LUI);
    emit_i(IMMEDIATE, 0, rd, rd, value);
}

/* Eight basic operations, eight of the M extension, sub and sra. */
static void emit_operation(uint32_t index, uint32_t rd, uint32_t rs1, uint32_t rs2)
{
    uint32_t funct7 = index < 16 ? index / 8 : 0x20;
    emit_i(REGISTER, index == 17 ? 5 : index % 8, rd, rs1, funct7 << 5 | rs2);
}

/* Each result goes to global memory, so that a wrong one shows even if it is soon overwritten. */
static void emit_trace(uint32_t source)
{
    emit_store(2, source, TRACE, 0);
    emit_i(IMMEDIATE, 0, TRACE, TRACE, 4);
}

static void emit_plain(void)
{
    uint32_t rd = below(COUNTER), rs1 = below(32), funct3 = below(8), size = below(3);
    uint32_t base = OWN_DATA + below(2),
             offset = (below(DATA_BYTES) - DATA_BYTES / 2) & -1U << size;
    switch (below(12)) {
    case 0: emit_constant(rd, edges[below(COUNT(edges))]); break;
    case 1: emit((random_word() & ~0xfff) | rd << 7 | (below(2) ? LUI : AUIPC)); break;
    case 2: emit_i(LOAD, size | (size < 2 ? funct3 & 4 : 0), rd, base, offset); break;
    case 3: emit_store(size, rs1, base, offset); break;
    case 4: emit_i(IMMEDIATE, 5, rd, rs1, below(2) << 10 | below(32)); break;
    case 5:
    case 6: emit_i(IMMEDIATE, funct3, rd, rs1, funct3 % 4 == 1 ? below(32) : random_word()); break;
    case 7: emit_i(FENCE, 0, 0, 0, 0xff); break;
    default: emit_operation(below(OPERATIONS), rd, rs1, below(32));
    }
    if (below(4)) /* the rest have their next instruction right behind them */
        emit_trace(rd);
}

/* A few instructions, which a branch or a jump may skip, or a loop repeat. */
static void emit_block(void)
{
    static const uint32_t conditions[] = {0, 1, 4, 5, 6, 7};
    uint32_t kind = below(6), rd = below(COUNTER);
    size_t start = length;
    length += 2;
    for (uint32_t count = below(200) ? below(6) : 250; count; count--)
        emit_plain();
    size_t end = length;
    uint32_t body = 4 * (end - start - 2);
    length = start;
    if (kind >= 4) {
        emit_constant(COUNTER, 1 + below(3));
        length = end;
        emit_i(IMMEDIATE, 0, COUNTER, COUNTER, -1);
        emit_branch(kind == 4, COUNTER, 0, kind == 4 ? -body - 4 : 8);
        if (kind == 5)
            emit_jump(rd, -body - 8);
    } else {
        emit(COUNTER << 7 | AUIPC);
        if (kind == 3 && body < 2000)
            emit_i(JALR, 0, below(2) ? rd : COUNTER, COUNTER, body + 8 + below(2));
        else if (kind == 2)
            emit_jump(rd, body + 4);
        else
            emit_branch(conditions[below(COUNT(conditions))], below(32), below(32), body + 4);
        length = end;
    }
    emit_trace(rd);
}

static void begin_program(unsigned short number)
{
    memcpy(seed, (unsigned short[]){number, number, number}, sizeof seed);
    length = 0;
    emit_constant(GLOBAL_DATA, GLOBAL_BASE + DATA_BYTES / 2);
    emit_constant(OWN_DATA, CORE_BASE + CODE_BYTES + DATA_BYTES / 2);
    emit_constant(TRACE, GLOBAL_BASE + DATA_BYTES);
    for (uint32_t i = 0; i <= COUNTER; i++)
        emit_constant(i, random_word());
}

static struct outcome run_program(void)
{
    emit(ECALL);
    driver_load(board, CORE_BASE, code, 4 * length);
    return driver_run(
        board,
        &(struct run){.cores = 1, .read_only_end = CORE_BASE + 4 * length, .cycle_limit = 200000});
}

static void count_instruction(uc_engine *emulator, uint64_t address, uint32_t size, void *count)
{
    (void)emulator, (void)address, (void)size;
    ++*(uint32_t *)count;
}

/* Returns the instructions that it ran. */
static uint32_t emulate(const unsigned char *data, unsigned char *global)
{
    uc_engine *emulator;
    uc_hook hook;
    uint32_t count = 0;
    assert_false(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &emulator) ||
                 uc_mem_map(emulator, CORE_BASE, CORE_BYTES, UC_PROT_ALL) ||
                 uc_mem_map_ptr(emulator, GLOBAL_BASE, COMPARED_BYTES, UC_PROT_ALL, global) ||
                 uc_mem_write(emulator, CORE_BASE, code, 4 * length) ||
                 uc_mem_write(emulator, CORE_BASE + CODE_BYTES, data, DATA_BYTES) ||
                 uc_hook_add(emulator, &hook, UC_HOOK_CODE, count_instruction, &count, 1, 0));
    assert_int_equal(uc_emu_start(emulator, CORE_BASE, CORE_BASE + 4 * length, 0, 0), UC_ERR_OK);
    uc_close(emulator);
    return count;
}

/* Ends the program by copying every register, and the core's own data, to global memory. */
static void assert_same_state(void)
{
    for (uint32_t i = 0; i < 32; i++)
        emit_trace(i);
    for (int offset = -DATA_BYTES / 2; offset < DATA_BYTES / 2; offset += 4) {
        emit_i(LOAD, 2, 1, OWN_DATA, offset);
        emit_trace(1);
    }
    static unsigned char wanted[COMPARED_BYTES];
    unsigned char data[DATA_BYTES];
    memset(wanted, 0, sizeof wanted);
    for (size_t i = 0; i < DATA_BYTES; i++)
        wanted[i] = data[DATA_BYTES - 1 - i] = below(256);
    memcpy(memory, wanted, sizeof wanted);
    driver_load(board, CORE_BASE + CODE_BYTES, data, sizeof data);

    uint32_t count = emulate(data, wanted);
    struct outcome outcome = run_program();
    assert_false(outcome.fault || outcome.timed_out);
    assert_int_equal(outcome.pc, CORE_BASE + 4 * (length - 1));
    assert_int_equal(outcome.retired, count);
    assert_memory_equal(memory, wanted, sizeof wanted);
}

static void random_programs_agree_with_unicorn(void **state)
{
    (void)state;
    const char *asked = getenv("PROGRAMS");
    for (long number = asked ? strtol(asked, NULL, 10) : 25; number > 0; number--) {
        begin_program(number);
        for (int i = 0; i < 400; i++)
            emit_block();
        assert_same_state();
    }
}

static void every_operation_on_edge_values_agrees_with_unicorn(void **state)
{
    (void)state;
    begin_program(0);
    for (size_t pair = 0; pair < COUNT(edges) * COUNT(edges); pair++) {
        emit_constant(1, edges[pair / COUNT(edges)]);
        emit_constant(2, edges[pair % COUNT(edges)]);
        for (uint32_t operation = 0; operation < OPERATIONS; operation++) {
            emit_operation(operation, 3, 1, 2);
            emit_trace(3);
        }
    }
    assert_same_state();
}

/* Runs one instruction, with `value` in x1. */
static struct outcome run_with(uint32_t value, uint32_t instruction)
{
    length = 0;
    emit_constant(1, value);
    emit(instruction);
    return run_program();
}

static void instructions_outside_rv32im_are_illegal(void **state)
{
    (void)state;
    /* Zeros, ones, c.nop, fence.i, rdcycle, mret, amoadd.w, fadd.s, ld, lwu, sd, addw, a shift by
     * 32, andn, a branch and a jalr of no kind, and a custom instruction that is not there. */
    static const uint32_t words[] = {
        0,          0xffffffff, 0x00010001, 0x0000100f, 0xc0002073, 0x30200073,
        0x0000202f, 0x00000053, 0x00003003, 0x00006003, 0x00003023, 0x0000003b,
        0x02001013, 0x40007033, 0x00002063, 0x00001067, 0x0000100b,
    };
    for (size_t i = 0; i < COUNT(words); i++) {
        struct outcome outcome = run_with(0, words[i]);
        assert_int_equal(outcome.fault, FAULT_ILLEGAL);
        assert_int_equal(outcome.pc, CORE_BASE + 8);
        assert_int_equal(outcome.detail, words[i]);
    }
}

static void addresses_are_checked_to_the_byte(void **state)
{
    (void)state;
    enum { LB = 0x00008003, LW = 0x0000a003, SB = 0x00008023, SH = 0x00009023, JR = 0x00008067 };
    static const struct {
        uint32_t instruction, address;
        enum fault fault;
    } cases[] = {
        {LB, 0, FAULT_ACCESS},
        {LB, CORE_BASE - 1, FAULT_ACCESS},
        {LB, CORE_BASE, FAULT_NONE},
        {SB, CORE_BASE + 15, FAULT_ACCESS},
        {SB, CORE_BASE + 16, FAULT_NONE},
        {SB, CORE_BASE + CORE_BYTES - 1, FAULT_NONE},
        {SB, CORE_BASE + CORE_BYTES, FAULT_ACCESS},
        {LB, GLOBAL_BASE - 1, FAULT_ACCESS},
        {SB, GLOBAL_BASE + GLOBAL_BYTES - 1, FAULT_NONE},
        {SB, GLOBAL_BASE + GLOBAL_BYTES, FAULT_ACCESS},
        {LW, REGISTER_BASE + 4 * STACK_FLOOR + 4, FAULT_ACCESS},
        {LW, GLOBAL_BASE + 2, FAULT_MISALIGNED},
        {SH, GLOBAL_BASE + 1, FAULT_MISALIGNED},
        {JR, CORE_BASE + 12, FAULT_NONE},
        {JR, CORE_BASE + 14, FAULT_FETCH},
        {JR, CORE_BASE + 16, FAULT_FETCH},
        {JR, 0, FAULT_FETCH},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct outcome outcome = run_with(cases[i].address, cases[i].instruction);
        assert_int_equal(outcome.fault, cases[i].fault);
        assert_false(outcome.timed_out);
    }
}

static void the_added_instruction_counts_leading_zeros(void **state)
{
    (void)state;
    for (uint32_t zeros = 0; zeros <= 32; zeros++) {
        begin_program(zeros);
        emit_constant(1, (uint64_t)(random_word() | 1U << 31) >> zeros);
        emit(0x0000808b);
        emit_trace(1);
        assert_int_equal(run_program().fault, FAULT_NONE);
        assert_int_equal(memory[DATA_BYTES], zeros);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_outside_rv32im_are_illegal),
        cmocka_unit_test(addresses_are_checked_to_the_byte),
        cmocka_unit_test(the_added_instruction_counts_leading_zeros),
        cmocka_unit_test(every_operation_on_edge_values_agrees_with_unicorn),
        cmocka_unit_test(random_programs_agree_with_unicorn),
    };
    if (!(memory = calloc(GLOBAL_BYTES, 1)) || !(board = board_create(memory)))
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
