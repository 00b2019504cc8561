// A core with its own memory, its registers, and its port on the shared bus.
module rv32_tile #(
    parameter int CORE_BYTES   = 1 << 16,
    parameter int GLOBAL_BYTES = 1 << 28
) (
    input logic clock,
    input logic stop,
    input logic start,
    input logic [31:0] read_only_end,  // below it are code and constants; above it, no code

    // The host writes the memory while the core is idle.
    input logic load,
    input logic [$clog2(CORE_BYTES)-1:2] load_word,
    input logic [31:0] load_data,

    // A request holds until it is granted, and its fields until the reply.
    output logic request,
    output logic [3:0] operation,
    output logic [31:0] bus_address,
    output logic [3:0] bus_mask,
    output logic [31:0] bus_data,
    output logic [31:0] expected,
    input logic grant,
    input logic reply,
    input logic [31:0] reply_data,

    output logic running,
    output logic [2:0] fault,
    output logic [31:0] pc,
    output logic [31:0] detail,  // the illegal instruction, or else the last address
    output logic [31:0] retired
);
  localparam int BITS = $clog2(CORE_BYTES);

  // No word is fetched while it is written, so synthesis need not copy the memory to allow that.
  (* no_rw_check *) logic [31:0] memory[CORE_BYTES / 4];
  logic [31:0] instruction, address, write_data, memory_data;
  logic [31:0] atomic_address, atomic_operand, stack_floor;
  logic [3:0] write_mask;
  logic fetch, access, done, refused, waiting;
  logic to_memory, to_global, to_unit, to_register;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [31:0] next_pc;  // the core checks the bits that do not index the memory
  /* verilator lint_on UNUSEDSIGNAL */

  rv32_core core (
      .clock,
      .stop,
      .start,
      .code_end(read_only_end),
      .stack_floor,
      .fetch,
      .next_pc,
      .instruction,
      .access,
      .address,
      .write_mask,
      .write_data,
      .done,
      .refused,
      .read_data(to_memory ? memory_data : reply_data),
      .running,
      .fault,
      .pc,
      .retired
  );

  function automatic logic is_global(input logic [31:0] place);
    is_global = place - rv32::GLOBAL_BASE < GLOBAL_BYTES;
  endfunction

  always_comb begin
    to_memory = 0;
    to_global = 0;
    to_unit = 0;
    to_register = 0;
    done = 0;
    refused = 0;
    if (access) begin
      to_memory = address - rv32::CORE_BASE < CORE_BYTES &&
          (write_mask == 0 || address >= read_only_end);
      to_global = is_global(address);
      if (address - rv32::REGISTER_BASE <= 4 * rv32::STACK_FLOOR) begin
        to_register = address[5] && write_mask == 15;
        to_unit = !address[5] && write_mask == 0 &&
            (address[5:2] == rv32::BUS_NEXT_GROUP ||
             (is_global(atomic_address) && atomic_address[1:0] == 0));
      end
      done = to_memory ? write_mask != 0 || waiting : to_register || reply;
      refused = !(to_memory || to_global || to_unit || to_register);
    end
  end

  assign detail = fault == rv32::FAULT_ILLEGAL ? instruction :
      address[31:5] == rv32::REGISTER_BASE[31:5] ? atomic_address : address;

  // The memory's two ports: one for instructions, and one for data and the host.
  always_ff @(posedge clock) if (fetch) instruction <= memory[next_pc[BITS-1:2]];

  wire [BITS-1:2] word = load ? load_word : address[BITS-1:2];
  always_ff @(posedge clock) begin
    if (load || to_memory) begin
      if (!load && write_mask == 0) memory_data <= memory[word];
      for (int i = 0; i < 32; i += 8)
      if (load || write_mask[i/8]) memory[word][i+:8] <= load ? load_data[i+:8] : write_data[i+:8];
    end
  end

  always_ff @(posedge clock) begin
    if (stop || start) begin
      request <= 0;
      waiting <= 0;
      stack_floor <= 0;
    end else if (access) begin
      waiting <= !done;
      if (grant) request <= 0;
      if (!waiting && (to_global || to_unit)) begin
        request <= 1;
        operation <= to_unit ? address[5:2] : rv32::BUS_PLAIN;
        bus_address <= to_unit ? atomic_address : address;
        bus_data <= to_unit ? atomic_operand : write_data;
        bus_mask <= write_mask;
      end
      if (to_register)
        case (address[5:2])
          rv32::ATOMIC_ADDRESS: atomic_address <= write_data;
          rv32::ATOMIC_OPERAND: atomic_operand <= write_data;
          rv32::ATOMIC_EXPECTED: expected <= write_data;
          default: stack_floor <= write_data;
        endcase
    end
  end
endmodule
