// RUN: opt --tilery-add-state-accessors

util.global private @weights = dense<1.0> : tensor<4xf32>
util.global private mutable @rate = 0.5 : f32
util.global private mutable @keys {tilery.dim_names = ["past"]} : tensor<?xf32>
util.global private mutable @codes {tilery.dim_names = ["past"]} : tensor<?xi4>

// EXPECTED:
// module attributes {iree.reflection = {tilery.state.elements = "f32,f32,i8"}} {
//   util.global private @weights = dense<1.0> : tensor<4xf32>
//   util.global private mutable @rate = 0.5 : f32
//   util.global private mutable @keys : tensor<?xf32>
//   util.global private mutable @codes : tensor<?xi4>
//   func.func @__state_save() -> (i64 {iree.abi.name = "rate"}, tensor<?xf32> {iree.abi.name = "keys", tilery.dim_names = ["past"]}, tensor<?xi4> {iree.abi.encoding = i8, iree.abi.name = "codes", tilery.dim_names = ["past"]}) {
//     %0 = util.global.load @rate : f32
//     %1 = util.global.load @keys : tensor<?xf32>
//     %2 = util.global.load @codes : tensor<?xi4>
//     %3 = arith.bitcast %0 : f32 to i32
//     %4 = arith.extui %3 : i32 to i64
//     return %4, %1, %2 : i64, tensor<?xf32>, tensor<?xi4>
//   }
//   func.func @__state_restore(%arg0: i64 {iree.abi.name = "rate"}, %arg1: tensor<?xf32> {iree.abi.name = "keys", tilery.dim_names = ["past"]}, %arg2: tensor<?xi4> {iree.abi.encoding = i8, iree.abi.name = "codes", tilery.dim_names = ["past"]}) {
//     %true = arith.constant true
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg1, %c0 : tensor<?xf32>
//     %c0_1 = arith.constant 0 : index
//     %1 = tensor.dim %arg2, %c0_1 : tensor<?xi4>
//     %2 = arith.cmpi eq, %0, %1 : index
//     cf.assert %2, "'past' must be the same in all tensors of the state"
//     %3 = arith.trunci %arg0 : i64 to i32
//     %4 = arith.bitcast %3 : i32 to f32
//     util.global.store %4, @rate : f32
//     util.global.store %arg1, @keys : tensor<?xf32>
//     util.global.store %arg2, @codes : tensor<?xi4>
//     return
//   }
//   func.func @__state_sizes() -> (i64 {iree.abi.name = "past"}) {
//     %0 = util.global.load @keys : tensor<?xf32>
//     %c0 = arith.constant 0 : index
//     %1 = tensor.dim %0, %c0 : tensor<?xf32>
//     %2 = arith.index_cast %1 : index to i64
//     return %2 : i64
//   }
// }
