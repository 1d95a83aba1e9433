// RUN: opt --tilery-emulate-small-floats --cse

// Moving elements converts nothing, and callers still see the float.
func.func @moves(%x: tensor<4xf8E4M3FN>, %keep: i1) -> tensor<4xf8E4M3FN> {
  %ones = arith.constant dense<1.0> : tensor<4xf8E4M3FN>
  %chosen = arith.select %keep, %x, %ones : tensor<4xf8E4M3FN>
  return %chosen : tensor<4xf8E4M3FN>
}

func.func @decodes(%bits: i4) -> f32 {
  %small = arith.bitcast %bits : i4 to f4E2M1FN
  %wide = arith.extf %small : f4E2M1FN to f32
  return %wide : f32
}

// EXPECTED:
// module {
//   func.func @moves(%arg0: tensor<4xi8> {iree.abi.encoding = tensor<4xf8E4M3FN>}, %arg1: i1) -> (tensor<4xi8> {iree.abi.encoding = tensor<4xf8E4M3FN>}) {
//     %cst = arith.constant dense<56> : tensor<4xi8>
//     %0 = arith.select %arg1, %arg0, %cst : tensor<4xi8>
//     return %0 : tensor<4xi8>
//   }
//   func.func @decodes(%arg0: i4) -> f32 {
//     %0 = arith.extui %arg0 : i4 to i32
//     %c-9_i32 = arith.constant -9 : i32
//     %1 = arith.andi %0, %c-9_i32 : i32
//     %c22_i32 = arith.constant 22 : i32
//     %2 = arith.shli %1, %c22_i32 : i32
//     %c1056964608_i32 = arith.constant 1056964608 : i32
//     %3 = arith.addi %2, %c1056964608_i32 : i32
//     %c1249902592_i32 = arith.constant 1249902592 : i32
//     %4 = arith.ori %1, %c1249902592_i32 : i32
//     %cst = arith.constant 4194304.0 : f32
//     %5 = arith.bitcast %4 : i32 to f32
//     %6 = arith.subf %5, %cst : f32
//     %7 = arith.bitcast %6 : f32 to i32
//     %c2_i32 = arith.constant 2 : i32
//     %8 = arith.cmpi slt, %1, %c2_i32 : i32
//     %9 = arith.select %8, %7, %3 : i32
//     %c8_i32 = arith.constant 8 : i32
//     %10 = arith.andi %0, %c8_i32 : i32
//     %c28_i32 = arith.constant 28 : i32
//     %11 = arith.shli %10, %c28_i32 : i32
//     %12 = arith.ori %9, %11 : i32
//     %13 = arith.bitcast %12 : i32 to f32
//     return %13 : f32
//   }
// }
