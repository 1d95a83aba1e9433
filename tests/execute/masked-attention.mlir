// Attention leaves out the keys that a causal mask hides, but only where that changes no result.

// With equal scores, query n averages the values 0 to n. The last key and value are given.
func.func @causal(%last_key: f32, %last_value: f32) -> tensor<3xf32> {
  %ones = arith.constant dense<1.0> : tensor<200x8xf32>
  %no_scores = arith.constant dense<0.0> : tensor<200x200xf32>
  %no_sums = arith.constant dense<0.0> : tensor<200x8xf32>
  %turned = tensor.empty() : tensor<8x200xf32>
  %c199 = arith.constant 199 : index
  %one = arith.constant 1.0 : f32
  %keys, %values = linalg.generic {indexing_maps = [affine_map<(k, d) -> (d, k)>, affine_map<(k, d) -> (k, d)>], iterator_types = ["parallel", "parallel"]}
      outs(%turned, %no_sums : tensor<8x200xf32>, tensor<200x8xf32>) {
  ^bb0(%unused: f32, %unused_too: f32):
    %k = linalg.index 0 : index
    %is_last = arith.cmpi eq, %k, %c199 : index
    %number = arith.index_cast %k : index to i32
    %position = arith.sitofp %number : i32 to f32
    %key = arith.select %is_last, %last_key, %one : f32
    %value = arith.select %is_last, %last_value, %position : f32
    linalg.yield %key, %value : f32, f32
  } -> (tensor<8x200xf32>, tensor<200x8xf32>)
  %mask = linalg.generic {indexing_maps = [affine_map<(q, k) -> (q, k)>], iterator_types = ["parallel", "parallel"]}
      outs(%no_scores : tensor<200x200xf32>) {
  ^bb0(%unused: f32):
    %q = linalg.index 0 : index
    %k = linalg.index 1 : index
    %is_seen = arith.cmpi sle, %k, %q : index
    %seen = arith.constant 0.0 : f32
    %hidden = arith.constant -1.0e9 : f32
    %bias = arith.select %is_seen, %seen, %hidden : f32
    linalg.yield %bias : f32
  } -> tensor<200x200xf32>
  %queries = util.optimization_barrier %ones : tensor<200x8xf32>
  %scores = linalg.matmul ins(%queries, %keys : tensor<200x8xf32>, tensor<8x200xf32>) outs(%no_scores : tensor<200x200xf32>) -> tensor<200x200xf32>
  %logits = arith.addf %scores, %mask : tensor<200x200xf32>
  %weights = linalg.softmax dimension(1) ins(%logits : tensor<200x200xf32>) outs(%no_scores : tensor<200x200xf32>) -> tensor<200x200xf32>
  %means = linalg.matmul ins(%weights, %values : tensor<200x200xf32>, tensor<200x8xf32>) outs(%no_sums : tensor<200x8xf32>) -> tensor<200x8xf32>
  %some = tensor.extract_slice %means[0, 0] [3, 1] [64, 1] : tensor<200x8xf32> to tensor<3xf32>
  return %some : tensor<3xf32>
}
// CALL: causal --input=1.0 --input=199.0 --expected_output="3xf32=0 32 64"
// A score that outweighs the mask.
// CALL: causal --input=1e12 --input=7.0 --expected_output="3xf32=7 7 7"
// A weight of zero does not hide a NaN.
// CALL: causal --input=1.0 --input=nan --expected_output="3xf32=nan nan nan"
// CALL: causal --input=nan --input=199.0 --expected_output="3xf32=nan nan nan"
