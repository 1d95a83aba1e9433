// RUN: opt
util.global private @plain = #flow.parameter.named<"bias"> : tensor<4xf32>
util.global private mutable @scoped = #stream.parameter.named<"model"::"layer.0.weight"> : tensor<2x2xi8>
util.global private @configured = #flow.parameter.named<"model"::"table", {length = 16 : i64, offset = 64 : i64}> : tensor<4xf32>
util.global private @untyped : tensor<4xf32> = #flow.parameter.named<"bias">

// EXPECTED:
// module {
//   util.global private @plain = #flow.parameter.named<"bias"> : tensor<4xf32>
//   util.global private mutable @scoped = #stream.parameter.named<"model"::"layer.0.weight"> : tensor<2x2xi8>
//   util.global private @configured = #flow.parameter.named<"model"::"table", {length = 16 : i64, offset = 64 : i64}> : tensor<4xf32>
//   util.global private @untyped : tensor<4xf32> = #flow.parameter.named<"bias">
// }
