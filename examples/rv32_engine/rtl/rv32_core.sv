// An RV32IM core in two stages: it fetches an instruction while it executes the one before. ecall
// stops it. So does a fault, which leaves `pc` at the instruction to blame.
module rv32_core (
    input logic clock,
    input logic stop,
    input logic start,  // at CORE_BASE
    input logic [31:0] code_end,
    input logic [31:0] stack_floor,  // moving the stack pointer below this is a fault

    // `instruction` is due in the cycle after `fetch`, and holds until the next.
    output logic fetch,
    output logic [31:0] next_pc,
    input logic [31:0] instruction,

    // An access holds until it is `done` or `refused`.
    output logic access,
    output logic [31:0] address,
    output logic [3:0] write_mask,  // zero for a load
    output logic [31:0] write_data,
    input logic done,
    input logic refused,
    input logic [31:0] read_data,

    output logic running,
    output logic [2:0] fault,
    output logic [31:0] pc,
    output logic [31:0] retired
);
  localparam logic [6:0] LOAD = 7'h03, CUSTOM = 7'h0b, FENCE = 7'h0f, IMMEDIATE = 7'h13;
  localparam logic [6:0] AUIPC = 7'h17, STORE = 7'h23, REGISTER = 7'h33, LUI = 7'h37;
  localparam logic [6:0] BRANCH = 7'h63, JALR = 7'h67, JAL = 7'h6f, SYSTEM = 7'h73;
  localparam logic [6:0] BASIC = 7'h00, MULTIPLY = 7'h01, ALTERNATE = 7'h20;
  localparam logic [31:0] ECALL = 32'h0000_0073, EBREAK = 32'h0010_0073;
  localparam logic [4:0] STACK_POINTER = 2;

  typedef enum logic [2:0] {
    IDLE,
    FIRST_FETCH,
    EXECUTE,
    ACCESS,
    DIVIDE
  } state_t;

  state_t state, next_state;
  logic [31:0] registers[32];
  logic [31:0] a, b, result, next_address, extension_result, divider_result;
  logic [2:0] next_fault;
  logic writes, extension_known, divider_done;

  wire [6:0] opcode = instruction[6:0];
  wire [4:0] rd = instruction[11:7];
  wire [2:0] funct3 = instruction[14:12];
  wire [6:0] funct7 = instruction[31:25];

  // The immediates take `instruction` whole, and each uses some of its bits.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic [31:0] immediate(input logic [31:0] i);
    immediate = {{20{i[31]}}, i[31:20]};
  endfunction

  function automatic logic [31:0] store_offset(input logic [31:0] i);
    store_offset = {{20{i[31]}}, i[31:25], i[11:7]};
  endfunction

  function automatic logic [31:0] branch_offset(input logic [31:0] i);
    branch_offset = {{20{i[31]}}, i[7], i[30:25], i[11:8], 1'b0};
  endfunction

  function automatic logic [31:0] jump_offset(input logic [31:0] i);
    jump_offset = {{12{i[31]}}, i[19:12], i[20], i[30:21], 1'b0};
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  function automatic logic [31:0] compute(input logic [2:0] kind, input logic alternate,
                                          input logic [31:0] x, input logic [31:0] y);
    case (kind)
      0: compute = alternate ? x - y : x + y;
      1: compute = x << y[4:0];
      2: compute = 32'($signed(x) < $signed(y));
      3: compute = 32'(x < y);
      4: compute = x ^ y;
      5: compute = 32'($signed({alternate && x[31], x}) >>> y[4:0]);
      6: compute = x | y;
      default: compute = x & y;
    endcase
  endfunction

  // mul, mulh, mulhsu and mulhu
  function automatic logic [31:0] multiply(input logic [1:0] kind, input logic [31:0] x,
                                           input logic [31:0] y);
    logic signed [63:0] product;
    product  = $signed({kind != 3 && x[31], x}) * $signed({kind == 1 && y[31], y});
    multiply = kind == 0 ? product[31:0] : product[63:32];
  endfunction

  function automatic logic is_taken(input logic [2:0] kind, input logic [31:0] x,
                                    input logic [31:0] y);
    is_taken = kind[0] ^ (!kind[2] ? x == y : kind[1] ? x < y : $signed(x) < $signed(y));
  endfunction

  function automatic logic [31:0] extend(input logic [2:0] kind, input logic [31:0] loaded);
    case (kind[1:0])
      0: extend = {{24{!kind[2] && loaded[7]}}, loaded[7:0]};
      1: extend = {{16{!kind[2] && loaded[15]}}, loaded[15:0]};
      default: extend = loaded;
    endcase
  endfunction

  function automatic logic is_legal(input logic [6:0] major, input logic [2:0] f3,
                                    input logic [6:0] f7);
    case (major)
      LUI, AUIPC, JAL: is_legal = 1;
      JALR, FENCE: is_legal = f3 == 0;
      BRANCH: is_legal = f3[2:1] != 1;
      LOAD: is_legal = f3 != 3 && f3 < 6;
      STORE: is_legal = f3 < 3;
      IMMEDIATE: is_legal = f3[1:0] != 1 || f7 == BASIC || (f7 == ALTERNATE && f3 == 5);
      REGISTER:
      is_legal = f7 == BASIC || f7 == MULTIPLY || (f7 == ALTERNATE && (f3 == 0 || f3 == 5));
      default: is_legal = 0;
    endcase
  endfunction

  assign a = instruction[19:15] == 0 ? 0 : registers[instruction[19:15]];
  assign b = instruction[24:20] == 0 ? 0 : registers[instruction[24:20]];
  assign running = state != IDLE;
  assign access = state == ACCESS;

  rv32_extension extension (
      .enable(opcode == CUSTOM),
      .function_code({funct7, funct3}),
      .a,
      .b,
      .known(extension_known),
      .result(extension_result)
  );

  rv32_divider divider (
      .clock,
      .start(state == EXECUTE && next_state == DIVIDE),
      .is_signed(!funct3[0]),
      .wants_remainder(funct3[1]),
      .a,
      .b,
      .done(divider_done),
      .result(divider_result)
  );

  // An idle core takes no branch of this, which keeps it cheap to simulate.
  always_comb begin
    next_state = state;
    next_fault = rv32::FAULT_NONE;
    next_pc = pc + 4;
    next_address = 0;
    result = 0;
    writes = 0;
    if (running) begin
      case (state)
        EXECUTE: begin
          writes = 1;
          case (opcode)
            IMMEDIATE, REGISTER:
            if (opcode == IMMEDIATE || funct7 != MULTIPLY)
              result = compute(funct3, funct7[5] && (opcode == REGISTER || funct3 == 5), a,
                               opcode == REGISTER ? b : immediate(instruction));
            else if (funct3[2]) next_state = DIVIDE;
            else result = multiply(funct3[1:0], a, b);
            BRANCH: begin
              writes = 0;
              if (is_taken(funct3, a, b)) next_pc = pc + branch_offset(instruction);
            end
            LOAD, STORE: begin
              next_state = ACCESS;
              next_address = a +
                  (opcode == LOAD ? immediate(instruction) : store_offset(instruction));
              if ((next_address[1:0] & {funct3[1], |funct3[1:0]}) != 0)
                next_fault = rv32::FAULT_MISALIGNED;
            end
            JAL, JALR: begin
              result  = pc + 4;
              if (opcode == JAL) next_pc = pc + jump_offset(instruction);
              else next_pc = (a + immediate(instruction)) & ~1;
            end
            LUI: result = {instruction[31:12], 12'b0};
            AUIPC: result = pc + {instruction[31:12], 12'b0};
            CUSTOM: result = extension_result;
            SYSTEM: next_state = IDLE;
            default: writes = 0;  // accesses are in order already, so a fence does nothing
          endcase
          if (!is_legal(opcode, funct3, funct7) && !extension_known && instruction != ECALL)
            next_fault = instruction == EBREAK ? rv32::FAULT_BREAK : rv32::FAULT_ILLEGAL;
          if (pc < rv32::CORE_BASE || pc >= code_end || pc[1]) next_fault = rv32::FAULT_FETCH;
        end
        ACCESS: begin
          writes = opcode == LOAD;
          result = extend(funct3, read_data >> {address[1:0], 3'b0});
          if (refused) next_fault = rv32::FAULT_ACCESS;
          else if (done) next_state = EXECUTE;
        end
        DIVIDE: begin
          writes = 1;
          result = divider_result;
          if (divider_done) next_state = EXECUTE;
        end
        default: begin
          next_state = EXECUTE;
          next_pc = pc;
        end
      endcase
      writes = writes && next_state == EXECUTE;
      if (writes && rd == STACK_POINTER && result < stack_floor && next_fault == rv32::FAULT_NONE)
        next_fault = rv32::FAULT_STACK;
      if (next_fault != rv32::FAULT_NONE) next_state = IDLE;
    end
    fetch = next_state == EXECUTE;
  end

  always_ff @(posedge clock) begin
    if (stop) begin
      state <= IDLE;
    end else if (running) begin
      state <= next_state;
      fault <= next_fault;
      if (fetch) begin
        pc <= next_pc;
        retired <= retired + 32'(state != FIRST_FETCH);
        if (writes) registers[rd] <= result;
      end else if (state == EXECUTE) begin
        address <= next_address;
        write_data <= b << {next_address[1:0], 3'b0};
        write_mask <= opcode != STORE ? 0 :
            {{2{funct3[1]}}, |funct3[1:0], 1'b1} << next_address[1:0];
      end
    end else if (start) begin
      state <= FIRST_FETCH;
      fault <= rv32::FAULT_NONE;
      pc <= rv32::CORE_BASE;
      retired <= 0;
    end
  end
endmodule
