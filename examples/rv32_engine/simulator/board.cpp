#include "board.h"

#include "Vrv32_engine.h"

#include <cstring>
#include <new>

namespace
{
/* Verilator would otherwise start a thread for each of the host's cores. */
struct one_thread_context : VerilatedContext {
    one_thread_context()
    {
        threads(1);
    }
};
} // namespace

struct board {
    unsigned char *memory;
    one_thread_context context{};
    Vrv32_engine engine{&context};

    void run(int cycles)
    {
        while (cycles--) {
            engine.clock = 0;
            engine.eval();
            unsigned char *word = memory + engine.memory_offset;
            bool reads = engine.memory_read;
            for (unsigned mask = engine.memory_write_mask, i = 0; mask; mask >>= 1, i++)
                if (mask & 1)
                    word[i] = engine.memory_write_data >> 8 * i;
            engine.clock = 1;
            engine.eval();
            if (reads)
                std::memcpy(&engine.memory_read_data, word, sizeof engine.memory_read_data);
        }
    }
};

board *board_create(unsigned char *memory)
try {
    board *created = new board{memory};
    created->engine.reset = 1;
    created->run(2);
    created->engine.reset = 0;
    created->run(1);
    return created;
} catch (const std::bad_alloc &) {
    return nullptr;
}

void board_destroy(board *board)
{
    /* A model's destructor finds its context through the thread. */
    Verilated::threadContextp(&board->context);
    delete board;
}

void board_write(board *board, uint32_t address, uint32_t value)
{
    board->engine.host_address = address;
    board->engine.host_write_data = value;
    board->engine.host_write = 1;
    board->run(1);
    board->engine.host_write = 0;
}

uint32_t board_read(board *board, uint32_t address)
{
    board->engine.host_address = address;
    board->engine.host_read = 1;
    board->run(1);
    board->engine.host_read = 0;
    board->run(1);
    return board->engine.host_read_data;
}

void board_wait(board *board)
{
    do
        board->run(1);
    while (board->engine.busy);
}
