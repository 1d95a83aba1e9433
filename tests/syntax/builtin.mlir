// RUN: opt --allow-unregistered-dialect --split-input-file
#map = affine_map<(d0, d1)[s0] -> (d0 * 2 + s0, d1 floordiv 4, (d0 + d1) mod 3, d0 - d1)>
!pair = tuple<i1, f32>
module @attributes attributes {test.map = #map, test.type = !pair} {
  "test.scalars"() {a = 1 : i32, b = -2.5 : f32, c = true, d = "text\n\"quoted\"", e, f = 0x7FC00000 : f32, g = 7 : index, h = 1.0e-3, i = 255 : ui8} : () -> ()
  "test.containers"() {a = [1, "two", [3.0 : f16]], b = {inner = @outer::@name}, c = array<i64: 1, -2>, d = array<i32>} : () -> ()
  "test.dense"() {a = dense<1.0> : tensor<2x3xf32>, b = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>, c = dense<[true, false]> : tensor<2xi1>, d = dense<> : tensor<0xf32>, e = dense<"0x0000803F00000040"> : tensor<2xf32>} : () -> ()
  %0:4 = "test.types"() : () -> (tensor<?x4xbf16>, vector<8xf32>, memref<4x?xi64>, (i32) -> (f64, si8))
}

// -----

"test.regions"() ({
^entry(%condition: i1, %x: i32):
  "test.branch"(%condition)[^left, ^right] : (i1) -> ()
^left:
  %sum = arith.addi %x, %x : i32 loc("sum")
  "test.branch"(%sum)[^right] : (i32) -> ()
^right:
  "test.return"() : () -> () loc(fused["a", "file.py":3:4])
}, {
}) : () -> ()

// EXPECTED:
// module @attributes attributes {test.map = affine_map<(d0, d1)[s0] -> (d0 * 2 + s0, d1 floordiv 4, (d0 + d1) mod 3, d0 - d1)>, test.type = tuple<i1, f32>} {
//   "test.scalars"() {a = 1 : i32, b = -2.5 : f32, c = true, d = "text\0A\22quoted\22", e, f = 0x7FC00000 : f32, g = 7 : index, h = 0.001 : f64, i = 255 : ui8} : () -> ()
//   "test.containers"() {a = [1, "two", [3.0 : f16]], b = {inner = @outer::@name}, c = array<i64: 1, -2>, d = array<i32>} : () -> ()
//   "test.dense"() {a = dense<1.0> : tensor<2x3xf32>, b = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>, c = dense<[true, false]> : tensor<2xi1>, d = dense<> : tensor<0xf32>, e = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> ()
//   %0:4 = "test.types"() : () -> (tensor<?x4xbf16>, vector<8xf32>, memref<4x?xi64>, (i32) -> (f64, si8))
// }
//
// // -----
// module {
//   "test.regions"() ({
//   ^bb0(%arg0: i1, %arg1: i32):
//     "test.branch"(%arg0)[^bb1, ^bb2] : (i1) -> ()
//   ^bb1:
//     %0 = arith.addi %arg1, %arg1 : i32
//     "test.branch"(%0)[^bb2] : (i32) -> ()
//   ^bb2:
//     "test.return"() : () -> ()
//   }, {
//   }) : () -> ()
// }
