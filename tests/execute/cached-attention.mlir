// A decoder's attention over a cache that grows in place. Six heads of queries share two of keys, which are also
// the values. The tests of fusion read this file too.
ml_program.global private mutable @cache : tensor<2x?x4xf32>

func.func @step(%queries: tensor<6x?x4xf32>, %rows: tensor<2x?x4xf32>) -> tensor<6x?x4xf32> {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %old = ml_program.global_load @cache : tensor<2x?x4xf32>
  %past = tensor.dim %old, %c1 : tensor<2x?x4xf32>
  %new = tensor.dim %queries, %c1 : tensor<6x?x4xf32>
  %doubled = arith.addf %rows, %rows : tensor<2x?x4xf32>
  %cache = tensor.concat dim(1) %old, %doubled : (tensor<2x?x4xf32>, tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
  %total = tensor.dim %cache, %c1 : tensor<2x?x4xf32>

  %no_copies = tensor.empty(%total) : tensor<2x3x?x4xf32>
  %copies = linalg.broadcast ins(%cache : tensor<2x?x4xf32>) outs(%no_copies : tensor<2x3x?x4xf32>) dimensions = [1]
  %keys = tensor.collapse_shape %copies [[0, 1], [2], [3]] : tensor<2x3x?x4xf32> into tensor<6x?x4xf32>
  %no_mask = tensor.empty(%new, %total) : tensor<?x?xf32>
  %mask = linalg.generic {indexing_maps = [affine_map<(q, k) -> (q, k)>], iterator_types = ["parallel", "parallel"]}
      outs(%no_mask : tensor<?x?xf32>) {
  ^bb0(%unused: f32):
    %q = linalg.index 0 : index
    %k = linalg.index 1 : index
    %position = arith.addi %past, %q : index
    %is_seen = arith.cmpi sle, %k, %position : index
    %hidden = arith.constant 0xFF800000 : f32
    %bias = arith.select %is_seen, %zero, %hidden : f32
    linalg.yield %bias : f32
  } -> tensor<?x?xf32>

  %square = tensor.empty(%new, %total) : tensor<6x?x?xf32>
  %no_scores = linalg.fill ins(%zero : f32) outs(%square : tensor<6x?x?xf32>) -> tensor<6x?x?xf32>
  %scores = linalg.batch_matmul indexing_maps = [affine_map<(h, q, k, d) -> (h, q, d)>, affine_map<(h, q, k, d) -> (h, k, d)>, affine_map<(h, q, k, d) -> (h, q, k)>]
      ins(%queries, %keys : tensor<6x?x4xf32>, tensor<6x?x4xf32>) outs(%no_scores : tensor<6x?x?xf32>) -> tensor<6x?x?xf32>
  %masks = linalg.broadcast ins(%mask : tensor<?x?xf32>) outs(%square : tensor<6x?x?xf32>) dimensions = [0]
  %logits = linalg.add ins(%scores, %masks : tensor<6x?x?xf32>, tensor<6x?x?xf32>) outs(%square : tensor<6x?x?xf32>) -> tensor<6x?x?xf32>
  %weights = linalg.softmax dimension(2) ins(%logits : tensor<6x?x?xf32>) outs(%square : tensor<6x?x?xf32>) -> tensor<6x?x?xf32>
  %shape = tensor.empty(%new) : tensor<6x?x4xf32>
  %no_sums = linalg.fill ins(%zero : f32) outs(%shape : tensor<6x?x4xf32>) -> tensor<6x?x4xf32>
  %means = linalg.batch_matmul ins(%weights, %keys : tensor<6x?x?xf32>, tensor<6x?x4xf32>) outs(%no_sums : tensor<6x?x4xf32>) -> tensor<6x?x4xf32>
  ml_program.global_store @cache = %cache : tensor<2x?x4xf32>
  return %means : tensor<6x?x4xf32>
}
// The first token sees itself, and the second the mean of both.
// CALL: step --input=6x2x4xf32=0 --input="2x2x4xf32=1 1 1 1 3 3 3 3 5 5 5 5 9 9 9 9" --expected_output="6x2x4xf32=2 2 2 2 4 4 4 4 2 2 2 2 4 4 4 4 2 2 2 2 4 4 4 4 10 10 10 10 14 14 14 14 10 10 10 10 14 14 14 14 10 10 10 10 14 14 14 14"
// CALL: step --repeat=9 --input=6x40x4xf32=1 --input=2x40x4xf32=1.5 --expected_output=6x40x4xf32=3
