// Products whose sizes end within a tile. LLVM's back end gets each wrong unless the compiler steers it.
// COMPILE: --target=gfx942

// One comparison chooses the stores for the last tile, and the number of its columns.
// CALL: few_columns --input=2x20x5xf16=2 --input=2x5x3xf16=3 --input=2x20x3xf32=1 --expected_output=2x20x3xf32=31
// CALL: few_columns --input=1x20x70xf16=2 --input=1x70x131xf16=3 --input=1x20x131xf32=1 --expected_output=1x20x131xf32=421
// CALL: few_columns --input=1x20x0xf16=2 --input=1x0x3xf16=3 --input=1x20x3xf32=1 --expected_output=1x20x3xf32=1
func.func @few_columns(%a: tensor<?x20x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x20x?xf32>) -> tensor<?x20x?xf32> {
  %sums = linalg.batch_matmul ins(%a, %b : tensor<?x20x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x20x?xf32>) -> tensor<?x20x?xf32>
  return %sums : tensor<?x20x?xf32>
}

// Only some threads copy a block, so each trip ends in a branch and the next starts with a barrier.
// CALL: few_copies --input=3x50xbf16=2 --input=8x50xbf16=3 --input=3x8xf32=1 --expected_output=3x8xf32=301
func.func @few_copies(%a: tensor<3x?xbf16>, %b: tensor<8x?xbf16>, %c: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %sums = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x4_F32>, workgroup = [48, 32, 0],
          reduction = [0, 0, 2], promote_operands = [1], promotion_types = [#iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config, swizzle = #iree_codegen.xor_shuffle<16, 4>>], read_vectors = [[2, 0, 0], [0, 1, 0]]}>}
      ins(%a, %b : tensor<3x?xbf16>, tensor<8x?xbf16>) outs(%c : tensor<3x8xf32>) -> tensor<3x8xf32>
  return %sums : tensor<3x8xf32>
}

// Each lane sums two products of bytes, of which the last are masked.
// CALL: bytes --input=18x130xi8=3 --input=261xi8=-2 --input=18x9xi32=1 --expected_output=18x9xi32=-779
func.func @bytes(%a: tensor<18x130xi8>, %b: tensor<261xi8>, %c: tensor<18x9xi32>) -> tensor<18x9xi32> {
  %odd = tensor.extract_slice %b[1] [130] [2] : tensor<261xi8> to tensor<130xi8>
  %sums = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (m, n)>]}
      ins(%odd, %a : tensor<130xi8>, tensor<18x130xi8>) outs(%c : tensor<18x9xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %wide_x = arith.extsi %x : i8 to i32
    %wide_y = arith.extsi %y : i8 to i32
    %product = arith.muli %wide_x, %wide_y : i32
    %next = arith.addi %sum, %product : i32
    linalg.yield %next : i32
  } -> tensor<18x9xi32>
  return %sums : tensor<18x9xi32>
}
