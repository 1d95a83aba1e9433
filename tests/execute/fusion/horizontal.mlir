// COMPILE: --enable-pass=iree-dispatch-creation-fuse-horizontal-contractions=variable-weights

// CALL: variable_weights --input="2x2xf32=1 2 3 4" --input="2x16xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32" --input="2x16xf32=4 3 2 1 0 4 3 2 1 0 4 3 2 1 0 4 3 2 1 0 4 3 2 1 0 4 3 2 1 0 4 3" --expected_output="2x16xf32=35 38 41 44 47 50 53 56 59 62 65 68 71 74 77 80 71 78 85 92 99 106 113 120 127 134 141 148 155 162 169 176" --expected_output="2x16xf32=10 7 4 1 8 10 7 4 1 8 10 7 4 1 8 10 24 17 10 3 16 24 17 10 3 16 24 17 10 3 16 24" --expected_output="2x16xf32=177 194 211 228 245 262 279 296 313 330 347 364 381 398 415 432 389 426 463 500 537 574 611 648 685 722 759 796 833 870 907 944"
// The third product has weights that come from the first, and stays apart.
func.func @variable_weights(%x: tensor<2x2xf32>, %u: tensor<2x16xf32>, %v: tensor<2x16xf32>) -> (tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>) {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<2x16xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<2x16xf32>) -> tensor<2x16xf32>
  %a = linalg.matmul ins(%x, %u : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  %b = linalg.matmul ins(%x, %v : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  %c = linalg.matmul ins(%x, %a : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  return %a, %b, %c : tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>
}
