// RUN: opt --tilery-check-tied-shapes --tilery-raise-flow-tensor-ops --canonicalize --cse

func.func @f(%x: tensor<?xf32>, %n: index, %value: f32) -> (tensor<4xf32>, f32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %tied = flow.tensor.tie_shape %x : tensor<?xf32>{%n}
  %part = flow.tensor.slice %tied[%c1 for %c2] : tensor<?xf32>{%n} -> tensor<2xf32>
  %all = flow.tensor.splat %value : tensor<4xf32>
  %updated = flow.tensor.update %part, %all[%c2] : tensor<2xf32> -> tensor<4xf32>
  %stored = flow.tensor.store %value, %updated[%c2] : tensor<4xf32>
  %element = flow.tensor.load %part[%c1] : tensor<2xf32>
  return %stored, %element : tensor<4xf32>, f32
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<?xf32>, %arg1: index, %arg2: f32) -> (tensor<4xf32>, f32) {
//     %c1 = arith.constant 1 : index
//     %c2 = arith.constant 2 : index
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = arith.cmpi eq, %0, %arg1 : index
//     cf.assert %1, "<stdin>:6:11: the operand does not have the size that is stated (axis 0)"
//     %2 = flow.tensor.tie_shape %arg0 : tensor<?xf32>{%arg1}
//     %c-3 = arith.constant -3 : index
//     %3 = arith.addi %arg1, %c-3 : index
//     %4 = arith.cmpi sge, %3, %c0 : index
//     cf.assert %4, "<stdin>:7:11: the slice leaves its tensor along axis 0"
//     %c-2 = arith.constant -2 : index
//     %5 = arith.addi %arg1, %c-2 : index
//     %6 = arith.cmpi sge, %5, %c0 : index
//     cf.assert %6, "<stdin>:7:11: the slice leaves its tensor along axis 0"
//     %7 = tensor.extract_slice %2[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
//     %8 = tensor.empty() : tensor<4xf32>
//     %9 = linalg.fill ins(%arg2 : f32) outs(%8 : tensor<4xf32>) -> tensor<4xf32>
//     %10 = tensor.insert_slice %7 into %9[2] [2] [1] : tensor<2xf32> into tensor<4xf32>
//     %11 = tensor.insert %arg2 into %10[%c2] : tensor<4xf32>
//     %12 = tensor.extract %7[%c1] : tensor<2xf32>
//     return %11, %12 : tensor<4xf32>, f32
//   }
// }
