// COMPILE: --enable-pass=iree-dispatch-creation-bubble-up-expand-shapes=enable-reshape-movement-across-reductions
// COMPILE: --enable-pass=iree-dispatch-creation-sink-reshapes
// COMPILE: --enable-pass=iree-dispatch-creation-insert-tensor-barriers --enable-pass=iree-dispatch-creation-bubble-up-expand-shapes

// CALL: split --input="2x4xf32=1 2 3 4 5 6 7 8" --input="8xf32=1 2 3 4 5 6 7 8" --expected_output="2x2x2xf32=1 9 25 49 5 21 45 77"
// The split goes up to the arguments, but for one that is read with a stride.
func.func @split(%x: tensor<?x4xf32>, %y: tensor<8xf32>) -> tensor<?x2x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (2 * j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<?x4xf32>, tensor<8xf32>) outs(%e : tensor<?x4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.mulf %r, %b : f32
    linalg.yield %s : f32
  } -> tensor<?x4xf32>
  %q = flow.tensor.reshape %p : tensor<?x4xf32>{%n} -> tensor<?x2x2xf32>{%n}
  return %q : tensor<?x2x2xf32>
}

// CALL: joined --input="2x3xf32=1 2 3 4 5 6" --expected_output="6xf32=1 2 3 4 5 6" --expected_output="6xf32=1 3 5 7 9 11"
// The join goes down to the results.
func.func @joined(%x: tensor<2x3xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %e = tensor.empty() : tensor<6xf32>
  %p:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<6xf32>) outs(%e, %e : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  return %p#0, %p#1 : tensor<6xf32>, tensor<6xf32>
}

// CALL: after_a_sum --input="2x3x2xf32=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="6xf32=3 8 13 18 23 28"
// The join goes down, and the last op comes to read the sums as they are.
func.func @after_a_sum(%x: tensor<?x3x2xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3x2xf32>
  %z_room = tensor.empty(%n) : tensor<?x3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<?x3xf32>) -> tensor<?x3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x : tensor<?x3x2xf32>) outs(%z : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %c3 = arith.constant 3 : index
  %all = arith.muli %n, %c3 : index
  %flat = flow.tensor.reshape %s : tensor<?x3xf32>{%n} -> tensor<?xf32>{%all}
  %e = tensor.empty(%all) : tensor<?xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %p : tensor<?xf32>
}

// CALL: split_sums --input="6x2xf32=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="2x3xf32=3 8 13 15 20 25"
// The split goes down, and each position is worked out from the one loop that is left.
func.func @split_sums(%x: tensor<6x2xf32>) -> tensor<2x3xf32> {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<6xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<6xf32>) -> tensor<6xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<6x2xf32>) outs(%z : tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  %rows = flow.tensor.reshape %s : tensor<6xf32> -> tensor<2x3xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p : tensor<2x3xf32>
}

// CALL: edges --input="2x3xf32=1 2 3 4 5 6" --expected_output="3x2xf32=1 4 9 16 25 36"
// Reshapes at both edges of the computation.
func.func @edges(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %c3 = arith.constant 3 : index
  %all = arith.muli %n, %c3 : index
  %flat = flow.tensor.reshape %x : tensor<?x3xf32>{%n} -> tensor<?xf32>{%all}
  %e = tensor.empty(%all) : tensor<?xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %q = flow.tensor.reshape %p : tensor<?xf32>{%all} -> tensor<3x?xf32>{%n}
  return %q : tensor<3x?xf32>
}

// CALL: stated --input="2x2xf32=1 2 3 4" --expected_output="2x2xf32=1 4 9 16"
// Barriers that the program states.
func.func @stated(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x2xf32>
  %in = iree_tensor_ext.compute_barrier.start %x : tensor<?x2xf32>{%n} -> tensor<?x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%in : tensor<?x2xf32>) outs(%in : tensor<?x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?x2xf32>
  %done = iree_tensor_ext.compute_barrier.end %p : tensor<?x2xf32>{%n} -> tensor<?x2xf32>
  return %done : tensor<?x2xf32>
}

// CALL: of_a_constant --input="2x2xf32=1 2 3 4" --expected_output="2x2xf32=6 8 10 12"
func.func @of_a_constant(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %table = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : tensor<2x2xf32>
  %in = iree_tensor_ext.compute_barrier.start %table : tensor<2x2xf32> -> tensor<2x2xf32>
  %sum = arith.addf %x, %in : tensor<2x2xf32>
  return %sum : tensor<2x2xf32>
}
