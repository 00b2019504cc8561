// Grants one request, the first after the last one granted, so that no core starves.
module rv32_arbiter #(
    parameter int CORES = 4
) (
    input  logic             clock,
    input  logic             stop,
    input  logic             ready,
    input  logic [CORES-1:0] requests,
    output logic [CORES-1:0] grants
);
  logic [CORES-1:0] later;  // the cores after the last one granted

  wire  [CORES-1:0] candidates = (requests & later) != 0 ? requests & later : requests;
  assign grants = ready ? candidates & -candidates : 0;

  always_ff @(posedge clock) begin
    if (stop) later <= 0;
    else if (grants != 0) later <= -grants ^ grants;
  end
endmodule
