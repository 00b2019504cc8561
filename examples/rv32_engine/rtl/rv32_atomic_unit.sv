// The one way to global memory. Each operation reads its word in one cycle and may write it in the
// next, with nothing in between, so any of them is atomic.
module rv32_atomic_unit (
    input logic clock,
    input logic reading,
    input logic writing,
    input logic [3:0] operation,
    input logic [3:0] mask,
    input logic [31:0] operand,
    input logic [31:0] expected,

    output logic memory_read,
    output logic [3:0] memory_write_mask,
    output logic [31:0] memory_write_data,
    input logic [31:0] memory_read_data,
    output logic [31:0] old_value  // in the cycle after `writing`
);
  assign memory_read = reading && operation != rv32::BUS_NEXT_GROUP;

  always_comb begin
    memory_write_data = operand;
    memory_write_mask = 0;
    if (writing) begin
      memory_write_mask = 15;
      case (operation)
        rv32::BUS_EXCHANGE: ;
        rv32::BUS_ADD: memory_write_data = memory_read_data + operand;
        rv32::BUS_SUBTRACT: memory_write_data = memory_read_data - operand;
        rv32::BUS_AND: memory_write_data = memory_read_data & operand;
        rv32::BUS_OR: memory_write_data = memory_read_data | operand;
        rv32::BUS_XOR: memory_write_data = memory_read_data ^ operand;
        rv32::BUS_COMPARE_EXCHANGE: if (memory_read_data != expected) memory_write_mask = 0;
        default: memory_write_mask = mask;
      endcase
    end
  end

  always_ff @(posedge clock) if (writing) old_value <= memory_read_data;
endmodule
