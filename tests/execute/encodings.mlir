// Encodings change no value, whoever sets them and wherever they are computed.
// COMPILE:
// COMPILE: --disable-pass=iree-dispatch-creation-annotate-data-tiling-hints
// COMPILE: --iree-opt-data-tiling
// COMPILE: --iree-opt-data-tiling --disable-pass=iree-dispatch-creation-hoist-encoding-ops
// COMPILE: --iree-dispatch-creation-data-tiling --disable-pass=iree-dispatch-creation-propagate-encodings --disable-pass=iree-dispatch-creation-fuse-encoding-ops-into-dispatch-regions-pass

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

// CALL: by_global --input="1x2xf32=1 10" --input=1x3xf32=1 --expected_output="1x3xf32=42 53 64"
util.global private @weights : tensor<2x3xf32, #panels>
util.initializer {
  %dense = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %packed = flow.tensor.encode %dense : tensor<2x3xf32> -> tensor<2x3xf32, #panels>
  util.global.store %packed, @weights : tensor<2x3xf32, #panels>
  util.return
}

func.func @by_global(%x: tensor<1x2xf32>, %s: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %w = util.global.load @weights : tensor<2x3xf32, #panels>
  %result = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<1x2xf32>, tensor<2x3xf32, #panels>) outs(%s : tensor<1x3xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x3xf32>
  return %result : tensor<1x3xf32>
}

// CALL: by_hand --input="2x5xf32=1 2 3 4 5 6 7 8 9 10" --input="1x2xf32=1 10" --input=1x5xf32=0 --expected_output="1x5xf32=-61 -72 -83 -94 -105" --expected_output="2x5xf32=-1 -2 -3 -4 -5 -6 -7 -8 -9 -10"
// FAILS: "does not fit" by_hand --input=3x5xf32=1 --input=1x2xf32=1 --input=1x5xf32=0
func.func @by_hand(%y: tensor<?x5xf32>, %x: tensor<1x?xf32>, %s: tensor<1x5xf32>) -> (tensor<1x5xf32>, tensor<?x5xf32>) {
  %c0 = arith.constant 0 : index
  %k = tensor.dim %y, %c0 : tensor<?x5xf32>
  %packed = flow.tensor.encode %y : tensor<?x5xf32>{%k} -> tensor<?x5xf32, #panels>{%k}
  %empty = tensor.empty(%k) : tensor<?x5xf32, #panels>
  %negated = linalg.generic {indexing_maps = [affine_map<(k, n) -> (k, n)>, affine_map<(k, n) -> (k, n)>], iterator_types = ["parallel", "parallel"]}
      ins(%packed : tensor<?x5xf32, #panels>) outs(%empty : tensor<?x5xf32, #panels>) {
  ^bb0(%a: f32, %unused: f32):
    %minus = arith.negf %a : f32
    linalg.yield %minus : f32
  } -> tensor<?x5xf32, #panels>
  %result = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %negated : tensor<1x?xf32>, tensor<?x5xf32, #panels>) outs(%s : tensor<1x5xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x5xf32>
  %dense = iree_encoding.unset_encoding %negated : tensor<?x5xf32, #panels> -> tensor<?x5xf32>{%k}
  return %result, %dense : tensor<1x5xf32>, tensor<?x5xf32>
}

// Callers see dense tensors.
// CALL: boundary --input="2x2xi32=1 2 3 4" --expected_output="2x2xi32=1 2 3 4"
// FAILS: "number of elements" boundary --input=3x2xi32=1
func.func @boundary(%x: tensor<?x2xi32, #iree_encoding.testing<>>) -> tensor<2x2xi32, #panels> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x2xi32, #iree_encoding.testing<>>
  %packed = flow.tensor.encode %x : tensor<?x2xi32, #iree_encoding.testing<>>{%rows} -> tensor<2x2xi32, #panels>
  return %packed : tensor<2x2xi32, #panels>
}

// The right-hand sides are an input, a reshape of an elementwise result, and a product.
// CALL: chain --input="3x2xf32=1 0 0 1 1 1" --input="2x4xf32=1 2 3 4 5 6 7 8" --input="1x3x3xf32=1 0 0 0 2 0 1 0 1" --expected_output="3x4xf32=1 2 3 4 10 12 14 16 7 10 13 16" --expected_output="3x3xf32=1 0 0 0 8 0 2 0 1"
func.func @chain(%x: tensor<3x2xf32>, %y: tensor<2x4xf32>, %z: tensor<1x3x3xf32>) -> (tensor<3x4xf32>, tensor<3x3xf32>) {
  %wide = arith.constant dense<0.0> : tensor<3x4xf32>
  %square = arith.constant dense<0.0> : tensor<3x3xf32>
  %matrix = flow.tensor.reshape %z : tensor<1x3x3xf32> -> tensor<3x3xf32>
  %a = linalg.matmul ins(%x, %y : tensor<3x2xf32>, tensor<2x4xf32>) outs(%wide : tensor<3x4xf32>) -> tensor<3x4xf32>
  %b = linalg.matmul ins(%matrix, %a : tensor<3x3xf32>, tensor<3x4xf32>) outs(%wide : tensor<3x4xf32>) -> tensor<3x4xf32>
  %squares = arith.mulf %z, %z : tensor<1x3x3xf32>
  %flat = flow.tensor.reshape %squares : tensor<1x3x3xf32> -> tensor<3x3xf32>
  %c = linalg.matmul ins(%matrix, %flat : tensor<3x3xf32>, tensor<3x3xf32>) outs(%square : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %b, %c : tensor<3x4xf32>, tensor<3x3xf32>
}
