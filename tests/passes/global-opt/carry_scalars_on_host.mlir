// RUN: opt --tilery-carry-scalars-on-host --canonicalize
// The counter and the condition become scalars. %picked comes from a kernel, so it stays a tensor.
#none = affine_map<() -> ()>
func.func @main(%first: tensor<i32>, %limit: tensor<i32>, %table: tensor<8xi32>) -> (tensor<i32>, tensor<i32>) {
  %r:2 = scf.while (%count = %first, %picked = %first) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %empty = tensor.empty() : tensor<i1>
    %less = linalg.generic {indexing_maps = [#none, #none, #none], iterator_types = []}
        ins(%count, %limit : tensor<i32>, tensor<i32>) outs(%empty : tensor<i1>) {
    ^bb0(%a: i32, %b: i32, %unused: i1):
      %holds = arith.cmpi slt, %a, %b : i32
      linalg.yield %holds : i1
    } -> tensor<i1>
    %goes_on = tensor.extract %less[] : tensor<i1>
    scf.condition(%goes_on) %count, %picked : tensor<i32>, tensor<i32>
  } do {
  ^bb0(%count: tensor<i32>, %picked: tensor<i32>):
    %empty = tensor.empty() : tensor<i32>
    %doubled = linalg.generic {indexing_maps = [#none, #none], iterator_types = []}
        ins(%count : tensor<i32>) outs(%empty : tensor<i32>) {
    ^bb0(%a: i32, %unused: i32):
      %sum = arith.addi %a, %a : i32
      linalg.yield %sum : i32
    } -> tensor<i32>
    %entry = tensor.extract_slice %table[3] [1] [1] : tensor<8xi32> to tensor<i32>
    scf.yield %doubled, %entry : tensor<i32>, tensor<i32>
  }
  return %r#0, %r#1 : tensor<i32>, tensor<i32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: tensor<8xi32>) -> (tensor<i32>, tensor<i32>) {
//     %0 = tensor.extract %arg0[] : tensor<i32>
//     %1 = tensor.extract %arg1[] : tensor<i32>
//     %2:2 = scf.while (%arg3 = %0, %arg4 = %arg0) : (i32, tensor<i32>) -> (i32, tensor<i32>) {
//       %3 = arith.cmpi slt, %arg3, %1 : i32
//       scf.condition(%3) %arg3, %arg4 : i32, tensor<i32>
//     } do {
//     ^bb0(%arg5: i32, %arg6: tensor<i32>):
//       %4 = tensor.extract_slice %arg2[3] [1] [1] : tensor<8xi32> to tensor<i32>
//       %5 = arith.addi %arg5, %arg5 : i32
//       scf.yield %5, %4 : i32, tensor<i32>
//     }
//     %6 = tensor.from_elements %2#0 : tensor<i32>
//     return %6, %2#1 : tensor<i32>, tensor<i32>
//   }
// }
