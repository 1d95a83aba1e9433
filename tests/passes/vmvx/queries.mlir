// RUN: opt --tilery-codegen-resolve-tile-size-queries --split-input-file --verify-diagnostics

#rhs = #iree_encoding.encoding<operand_index = 1, op_type = matmul, element_types = [i8, i8, i32]>
module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
  func.func @asks_the_runtime() -> (index, index) {
    %sizes:2 = iree_codegen.query_tile_sizes tensor<64x32xi8, #rhs> -> index, index
    return %sizes#0, %sizes#1 : index, index
  }
}

// -----

#sums = #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32]>
module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2"}>} {
  func.func @knows_the_registers() -> (index, index) {
    %sizes:2 = iree_codegen.query_tile_sizes tensor<?x?xf32, #sums> -> index, index
    return %sizes#0, %sizes#1 : index, index
  }
}

// -----

func.func @has_no_role() -> index {
  // expected-error @+1 {{tile sizes are known only for the two axes of an operand of a matrix product}}
  %size = iree_codegen.query_tile_sizes tensor<?xf32> -> index
  return %size : index
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
//   func.func @asks_the_runtime() -> (index, index) {
//     %c66050_i32 = arith.constant 66050 : i32
//     %c64 = arith.constant 64 : index
//     %c32 = arith.constant 32 : index
//     %0:2 = iree_codegen.ukernel.generic "vmvx.query_tile_sizes.2d" ins(%c64, %c32, %c66050_i32 : index, index, i32) -> index, index
//     return %0#0, %0#1 : index, index
//   }
// }
//
// // -----
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2"}>} {
//   func.func @knows_the_registers() -> (index, index) {
//     %c6 = arith.constant 6 : index
//     %c16 = arith.constant 16 : index
//     return %c6, %c16 : index, index
//   }
// }
