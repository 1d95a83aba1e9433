// RUN: opt --tilery-hoist-body-loads

util.global private mutable @count : i32

// The second body changes what it loads.
func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %once = linalg.map outs(%x : tensor<2xi32>) (%old: i32) {
    %count = util.global.load @count : i32
    linalg.yield %count : i32
  }
  %each_time = linalg.map outs(%once : tensor<2xi32>) (%old: i32) {
    %count = util.global.load @count : i32
    util.global.store %old, @count : i32
    linalg.yield %count : i32
  }
  return %each_time : tensor<2xi32>
}

// EXPECTED:
// module {
//   util.global private mutable @count : i32
//   func.func @main(%arg0: tensor<2xi32>) -> tensor<2xi32> {
//     %0 = util.global.load @count : i32
//     %1 = linalg.map outs(%arg0 : tensor<2xi32>) (%arg1: i32) {
//       linalg.yield %0 : i32
//     }
//     %2 = linalg.map outs(%1 : tensor<2xi32>) (%arg2: i32) {
//       %3 = util.global.load @count : i32
//       util.global.store %arg2, @count : i32
//       linalg.yield %3 : i32
//     }
//     return %2 : tensor<2xi32>
//   }
// }
