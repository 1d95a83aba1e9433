// PREPARE: --iree-input-transformation-pipeline --iree-llvmcpu-tile --cse
// An attention with stated sizes: 8 queries in a workgroup, blocks of 3 keys, and register tiles of 4 queries by 2 keys.
// None of them divides its loop. Two queries are few, and take the other way through the kernel.
// CALL: attention --input="11x2xf32=1 0.5 -0.5 -0.5 1.5 1 -0.5 -1.5 -1.5 0 0 -0.5 1.5 0 1 -1.5 -0.5 -1 -1 0 -1.5 -0.5" --input="2x7xf32=1 2 0 1 -1 3 -2 2 -3 1 -2 -1 -1 2" --input="7x2xf32=2 -2 0 -3 3 3 -1 0 0 2 -3 0 2 1" --expected_output="11x2xf32=-0.698587 -0.57089 0.184274 0.348672 -0.34971 -0.852664 -0.262263 -1.55012 1.66297 1.20629 -0.369379 -0.73447 -2.18109 -0.546157 -0.398753 -2.45355 -0.24176 -0.669211 1.4962 1.22078 0.986864 1.41916"
// CALL: attention --input="2x2xf32=0 -1.5 1.5 -1" --input="2x7xf32=-1 1 0 0 1 -2 -3 3 2 -2 1 0 2 -2" --input="7x2xf32=1 2 3 -2 0 -3 -3 -3 0 -2 2 -2 1 0" --expected_output="2x2xf32=0.474069 -1.52037 0.0635472 -2.5831"
func.func @attention(%q: tensor<?x2xf32>, %k: tensor<2x7xf32>, %v: tensor<7x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %q, %c0 : tensor<?x2xf32>
  %zero = arith.constant 0.0 : f32
  %wide = tensor.empty(%n) : tensor<?x7xf32>
  %no_scores = linalg.fill ins(%zero : f32) outs(%wide : tensor<?x7xf32>) -> tensor<?x7xf32>
  %narrow = tensor.empty(%n) : tensor<?x2xf32>
  %no_sums = linalg.fill ins(%zero : f32) outs(%narrow : tensor<?x2xf32>) -> tensor<?x2xf32>
  %scores = linalg.matmul ins(%q, %k : tensor<?x2xf32>, tensor<2x7xf32>) outs(%no_scores : tensor<?x7xf32>) -> tensor<?x7xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<?x7xf32>) outs(%wide : tensor<?x7xf32>) -> tensor<?x7xf32>
  %means = linalg.matmul {compilation_info = #iree_codegen.compilation_info<
        lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 0, 0], [0, 0, 3], [4, 0, 2]]>,
        translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<LinalgExtTileAndVectorize>>>}
      ins(%weights, %v : tensor<?x7xf32>, tensor<7x2xf32>) outs(%no_sums : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %means : tensor<?x2xf32>
}
