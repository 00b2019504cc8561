#include "simulator/driver.h"

#include <string.h>

static void set(struct board *board, enum host_register name, uint32_t value)
{
    board_write(board, 4 * name, value);
}

static uint32_t get(struct board *board, enum host_register name)
{
    return board_read(board, 4 * name);
}

size_t driver_load(struct board *board, uint32_t address, const void *data, size_t size)
{
    for (size_t done = 0; done < size; done += 4) {
        uint32_t word = 0;
        memcpy(&word, (const char *)data + done, size - done < 4 ? size - done : 4);
        board_write(board, address + done, word);
    }
    return (size + 3) / 4;
}

struct outcome driver_run(struct board *board, const struct run *run)
{
    set(board, HOST_GROUPS, run->groups);
    set(board, HOST_READ_ONLY_END, run->read_only_end);
    set(board, HOST_CYCLE_LIMIT, run->cycle_limit);
    set(board, HOST_START, UINT32_MAX >> (32 - run->cores));
    board_wait(board);

    struct outcome outcome = {get(board, HOST_CYCLES), .timed_out = get(board, HOST_TIMED_OUT)};
    for (uint32_t core = 0; core < run->cores && !outcome.fault; core++) {
        set(board, HOST_CORE, outcome.core = core);
        outcome.fault = get(board, HOST_FAULT);
    }
    outcome.pc = get(board, HOST_PC);
    outcome.detail = get(board, HOST_DETAIL);
    outcome.retired = get(board, HOST_RETIRED);
    return outcome;
}
