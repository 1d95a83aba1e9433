// RUN: opt --iree-stream-transformation-pipeline

// These are filled in when the module loads, and take no room in it.
util.global private mutable @cache : tensor<1024x1024xf32>
util.global private @ones = dense<1.0> : tensor<4097xf16>
// Eight bytes that are not the same four twice.
util.global private @wide = dense<1> : tensor<1024xi64>

func.func @f(%i: index) -> (f16, i64) {
  %ones = util.global.load @ones : tensor<4097xf16>
  %wide = util.global.load @wide : tensor<1024xi64>
  %a = flow.tensor.load %ones[%i] : tensor<4097xf16>
  %b = flow.tensor.load %wide[%i] : tensor<1024xi64>
  return %a, %b : f16, i64
}

// EXPECTED:
// module {
//   util.global private @__constants : !stream.resource
//   util.initializer {
//     %0 = stream.resource.constant [dense<1> : tensor<1024xi64>] : !stream.resource
//     util.global.store %0, @__constants : !stream.resource
//     util.return
//   }
//   util.global private mutable @cache : !stream.resource
//   util.global private @ones : !stream.resource
//   util.initializer {
//     %c0_i32 = arith.constant 0 : i32
//     %c4194304 = arith.constant 4194304 : index
//     %c1006648320_i32 = arith.constant 1006648320 : i32
//     %c8196 = arith.constant 8196 : index
//     %c0 = arith.constant 0 : index
//     %0 = stream.resource.alloc : !stream.resource{%c4194304}
//     %1 = stream.resource.alloc : !stream.resource{%c8196}
//     stream.cmd.execute {
//       stream.cmd.fill %c0_i32, %0[%c0 for %c4194304] : i32
//       stream.cmd.fill %c1006648320_i32, %1[%c0 for %c8196] : i32
//     }
//     util.global.store %0, @cache : !stream.resource
//     util.global.store %1, @ones : !stream.resource
//     util.return
//   }
//   func.func @f(%arg0: index) -> (f16, i64) {
//     %0 = util.global.load @__constants : !stream.resource
//     %1 = util.global.load @ones : !stream.resource
//     %c0 = arith.constant 0 : index
//     %c8192 = arith.constant 8192 : index
//     %2 = stream.resource.subview %0[%c0 for %c8192] : !stream.resource
//     %c4097 = arith.constant 4097 : index
//     %3 = arith.cmpi ult, %arg0, %c4097 : index
//     cf.assert %3, "<stdin>:12:8: the index is outside axis 0 of tensor<4097xf16>"
//     %c2 = arith.constant 2 : index
//     %4 = arith.muli %arg0, %c2 : index
//     %5 = stream.resource.load %1[%4] : f16
//     %c1024 = arith.constant 1024 : index
//     %6 = arith.cmpi ult, %arg0, %c1024 : index
//     cf.assert %6, "<stdin>:13:8: the index is outside axis 0 of tensor<1024xi64>"
//     %c8 = arith.constant 8 : index
//     %7 = arith.muli %arg0, %c8 : index
//     %8 = stream.resource.load %2[%7] : i64
//     return %5, %8 : f16, i64
//   }
// }
