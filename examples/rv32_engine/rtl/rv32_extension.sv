// The place to add instructions: those with the custom-0 opcode, in the R format. One that is not
// `known` is illegal. The result is due in the same cycle.
module rv32_extension (
    input  logic        enable,
    input  logic [ 9:0] function_code,  // funct7, then funct3
    input  logic [31:0] a,
    /* verilator lint_off UNUSEDSIGNAL */
    input  logic [31:0] b,
    /* verilator lint_on UNUSEDSIGNAL */
    output logic        known,
    output logic [31:0] result
);
  // Soft float needs this to normalize.
  function automatic logic [31:0] leading_zeros(input logic [31:0] value);
    leading_zeros = 32;
    for (int place = 0; place < 32; place++) if (value[place]) leading_zeros = 31 - place;
  endfunction

  always_comb begin
    known  = enable;
    result = 0;
    if (enable)
      case (function_code)
        0: result = leading_zeros(a);
        default: known = 0;
      endcase
  end
endmodule
