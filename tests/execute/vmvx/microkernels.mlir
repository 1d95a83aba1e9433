// COMPILE: --target=vmvx
// COMPILE: --target=vmvx+nomicrokernels

// CALL: chain --input=3x700xf32=4 --input=3xf32=2 --expected_output=3x700xf32=-7
// CALL: chain --input=3x5xf32=4 --input=3xf32=2 --expected_output=3x5xf32=-7
func.func @chain(%x: tensor<3x?xf32>, %scales: tensor<3xf32>) -> tensor<3x?xf32> {
  %y = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]
  } ins(%scales : tensor<3xf32>) outs(%x : tensor<3x?xf32>) {
  ^bb0(%scale: f32, %old: f32):
    %one = arith.constant 1.0 : f32
    %scaled = arith.mulf %old, %scale : f32
    %new = arith.subf %one, %scaled : f32
    linalg.yield %new : f32
  } -> tensor<3x?xf32>
  return %y : tensor<3x?xf32>
}

// Microkernels take no negative stride.
// CALL: reversed --input="16xi32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15" --expected_output="16xi32=15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0"
func.func @reversed(%x: tensor<16xi32>) -> tensor<16xi32> {
  %y = stablehlo.reverse %x, dims = [0] : tensor<16xi32>
  return %y : tensor<16xi32>
}

// CALL: transposed --input="16x2xi16=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31" --expected_output="2x16xi16=0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 1 3 5 7 9 11 13 15 17 19 21 23 25 27 29 31"
func.func @transposed(%x: tensor<16x2xi16>) -> tensor<2x16xi16> {
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<16x2xi16>) -> tensor<2x16xi16>
  return %y : tensor<2x16xi16>
}

// CALL: stated --input="2x3xi8=1 2 3 4 5 -128" --input="3x3xi8=1 0 2 0 1 2 1 1 -128" --input=2x3xi32=1 --expected_output="2x3xi32=5 6 -377 -123 -122 16403"
func.func @stated(%a: tensor<2x3xi8>, %b: tensor<3x3xi8>, %c: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %sums = linalg.matmul {
    compilation_info = #iree_codegen.compilation_info<
      lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 2, 0], [0, 0, 2], [2, 2, 2]]>,
      translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.vmvx_pipeline>>
  } ins(%a, %b : tensor<2x3xi8>, tensor<3x3xi8>) outs(%c : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %sums : tensor<2x3xi32>
}
