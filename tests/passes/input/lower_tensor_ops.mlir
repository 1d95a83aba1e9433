// RUN: opt --tilery-lower-tensor-ops --canonicalize --cse
func.func @collapse_needs_no_check(%a: tensor<?x4xf32>) -> tensor<?xf32> {
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @expand(%a: tensor<?xf32>, %n: index) -> tensor<?x2xf32> {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

func.func @cast_through_no_rank(%a: tensor<?x4xf32>) -> tensor<2x?xf32> {
  %0 = tensor.cast %a : tensor<?x4xf32> to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}

func.func @generate_and_insert(%n: index) -> tensor<?xindex> {
  %0 = tensor.generate %n {
  ^body(%i: index):
    %square = arith.muli %i, %i : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %first = arith.constant 0 : index
  %1 = tensor.insert %n into %0[%first] : tensor<?xindex>
  return %1 : tensor<?xindex>
}

func.func @padding_value_moves_out(%a: tensor<2xf32>, %x: f32) -> tensor<3xf32> {
  %0 = tensor.pad %a low[1] high[0] {
  ^body(%i: index):
    %negated = arith.negf %x : f32
    tensor.yield %negated : f32
  } : tensor<2xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

func.func @sure_to_fail(%a: tensor<2xf32>, %x: f32) -> (tensor<2xf32>, tensor<3xf32>) {
  %beyond = arith.constant 2 : index
  %0 = tensor.insert %x into %a[%beyond] : tensor<2xf32>
  %1 = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %2 = tensor.cast %1 : tensor<?xf32> to tensor<3xf32>
  return %0, %2 : tensor<2xf32>, tensor<3xf32>
}

// EXPECTED:
// module {
//   func.func @collapse_needs_no_check(%arg0: tensor<?x4xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %c4 = arith.constant 4 : index
//     %1 = arith.muli %0, %c4 : index
//     %2 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<?xf32>{%1}
//     return %2 : tensor<?xf32>
//   }
//   func.func @expand(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?x2xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %c2 = arith.constant 2 : index
//     %1 = arith.muli %arg1, %c2 : index
//     %2 = arith.cmpi eq, %0, %1 : index
//     cf.assert %2, "<stdin>:8:8: the new shape does not have the tensor's number of elements"
//     %3 = flow.tensor.reshape %arg0 : tensor<?xf32>{%0} -> tensor<?x2xf32>{%arg1}
//     return %3 : tensor<?x2xf32>
//   }
//   func.func @cast_through_no_rank(%arg0: tensor<?x4xf32>) -> tensor<2x?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %c2 = arith.constant 2 : index
//     %1 = arith.cmpi eq, %0, %c2 : index
//     cf.assert %1, "<stdin>:14:8: the tensor is not a tensor<2x?xf32> (axis 0)"
//     %c4 = arith.constant 4 : index
//     %2 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<2x?xf32>{%c4}
//     return %2 : tensor<2x?xf32>
//   }
//   func.func @generate_and_insert(%arg0: index) -> tensor<?xindex> {
//     %0 = tensor.empty(%arg0) : tensor<?xindex>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%0 : tensor<?xindex>) {
//     ^bb0(%arg1: index):
//       %2 = linalg.index 0 : index
//       %3 = arith.muli %2, %2 : index
//       linalg.yield %3 : index
//     } -> tensor<?xindex>
//     %4 = tensor.empty() : tensor<1xindex>
//     %5 = linalg.fill ins(%arg0 : index) outs(%4 : tensor<1xindex>) -> tensor<1xindex>
//     %c-1 = arith.constant -1 : index
//     %6 = arith.addi %arg0, %c-1 : index
//     %c0 = arith.constant 0 : index
//     %7 = arith.cmpi sge, %6, %c0 : index
//     cf.assert %7, "<stdin>:25:8: the slice leaves its tensor along axis 0"
//     %8 = tensor.insert_slice %5 into %1[0] [1] [1] : tensor<1xindex> into tensor<?xindex>
//     return %8 : tensor<?xindex>
//   }
//   func.func @padding_value_moves_out(%arg0: tensor<2xf32>, %arg1: f32) -> tensor<3xf32> {
//     %0 = arith.negf %arg1 : f32
//     %1 = tensor.pad %arg0 low[1] high[0] {
//     ^bb0(%arg2: index):
//       tensor.yield %0 : f32
//     } : tensor<2xf32> to tensor<3xf32>
//     return %1 : tensor<3xf32>
//   }
//   func.func @sure_to_fail(%arg0: tensor<2xf32>, %arg1: f32) -> (tensor<2xf32>, tensor<3xf32>) {
//     %false = arith.constant false
//     cf.assert %false, "<stdin>:40:8: the slice leaves its tensor along axis 0"
//     cf.assert %false, "<stdin>:42:8: the tensor is not a tensor<3xf32> (axis 0)"
//     %0 = tensor.empty() : tensor<3xf32>
//     return %arg0, %0 : tensor<2xf32>, tensor<3xf32>
//   }
// }
