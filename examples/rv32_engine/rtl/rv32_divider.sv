// Restoring division of magnitudes, a bit in each cycle.
module rv32_divider (
    input  logic        clock,
    input  logic        start,
    input  logic        is_signed,
    input  logic        wants_remainder,
    input  logic [31:0] a,
    input  logic [31:0] b,
    output logic        done,
    output logic [31:0] result
);
  logic [31:0] divisor, quotient, remainder;
  logic [5:0] steps;
  logic negate, gives_remainder;

  always_ff @(posedge clock) begin
    done <= 0;
    if (start) begin
      quotient <= is_signed && a[31] ? -a : a;
      divisor <= is_signed && b[31] ? -b : b;
      remainder <= 0;
      steps <= 33;
      gives_remainder <= wants_remainder;
      // Dividing by zero gives all ones, whatever the signs.
      negate <= is_signed && (wants_remainder ? a[31] : a[31] != b[31] && b != 0);
    end else if (steps > 1) begin
      if ({remainder, quotient[31]} >= {1'b0, divisor}) begin
        remainder <= {remainder[30:0], quotient[31]} - divisor;
        quotient  <= {quotient[30:0], 1'b1};
      end else begin
        {remainder, quotient} <= {remainder[30:0], quotient, 1'b0};
      end
      steps <= steps - 1;
    end else if (steps == 1) begin
      result <= ((gives_remainder ? remainder : quotient) ^ {32{negate}}) + 32'(negate);
      steps  <= 0;
      done   <= 1;
    end
  end
endmodule
