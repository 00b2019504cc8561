// Gives each work-group's number to the first core that asks, and then all ones.
module rv32_dispatcher (
    input logic clock,
    input logic load,
    input logic [31:0] count,
    input logic take,
    output logic [31:0] group  // in the cycle after `take`
);
  logic [31:0] next, total;

  always_ff @(posedge clock) begin
    if (load) begin
      next  <= 0;
      total <= count;
    end else if (take) begin
      group <= next == total ? '1 : next;
      if (next != total) next <= next + 1;
    end
  end
endmodule
