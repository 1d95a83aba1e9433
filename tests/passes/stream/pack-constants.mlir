// RUN: opt --iree-stream-pack-constants --cse

func.func @f() -> (!stream.resource, !stream.resource) {
  %a = stream.resource.constant [dense<1.0> : tensor<20xf32>] : !stream.resource
  %b = stream.resource.constant [dense<[1, 2]> : tensor<2xi8>] : !stream.resource
  return %a, %b : !stream.resource, !stream.resource
}

func.func @g() -> (!stream.resource, !stream.resource) {
  %again = stream.resource.constant [dense<[1, 2]> : tensor<2xi8>] : !stream.resource
  %empty = stream.resource.constant [dense<> : tensor<0xi8>] : !stream.resource
  return %again, %empty : !stream.resource, !stream.resource
}

// EXPECTED:
// module {
//   util.global private @__constants : !stream.resource
//   util.initializer {
//     %0 = stream.resource.constant [dense<1.0> : tensor<20xf32>, dense<[1, 2]> : tensor<2xi8>] : !stream.resource
//     util.global.store %0, @__constants : !stream.resource
//     util.return
//   }
//   func.func @f() -> (!stream.resource, !stream.resource) {
//     %0 = util.global.load @__constants : !stream.resource
//     %c0 = arith.constant 0 : index
//     %c128 = arith.constant 128 : index
//     %1 = stream.resource.subview %0[%c0 for %c128] : !stream.resource
//     %c64 = arith.constant 64 : index
//     %2 = stream.resource.subview %0[%c128 for %c64] : !stream.resource
//     return %1, %2 : !stream.resource, !stream.resource
//   }
//   func.func @g() -> (!stream.resource, !stream.resource) {
//     %0 = util.global.load @__constants : !stream.resource
//     %c128 = arith.constant 128 : index
//     %c64 = arith.constant 64 : index
//     %1 = stream.resource.subview %0[%c128 for %c64] : !stream.resource
//     %c0 = arith.constant 0 : index
//     %2 = stream.resource.subview %0[%c0 for %c0] : !stream.resource
//     return %1, %2 : !stream.resource, !stream.resource
//   }
// }
