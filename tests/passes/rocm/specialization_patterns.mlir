// RUN: opt --iree-rocm-apply-builtin-pdl-patterns="targets=mi300x,gfx942 enable-specialization"
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
func.func @dynamic(%a: tensor<?x?xf16>, %b: tensor<256x?xf16>, %c: tensor<?x256xf32>) -> tensor<?x256xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x?xf16>, tensor<256x?xf16>)
    outs(%c : tensor<?x256xf32>) -> tensor<?x256xf32>
  return %0 : tensor<?x256xf32>
}
func.func @static(%a: tensor<64x64xf16>, %b: tensor<64x64xf16>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<64x64xf16>, tensor<64x64xf16>)
    outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
func.func @other_types(%a: tensor<?x64xf16>, %b: tensor<256x64xf16>, %c: tensor<?x256xf16>) -> tensor<?x256xf16> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x64xf16>, tensor<256x64xf16>)
    outs(%c : tensor<?x256xf16>) -> tensor<?x256xf16>
  return %0 : tensor<?x256xf16>
}
func.func @has_ranges(%a: tensor<?x64xi8>, %b: tensor<64x64xi8>, %c: tensor<?x64xi32>) -> tensor<?x64xi32> {
  %0 = linalg.matmul indexing_maps = #transposed {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umax = 4>, <>, <>]]>} ins(%a, %b : tensor<?x64xi8>, tensor<64x64xi8>)
    outs(%c : tensor<?x64xi32>) -> tensor<?x64xi32>
  return %0 : tensor<?x64xi32>
}

// EXPECTED:
// module {
//   func.func @dynamic(%arg0: tensor<?x?xf16>, %arg1: tensor<256x?xf16>, %arg2: tensor<?x256xf32>) -> tensor<?x256xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umin = 256, udiv = 128>, <umin = 256, udiv = 128>, <umin = 64, udiv = 64>], [<umin = 64, udiv = 64>, <umin = 64, udiv = 64>, <umin = 64, udiv = 64>]]>} ins(%arg0, %arg1 : tensor<?x?xf16>, tensor<256x?xf16>) outs(%arg2 : tensor<?x256xf32>) -> tensor<?x256xf32>
//     return %0 : tensor<?x256xf32>
//   }
//   func.func @static(%arg0: tensor<64x64xf16>, %arg1: tensor<64x64xf16>, %arg2: tensor<64x64xf32>) -> tensor<64x64xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<64x64xf16>, tensor<64x64xf16>) outs(%arg2 : tensor<64x64xf32>) -> tensor<64x64xf32>
//     return %0 : tensor<64x64xf32>
//   }
//   func.func @other_types(%arg0: tensor<?x64xf16>, %arg1: tensor<256x64xf16>, %arg2: tensor<?x256xf16>) -> tensor<?x256xf16> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<?x64xf16>, tensor<256x64xf16>) outs(%arg2 : tensor<?x256xf16>) -> tensor<?x256xf16>
//     return %0 : tensor<?x256xf16>
//   }
//   func.func @has_ranges(%arg0: tensor<?x64xi8>, %arg1: tensor<64x64xi8>, %arg2: tensor<?x64xi32>) -> tensor<?x64xi32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umax = 4>, <>, <>]]>} ins(%arg0, %arg1 : tensor<?x64xi8>, tensor<64x64xi8>) outs(%arg2 : tensor<?x64xi32>) -> tensor<?x64xi32>
//     return %0 : tensor<?x64xi32>
//   }
// }
