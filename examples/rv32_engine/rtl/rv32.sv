// What the engine's modules agree on. engine.h says the same to software.
package rv32;
  // A core's view. Every other address faults, zero among them.
  localparam logic [31:0] CORE_BASE = 32'h1000_0000;
  localparam logic [31:0] REGISTER_BASE = 32'h4000_0000;
  localparam logic [31:0] GLOBAL_BASE = 32'h8000_0000;

  // Work for the shared bus. The first seven are atomic, and return the word as it was.
  localparam logic [3:0] BUS_EXCHANGE = 0;
  localparam logic [3:0] BUS_ADD = 1;
  localparam logic [3:0] BUS_AND = 2;
  localparam logic [3:0] BUS_OR = 3;
  localparam logic [3:0] BUS_XOR = 4;
  localparam logic [3:0] BUS_SUBTRACT = 5;
  localparam logic [3:0] BUS_COMPARE_EXCHANGE = 6;
  localparam logic [3:0] BUS_NEXT_GROUP = 7;
  localparam logic [3:0] BUS_PLAIN = 8;

  // A core's registers, by word. Loading word n, up to BUS_NEXT_GROUP, does operation n.
  localparam logic [3:0] ATOMIC_ADDRESS = 8;
  localparam logic [3:0] ATOMIC_OPERAND = 9;
  localparam logic [3:0] ATOMIC_EXPECTED = 10;
  localparam logic [3:0] STACK_FLOOR = 11;

  // The host's registers, by word.
  localparam logic [7:0] HOST_GROUPS = 0;
  localparam logic [7:0] HOST_READ_ONLY_END = 1;
  localparam logic [7:0] HOST_CYCLE_LIMIT = 2;
  localparam logic [7:0] HOST_START = 3;
  localparam logic [7:0] HOST_CYCLES = 4;
  localparam logic [7:0] HOST_TIMED_OUT = 5;
  localparam logic [7:0] HOST_CORE = 6;  // chooses the core that the rest describe
  localparam logic [7:0] HOST_FAULT = 7;
  localparam logic [7:0] HOST_PC = 8;
  localparam logic [7:0] HOST_DETAIL = 9;
  localparam logic [7:0] HOST_RETIRED = 10;

  localparam logic [2:0] FAULT_NONE = 0;
  localparam logic [2:0] FAULT_ILLEGAL = 1;
  localparam logic [2:0] FAULT_FETCH = 2;
  localparam logic [2:0] FAULT_MISALIGNED = 3;
  localparam logic [2:0] FAULT_ACCESS = 4;
  localparam logic [2:0] FAULT_STACK = 5;
  localparam logic [2:0] FAULT_BREAK = 6;
endpackage
