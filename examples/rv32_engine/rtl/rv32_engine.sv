// An array of cores that run the work-groups of one launch. A fault in any core, or the cycle
// limit, stops them all.
module rv32_engine #(
    parameter int CORES = 4,  // up to 32
    parameter int CORE_BYTES = 1 << 16,  // a power of two
    parameter int GLOBAL_BYTES = 1 << 28
) (
    input logic clock,
    input logic reset,

    // A write at CORE_BASE and up goes to every core's memory. Low addresses are the registers.
    // Reads and writes take two cycles, and may overlap.
    input logic host_read,
    input logic host_write,
    input logic [31:0] host_address,
    input logic [31:0] host_write_data,
    output logic [31:0] host_read_data,
    output logic busy,

    // Global memory is off the chip, and answers a read in the next cycle.
    output logic [31:0] memory_offset,
    output logic memory_read,
    output logic [3:0] memory_write_mask,
    output logic [31:0] memory_write_data,
    input logic [31:0] memory_read_data
);
  // ---- The host's side ----

  logic stop, timed_out, reads_register, writes_register, loads;
  logic [$clog2(CORE_BYTES)-1:2] word;
  logic [31:0] data, read_only_end, cycle_limit, cycles, chosen_core;
  logic [CORES-1:0] starts, started, running, faulted;
  logic [2:0] faults[CORES];
  logic [31:0] pcs[CORES], details[CORES], retired[CORES];

  assign busy = running != 0 || starts != 0;

  always_ff @(posedge clock) begin
    reads_register <= host_read;
    writes_register <= host_write && host_address < rv32::CORE_BASE;
    loads <= host_write && host_address >= rv32::CORE_BASE;
    word <= host_address[$clog2(CORE_BYTES)-1:2];
    data <= host_write_data;
  end

  always_ff @(posedge clock) begin
    starts <= 0;
    stop   <= reset;
    if (running != 0 && !stop) begin
      cycles <= cycles + 1;
      timed_out <= cycles == cycle_limit;
      stop <= reset || cycles == cycle_limit || (faulted & started) != 0;
    end
    if (writes_register)
      case (word[9:2])
        rv32::HOST_READ_ONLY_END: read_only_end <= data;
        rv32::HOST_CYCLE_LIMIT: cycle_limit <= data;
        rv32::HOST_CORE: chosen_core <= data;
        rv32::HOST_START: begin
          starts <= data[CORES-1:0];
          started <= data[CORES-1:0];
          cycles <= 0;
          timed_out <= 0;
        end
        default: ;
      endcase
  end

  always_ff @(posedge clock) begin
    if (reads_register) begin
      host_read_data <= word[9:2] == rv32::HOST_CYCLES ? cycles : 32'(timed_out);
      for (int i = 0; i < CORES; i++)
      if (chosen_core == i)
        case (word[9:2])
          rv32::HOST_FAULT: host_read_data <= 32'(faults[i]);
          rv32::HOST_PC: host_read_data <= pcs[i];
          rv32::HOST_DETAIL: host_read_data <= details[i];
          rv32::HOST_RETIRED: host_read_data <= retired[i];
          rv32::HOST_CYCLES, rv32::HOST_TIMED_OUT: ;
          default: host_read_data <= 0;
        endcase
    end
  end

  // ---- The shared bus: a request is granted, reads, writes, and has its reply ----

  logic [CORES-1:0] requests, grants, reading, writing, replies;
  logic [3:0] operations[CORES], masks[CORES], operation, mask;
  logic [31:0] addresses[CORES], operands[CORES], expectations[CORES];
  logic [31:0] operand, expected, old_value, group;
  logic replies_with_group;

  rv32_arbiter #(
      .CORES(CORES)
  ) arbiter (
      .clock,
      .stop,
      .ready(reading == 0),
      .requests,
      .grants
  );

  always_ff @(posedge clock) begin
    reading <= stop ? 0 : grants;
    writing <= stop ? 0 : reading;
    replies <= stop ? 0 : writing;
    replies_with_group <= operation == rv32::BUS_NEXT_GROUP;
    if (grants != 0)
      for (int i = 0; i < CORES; i++)
      if (grants[i]) begin
        operation <= operations[i];
        mask <= masks[i];
        memory_offset <= (addresses[i] - rv32::GLOBAL_BASE) & ~3;
        operand <= operands[i];
        expected <= expectations[i];
      end
  end

  rv32_atomic_unit atomic_unit (
      .clock,
      .reading(reading != 0),
      .writing(writing != 0),
      .operation,
      .mask,
      .operand,
      .expected,
      .memory_read,
      .memory_write_mask,
      .memory_write_data,
      .memory_read_data,
      .old_value
  );

  rv32_dispatcher dispatcher (
      .clock,
      .load (writes_register && word[9:2] == rv32::HOST_GROUPS),
      .count(data),
      .take (writing != 0 && operation == rv32::BUS_NEXT_GROUP),
      .group
  );

  for (genvar i = 0; i < CORES; i++) begin : tiles
    assign faulted[i] = faults[i] != rv32::FAULT_NONE;

    rv32_tile #(
        .CORE_BYTES  (CORE_BYTES),
        .GLOBAL_BYTES(GLOBAL_BYTES)
    ) tile (
        .clock,
        .stop,
        .start(starts[i]),
        .read_only_end,
        .load(loads),
        .load_word(word),
        .load_data(data),
        .request(requests[i]),
        .operation(operations[i]),
        .bus_address(addresses[i]),
        .bus_mask(masks[i]),
        .bus_data(operands[i]),
        .expected(expectations[i]),
        .grant(grants[i]),
        .reply(replies[i]),
        .reply_data(replies_with_group ? group : old_value),
        .running(running[i]),
        .fault(faults[i]),
        .pc(pcs[i]),
        .detail(details[i]),
        .retired(retired[i])
    );
  end
endmodule
