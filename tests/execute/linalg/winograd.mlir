// The expected values are those of plain convolutions, added to the output.
#tiles = affine_map<(a, b, h, w, n, f, c) -> (a, b, h, w, n, c)>
#filters = affine_map<(a, b, h, w, n, f, c) -> (a, b, c, f)>
#products = affine_map<(a, b, h, w, n, f, c) -> (a, b, h, w, n, f)>

// CALL: two_by_three --input="1x6x4x1xf32=0 0 2 3 -3 -2 2 3 -2 -1 3 -1 -2 2 -2 -1 1 0 -3 -3 3 2 2 0" --input="2x3x3x1xf32=2 -1 0 1 -2 -1 -2 0 2 -2 -1 0 2 -1 0 -1 -2 1" --input=1x4x2x2xf32=1 --expected_output="1x4x2x2xf32=10 4 -10 -13 -6 2 -17 -1 -14 -4 -3 9 -3 0 12 -4"
func.func @two_by_three(%x: tensor<1x6x4x1xf32>, %w: tensor<2x3x3x1xf32>, %y: tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %e0 = tensor.empty() : tensor<4x4x1x2xf32>
  %u = linalg.winograd_filter_transform fmr(F_2_3) ins(%w : tensor<2x3x3x1xf32>) outs(%e0 : tensor<4x4x1x2xf32>) -> tensor<4x4x1x2xf32>
  %e1 = tensor.empty() : tensor<4x4x2x1x1x1xf32>
  %v = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<1x6x4x1xf32>) outs(%e1 : tensor<4x4x2x1x1x1xf32>) -> tensor<4x4x2x1x1x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x4x2x1x1x2xf32>
  %p = linalg.contract indexing_maps = [#tiles, #filters, #products] ins(%v, %u : tensor<4x4x2x1x1x1xf32>, tensor<4x4x1x2xf32>) outs(%zeros : tensor<4x4x2x1x1x2xf32>) -> tensor<4x4x2x1x1x2xf32>
  %0 = linalg.winograd_output_transform fmr(F_2_3) ins(%p : tensor<4x4x2x1x1x2xf32>) outs(%y : tensor<1x4x2x2xf32>) -> tensor<1x4x2x2xf32>
  return %0 : tensor<1x4x2x2xf32>
}

// CALL: four_by_three --input="1x6x6x1xf32=-3 -2 0 0 -3 3 2 3 -3 2 -1 0 3 -2 2 -2 -1 3 -1 0 -1 -3 -1 1 0 2 -1 1 2 3 -1 -3 2 0 3 0" --input="2x3x3x1xf32=-1 -2 0 1 1 2 -1 0 2 -1 -1 2 0 0 1 0 2 1" --input=1x4x4x2xf32=1 --expected_output="1x4x4x2xf32=8 1 5 7 -6 -11 16 11 -3 -9 -6 -2 -3 -8 9 2 -3 6 -8 -7 2 2 8 18 7 -5 9 1 16 8 15 16"
func.func @four_by_three(%x: tensor<1x6x6x1xf32>, %w: tensor<2x3x3x1xf32>, %y: tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> {
  %e0 = tensor.empty() : tensor<6x6x1x2xf32>
  %u = linalg.winograd_filter_transform fmr(F_4_3) ins(%w : tensor<2x3x3x1xf32>) outs(%e0 : tensor<6x6x1x2xf32>) -> tensor<6x6x1x2xf32>
  %e1 = tensor.empty() : tensor<6x6x1x1x1x1xf32>
  %v = linalg.winograd_input_transform fmr(F_4_3) ins(%x : tensor<1x6x6x1xf32>) outs(%e1 : tensor<6x6x1x1x1x1xf32>) -> tensor<6x6x1x1x1x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<6x6x1x1x1x2xf32>
  %p = linalg.contract indexing_maps = [#tiles, #filters, #products] ins(%v, %u : tensor<6x6x1x1x1x1xf32>, tensor<6x6x1x2xf32>) outs(%zeros : tensor<6x6x1x1x1x2xf32>) -> tensor<6x6x1x1x1x2xf32>
  %0 = linalg.winograd_output_transform fmr(F_4_3) ins(%p : tensor<6x6x1x1x1x2xf32>) outs(%y : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %0 : tensor<1x4x4x2xf32>
}

// CALL: two_by_five_along_rows --input="1x2x8x1xf32=-3 -2 0 2 -3 1 2 2 3 -2 0 2 -1 -2 0 -3" --input="2x1x5x1xf32=-1 2 1 2 2 2 -1 0 1 -1" --input=1x2x4x2xf32=1 --expected_output="1x2x4x2xf32=-2 2 1 -7 8 -2 2 8 -4 12 -1 -2 0 -3 -11 9"
func.func @two_by_five_along_rows(%x: tensor<1x2x8x1xf32>, %w: tensor<2x1x5x1xf32>, %y: tensor<1x2x4x2xf32>) -> tensor<1x2x4x2xf32> {
  %e0 = tensor.empty() : tensor<1x6x1x2xf32>
  %u = linalg.winograd_filter_transform fmr(F_2_5) ins(%w : tensor<2x1x5x1xf32>) outs(%e0 : tensor<1x6x1x2xf32>) -> tensor<1x6x1x2xf32>
  %e1 = tensor.empty() : tensor<1x6x2x2x1x1xf32>
  %v = linalg.winograd_input_transform fmr(F_2_5) ins(%x : tensor<1x2x8x1xf32>) outs(%e1 : tensor<1x6x2x2x1x1xf32>) -> tensor<1x6x2x2x1x1xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x6x2x2x1x2xf32>
  %p = linalg.contract indexing_maps = [#tiles, #filters, #products] ins(%v, %u : tensor<1x6x2x2x1x1xf32>, tensor<1x6x1x2xf32>) outs(%zeros : tensor<1x6x2x2x1x2xf32>) -> tensor<1x6x2x2x1x2xf32>
  %0 = linalg.winograd_output_transform fmr(F_2_5) ins(%p : tensor<1x6x2x2x1x2xf32>) outs(%y : tensor<1x2x4x2xf32>) -> tensor<1x2x4x2xf32>
  return %0 : tensor<1x2x4x2xf32>
}

// CALL: open_sizes --input="1x1x4x1xf32=1 2 4 8" --input=1x4x1x1x1x1xf32=9 --expected_output="1x4x1x1x1x1xf32=3 2 6 6"
// FAILS: "axis 2" open_sizes --input="1x1x4x1xf32=1 2 4 8" --input=1x4x1x2x1x1xf32=9
func.func @open_sizes(%x: tensor<?x?x?x?xf32>, %v: tensor<1x4x?x?x?x?xf32>) -> tensor<1x4x?x?x?x?xf32> {
  %0 = linalg.winograd_input_transform fmr(F_2_3) ins(%x : tensor<?x?x?x?xf32>) outs(%v : tensor<1x4x?x?x?x?xf32>) -> tensor<1x4x?x?x?x?xf32>
  return %0 : tensor<1x4x?x?x?x?xf32>
}
