// RUN: opt --iree-stream-layout-slices --cse

// The last slice takes the bytes that were freed last, which are the third's.
func.func @static() -> (index, index, index, index, index) {
  %size = arith.constant 100 : index
  %r:5 = stream.resource.pack slices([0, 1] = %size, [0, 3] = %size, [0, 2] = %size, [3, 3] = %size)
  return %r#0, %r#1, %r#2, %r#3, %r#4 : index, index, index, index, index
}

func.func @multiples(%n: index) -> (index, index, index, index) {
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %small = arith.muli %n, %c64 : index
  %large = arith.muli %n, %c256 : index
  %r:4 = stream.resource.pack slices([0, 1] = %large, [1, 2] = %small, [2, 3] = %small)
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}

func.func @unrelated(%a: index, %b: index, %c: index) -> (index, index, index, index) {
  %r:4 = stream.resource.pack slices([0, 1] = %a, [1, 2] = %b, [2, 3] = %c)
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}

// EXPECTED:
// module {
//   func.func @static() -> (index, index, index, index, index) {
//     %c0 = arith.constant 0 : index
//     %c128 = arith.constant 128 : index
//     %c256 = arith.constant 256 : index
//     %c384 = arith.constant 384 : index
//     return %c384, %c0, %c128, %c256, %c256 : index, index, index, index, index
//   }
//   func.func @multiples(%arg0: index) -> (index, index, index, index) {
//     %c256 = arith.constant 256 : index
//     %0 = arith.muli %arg0, %c256 : index
//     %c0 = arith.constant 0 : index
//     %c4 = arith.constant 4 : index
//     %1 = arith.divui %0, %c4 : index
//     %2 = arith.muli %1, %c4 : index
//     %c5 = arith.constant 5 : index
//     %3 = arith.muli %1, %c5 : index
//     return %3, %c0, %2, %c0 : index, index, index, index
//   }
//   func.func @unrelated(%arg0: index, %arg1: index, %arg2: index) -> (index, index, index, index) {
//     %c0 = arith.constant 0 : index
//     %c63 = arith.constant 63 : index
//     %c-64 = arith.constant -64 : index
//     %0 = arith.addi %arg0, %c63 : index
//     %1 = arith.andi %0, %c-64 : index
//     %2 = arith.addi %arg2, %c63 : index
//     %3 = arith.andi %2, %c-64 : index
//     %4 = arith.maxui %1, %3 : index
//     %5 = arith.addi %arg1, %c63 : index
//     %6 = arith.andi %5, %c-64 : index
//     %7 = arith.addi %4, %6 : index
//     return %7, %c0, %4, %c0 : index, index, index, index
//   }
// }
