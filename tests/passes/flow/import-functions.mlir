// RUN: opt --tilery-flow-import-functions

flow.func private @host.update(%x: tensor<2x?xf32>, %by: f32) -> (i32, %x as tensor<?x2xi32>)

func.func @f(%x: tensor<2x?xf32>, %n: index, %by: f32) -> (i32, tensor<?x2xi32>) {
  %0:2 = flow.call @host.update(%x, %by) : (tensor<2x?xf32>{%n}, f32) -> (i32, %x as tensor<?x2xi32>{%n})
  return %0#0, %0#1 : i32, tensor<?x2xi32>
}

// EXPECTED:
// module {
//   func.func private @host.update(tensor<2x?xf32>, f32) -> (i32, tensor<?x2xi32>)
//   func.func @f(%arg0: tensor<2x?xf32>, %arg1: index, %arg2: f32) -> (i32, tensor<?x2xi32>) {
//     %0:2 = call @host.update(%arg0, %arg2) : (tensor<2x?xf32>, f32) -> (i32, tensor<?x2xi32>)
//     %c0 = arith.constant 0 : index
//     %1 = tensor.dim %0#1, %c0 : tensor<?x2xi32>
//     %2 = arith.cmpi eq, %1, %arg1 : index
//     cf.assert %2, "result 1 of host.update has another size along axis 0 than its flow.call states"
//     %3 = flow.tensor.tie_shape %0#1 : tensor<?x2xi32>{%arg1}
//     return %0#0, %3 : i32, tensor<?x2xi32>
//   }
// }
