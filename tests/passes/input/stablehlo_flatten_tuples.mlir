// RUN: opt --stablehlo-flatten-tuples --stablehlo-legalize-to-linalg --canonicalize
// The token goes, the counter becomes a scalar, and the tensor that the body returns unchanged stays outside.
func.func @main(%t: tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>> {name = "state"}) -> tensor<i32> {
  %c = stablehlo.constant dense<3> : tensor<i32>
  %0 = stablehlo.while(%s = %t) : tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>
  cond {
    %i = stablehlo.get_tuple_element %s[0] : (tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>) -> tensor<i32>
    %more = stablehlo.compare LT, %i, %c : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %i = stablehlo.get_tuple_element %s[0] : (tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>) -> tensor<i32>
    %rest = stablehlo.get_tuple_element %s[1] : (tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>) -> tuple<tensor<2xf32>, !stablehlo.token>
    %j = stablehlo.add %i, %c : tensor<i32>
    %next = stablehlo.tuple %j, %rest : tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>
    stablehlo.return %next : tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>
  }
  %1 = stablehlo.get_tuple_element %0[0] : (tuple<tensor<i32>, tuple<tensor<2xf32>, !stablehlo.token>>) -> tensor<i32>
  return %1 : tensor<i32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<i32> {name = "state"}, %arg1: tensor<2xf32> {name = "state"}) -> tensor<i32> {
//     %0 = tensor.extract %arg0[] : tensor<i32>
//     %1 = scf.while (%arg2 = %0) : (i32) -> i32 {
//       %c3_i32 = arith.constant 3 : i32
//       %2 = arith.cmpi slt, %arg2, %c3_i32 : i32
//       scf.condition(%2) %arg2 : i32
//     } do {
//     ^bb0(%arg3: i32):
//       %c3_i32_1 = arith.constant 3 : i32
//       %3 = arith.addi %arg3, %c3_i32_1 : i32
//       scf.yield %3 : i32
//     }
//     %4 = tensor.from_elements %1 : tensor<i32>
//     return %4 : tensor<i32>
//   }
// }
