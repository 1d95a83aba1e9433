// RUN: opt
#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
!square = tensor<4x4xf32>
!row = tensor<4xf32>

func.func @core(%a: !square, %v: !row, %at: tensor<4xindex>, %x: f32) {
  %0 = linalg.fill ins(%x : f32) outs(%v : !row) -> !row
  %1:2 = linalg.generic {indexing_maps = [#ij, #i, #i], iterator_types = ["parallel", "reduction"], doc = "last"}
      ins(%a : !square) outs(%0, %at : !row, tensor<4xindex>) attrs = {some.note} {
  ^body(%in: f32, %value: f32, %position: index):
    %j = linalg.index 1 : index
    linalg.yield %in, %j : f32, index
  } -> (!row, tensor<4xindex>)
  return
}

func.func @products(%a: !square, %v: !row, %q: tensor<4x4xi8>, %sums: tensor<4x4xi32>, %zero: i32) {
  %0 = linalg.matmul ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %1 = linalg.matmul indexing_maps = [#mk, #nk, #mn] {cast = #linalg.type_fn<cast_unsigned>}
      ins(%q, %q : tensor<4x4xi8>, tensor<4x4xi8>) outs(%sums : tensor<4x4xi32>) -> tensor<4x4xi32>
  %2 = linalg.contract indexing_maps = [#mk, #nk, #mn] ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %3 = linalg.matvec ins(%a, %v : !square, !row) outs(%v : !row) -> !row
  %4 = linalg.quantized_matmul ins(%q, %q, %zero, %zero : tensor<4x4xi8>, tensor<4x4xi8>, i32, i32)
      outs(%sums : tensor<4x4xi32>) -> tensor<4x4xi32>
  return
}

func.func @windows(%in: tensor<1x9x2xf32>, %filter: tensor<3x2x2xf32>, %window: tensor<5xf32>, %out: tensor<1x3x2xf32>) {
  %0 = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<2> : vector<1xi64>}
      ins(%in, %filter : tensor<1x9x2xf32>, tensor<3x2x2xf32>) outs(%out : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  %1 = linalg.pooling_nwc_max ins(%in, %window : tensor<1x9x2xf32>, tensor<5xf32>)
      outs(%out : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  return
}

func.func @moves(%a: !square, %v: !row, %tiled: tensor<2x?x3x?xf32>, %x: f32, %n: index) {
  %0 = linalg.copy ins(%a : !square) outs(%a : !square) -> !square
  %1 = linalg.transpose ins(%a : !square) outs(%a : !square) permutation = [1, 0]
  %2 = linalg.broadcast ins(%v : !row) outs(%a : !square) dimensions = [0] {some.note}
  %3 = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %n]
      into %tiled : !square -> tensor<2x?x3x?xf32>
  %4 = linalg.unpack %3 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %n]
      into %a : tensor<2x?x3x?xf32> -> !square
  return
}

func.func @functions(%a: !square, %v: !row) {
  %0 = linalg.elementwise <tanh> ins(%a : !square) outs(%a : !square) -> !square
  %1 = linalg.elementwise <sub> indexing_maps = [#ij, #i, #ij] ins(%a, %v : !square, !row) outs(%a : !square) -> !square
  %2 = linalg.map { arith.mulf } ins(%a, %a : !square, !square) outs(%a : !square)
  %3 = linalg.reduce { arith.subf {fastmath = #arith.fastmath<nnan>} } ins(%a : !square) outs(%v : !row) dimensions = [1]
  %4:2 = linalg.reduce ins(%a, %0 : !square, !square) outs(%v, %3 : !row, !row) dimensions = [0]
    (%first: f32, %second: f32, %sum: f32, %largest: f32) {
      %added = arith.addf %first, %sum : f32
      %larger = arith.maximumf %second, %largest : f32
      linalg.yield %added, %larger : f32, f32
    }
  %5 = linalg.softmax dimension(1) ins(%a : !square) outs(%a : !square) -> !square
  return
}

// EXPECTED:
// module {
//   func.func @core(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xindex>, %arg3: f32) {
//     %0 = linalg.fill ins(%arg3 : f32) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
//     %1:2 = linalg.generic {doc = "last", indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<4x4xf32>) outs(%0, %arg2 : tensor<4xf32>, tensor<4xindex>) attrs = {some.note} {
//     ^bb0(%arg6: f32, %arg7: f32, %arg8: index):
//       %2 = linalg.index 1 : index
//       linalg.yield %arg6, %2 : f32, index
//     } -> (tensor<4xf32>, tensor<4xindex>)
//     return
//   }
//   func.func @products(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4x4xi8>, %arg3: tensor<4x4xi32>, %arg4: i32) {
//     %0 = linalg.matmul ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %3 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg2, %arg2 : tensor<4x4xi8>, tensor<4x4xi8>) outs(%arg3 : tensor<4x4xi32>) -> tensor<4x4xi32>
//     %8 = linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %11 = linalg.matvec ins(%arg0, %arg1 : tensor<4x4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
//     %14 = linalg.quantized_matmul ins(%arg2, %arg2, %arg4, %arg4 : tensor<4x4xi8>, tensor<4x4xi8>, i32, i32) outs(%arg3 : tensor<4x4xi32>) -> tensor<4x4xi32>
//     return
//   }
//   func.func @windows(%arg0: tensor<1x9x2xf32>, %arg1: tensor<3x2x2xf32>, %arg2: tensor<5xf32>, %arg3: tensor<1x3x2xf32>) {
//     %0 = linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<2> : vector<1xi64>} ins(%arg0, %arg1 : tensor<1x9x2xf32>, tensor<3x2x2xf32>) outs(%arg3 : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
//     %3 = linalg.pooling_nwc_max ins(%arg0, %arg2 : tensor<1x9x2xf32>, tensor<5xf32>) outs(%arg3 : tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
//     return
//   }
//   func.func @moves(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<2x?x3x?xf32>, %arg3: f32, %arg4: index) {
//     %0 = linalg.copy ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %1 = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0]
//     %2 = linalg.broadcast ins(%arg1 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [0] {some.note}
//     %3 = linalg.pack %arg0 padding_value(%arg3 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %arg4] into %arg2 : tensor<4x4xf32> -> tensor<2x?x3x?xf32>
//     %4 = linalg.unpack %3 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [3, %arg4] into %arg0 : tensor<2x?x3x?xf32> -> tensor<4x4xf32>
//     return
//   }
//   func.func @functions(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>) {
//     %0 = linalg.elementwise <tanh> indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>] ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %2 = linalg.elementwise <sub> indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<4x4xf32>, tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %4 = linalg.map ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) (%arg7: f32, %arg8: f32, %arg9: f32) {
//       %5 = arith.mulf %arg7, %arg8 : f32
//       linalg.yield %5 : f32
//     }
//     %6 = linalg.reduce ins(%arg0 : tensor<4x4xf32>) outs(%arg1 : tensor<4xf32>) dimensions = [1] (%arg10: f32, %arg11: f32) {
//       %7 = arith.subf %arg11, %arg10 fastmath<nnan> : f32
//       linalg.yield %7 : f32
//     }
//     %8:2 = linalg.reduce ins(%arg0, %0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg1, %6 : tensor<4xf32>, tensor<4xf32>) dimensions = [0] (%arg12: f32, %arg13: f32, %arg14: f32, %arg15: f32) {
//       %9 = arith.addf %arg12, %arg14 : f32
//       %10 = arith.maximumf %arg13, %arg15 : f32
//       linalg.yield %9, %10 : f32, f32
//     }
//     %11 = linalg.softmax dimension(1) ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     return
//   }
// }
