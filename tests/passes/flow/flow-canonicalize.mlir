// RUN: opt --iree-flow-canonicalize --cse

func.func @affine(%n: index) -> index {
  %y = affine.apply affine_map<()[n] -> (n * 3 + 1)>()[%n]
  return %y : index
}

func.func @pads(%x: tensor<2xf32>) -> tensor<8xf32> {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %a = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<2xf32> to tensor<3xf32>
  %b = tensor.pad %a low[1] high[3] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<3xf32> to tensor<7xf32>
  %other_value = tensor.pad %b low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<7xf32> to tensor<8xf32>
  return %other_value : tensor<8xf32>
}

func.func @no_elements(%x: tensor<0x?xf32>, %n: index) -> (tensor<0x?xf32>, tensor<3x0xf32>) {
  %tied = flow.tensor.tie_shape %x : tensor<0x?xf32>{%n}
  %reshaped = flow.tensor.reshape %x : tensor<0x?xf32>{%n} -> tensor<3x0xf32>
  return %tied, %reshaped : tensor<0x?xf32>, tensor<3x0xf32>
}

func.func @whole_insertion(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %sized = flow.tensor.tie_shape %x : tensor<?xf32>{%n}
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = tensor.insert_slice %sized into %empty[0] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %y : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @affine(%arg0: index) -> index {
//     %c1 = arith.constant 1 : index
//     %c3 = arith.constant 3 : index
//     %0 = arith.muli %arg0, %c3 : index
//     %1 = arith.addi %0, %c1 : index
//     return %1 : index
//   }
//   func.func @pads(%arg0: tensor<2xf32>) -> tensor<8xf32> {
//     %cst = arith.constant 1.0 : f32
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = tensor.pad %arg0 low[2] high[3] {
//     ^bb0(%arg1: index):
//       tensor.yield %cst_1 : f32
//     } : tensor<2xf32> to tensor<7xf32>
//     %1 = tensor.pad %0 low[1] high[0] {
//     ^bb0(%arg2: index):
//       tensor.yield %cst : f32
//     } : tensor<7xf32> to tensor<8xf32>
//     return %1 : tensor<8xf32>
//   }
//   func.func @no_elements(%arg0: tensor<0x?xf32>, %arg1: index) -> (tensor<0x?xf32>, tensor<3x0xf32>) {
//     %0 = flow.tensor.empty : tensor<0x?xf32>{%arg1}
//     %1 = flow.tensor.empty : tensor<3x0xf32>
//     return %0, %1 : tensor<0x?xf32>, tensor<3x0xf32>
//   }
//   func.func @whole_insertion(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
//     %0 = flow.tensor.tie_shape %arg0 : tensor<?xf32>{%arg1}
//     return %0 : tensor<?xf32>
//   }
// }
