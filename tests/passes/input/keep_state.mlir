// RUN: opt --tilery-keep-state

// The caches share a batch and a length, so neither is checked against the other. The batch comes from the new rows.
module attributes {tilery.state = ["arg0=output0", "arg1=output1"]} {
  func.func @main(%keys: tensor<?x?xf32>, %values: tensor<?x?xf32>, %new: tensor<?x1xf32>)
      -> (tensor<?x?xf32>, tensor<?x?xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %batch = tensor.dim %new, %c0 : tensor<?x1xf32>
    %key_batch = tensor.dim %keys, %c0 : tensor<?x?xf32>
    %value_batch = tensor.dim %values, %c0 : tensor<?x?xf32>
    %key_count = tensor.dim %keys, %c1 : tensor<?x?xf32>
    %value_count = tensor.dim %values, %c1 : tensor<?x?xf32>
    %keys_fit = arith.cmpi eq, %key_batch, %batch : index
    cf.assert %keys_fit, "batch of the keys"
    %values_fit = arith.cmpi eq, %value_batch, %batch : index
    cf.assert %values_fit, "batch of the values"
    %counts_agree = arith.cmpi eq, %key_count, %value_count : index
    cf.assert %counts_agree, "lengths"
    %all_keys = tensor.concat dim(1) %keys, %new : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
    %all_values = tensor.concat dim(1) %values, %new : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
    return %all_keys, %all_values : tensor<?x?xf32>, tensor<?x?xf32>
  }
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.state.length = "length", tilery.state.reset = "reset", tilery.state.truncate = "truncate"}} {
//   util.global private mutable @arg0 {tilery.dim_names = ["arg0.shape[0]", "arg0.shape[1]"]} : tensor<?x?xf32>
//   util.global private mutable @arg1 {tilery.dim_names = ["arg0.shape[0]", "arg0.shape[1]"]} : tensor<?x?xf32>
//   func.func @main(%arg0: tensor<?x1xf32>) {
//     %0 = util.global.load @arg0 : tensor<?x?xf32>
//     %1 = util.global.load @arg0 : tensor<?x?xf32>
//     %c1 = arith.constant 1 : index
//     %2 = tensor.dim %1, %c1 : tensor<?x?xf32>
//     %c0 = arith.constant 0 : index
//     %3 = arith.cmpi eq, %2, %c0 : index
//     %4 = tensor.dim %0, %c0 : tensor<?x?xf32>
//     %5 = tensor.dim %arg0, %c0 : tensor<?x1xf32>
//     %6 = arith.cmpi eq, %4, %5 : index
//     %7 = arith.ori %3, %6 : i1
//     cf.assert %7, "'arg0.shape[0]' of the state must equal dimension 0 of input 'arg2'; reset the state to change it"
//     %8 = arith.cmpi ne, %4, %5 : index
//     scf.if %8 {
//       %9 = tensor.empty(%5, %2) : tensor<?x?xf32>
//       util.global.store %9, @arg0 : tensor<?x?xf32>
//       util.global.store %9, @arg1 : tensor<?x?xf32>
//     }
//     %10 = util.global.load @arg0 : tensor<?x?xf32>
//     %11 = util.global.load @arg1 : tensor<?x?xf32>
//     %12 = tensor.dim %10, %c1 : tensor<?x?xf32>
//     %13 = flow.tensor.tie_shape %10 : tensor<?x?xf32>{%5, %12}
//     %14 = flow.tensor.tie_shape %11 : tensor<?x?xf32>{%5, %12}
//     %15 = tensor.concat dim(1) %13, %arg0 : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
//     %16 = tensor.concat dim(1) %14, %arg0 : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
//     util.global.store %15, @arg0 : tensor<?x?xf32>
//     util.global.store %16, @arg1 : tensor<?x?xf32>
//     return
//   }
//   func.func @reset() {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.empty(%c0, %c0) : tensor<?x?xf32>
//     util.global.store %0, @arg0 : tensor<?x?xf32>
//     util.global.store %0, @arg1 : tensor<?x?xf32>
//     return
//   }
//   func.func @length() -> (i64 {iree.abi.name = "length"}) {
//     %0 = util.global.load @arg0 : tensor<?x?xf32>
//     %c1 = arith.constant 1 : index
//     %1 = tensor.dim %0, %c1 : tensor<?x?xf32>
//     %2 = arith.index_cast %1 : index to i64
//     return %2 : i64
//   }
//   func.func @truncate(%arg0: i64 {iree.abi.name = "length"}) {
//     %0 = arith.index_cast %arg0 : i64 to index
//     %1 = util.global.load @arg0 : tensor<?x?xf32>
//     %2 = util.global.load @arg1 : tensor<?x?xf32>
//     %c1 = arith.constant 1 : index
//     %3 = tensor.dim %1, %c1 : tensor<?x?xf32>
//     %4 = arith.cmpi ule, %0, %3 : index
//     cf.assert %4, "the length must be from 0 to the state's 'arg0.shape[1]'"
//     %c0 = arith.constant 0 : index
//     %5 = tensor.dim %1, %c0 : tensor<?x?xf32>
//     %6 = tensor.extract_slice %1[0, 0] [%5, %0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
//     util.global.store %6, @arg0 : tensor<?x?xf32>
//     %7 = tensor.dim %2, %c0 : tensor<?x?xf32>
//     %8 = tensor.extract_slice %2[0, 0] [%7, %0] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
//     util.global.store %8, @arg1 : tensor<?x?xf32>
//     return
//   }
// }
