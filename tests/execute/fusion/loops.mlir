// COMPILE: --enable-pass=iree-dispatch-creation-transpose-generic-ops
// COMPILE: --enable-pass=iree-dispatch-creation-collapse-dimensions

// CALL: outer_sum --input="2x3x2xf32=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="2x3xf32=9 13 17 12 16 20"
// The sum goes innermost, and its reader takes the loops of its result.
func.func @outer_sum(%x: tensor<?x3x2xf32>) -> tensor<2x3xf32> {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<3x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3x2xf32>) -> tensor<3x2xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(k, i, j) -> (k, i, j)>, affine_map<(k, i, j) -> (i, j)>], iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%x : tensor<?x3x2xf32>) outs(%z : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.addf %r, %out : f32
    linalg.yield %s : f32
  } -> tensor<3x2xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%s : tensor<3x2xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p : tensor<2x3xf32>
}

// CALL: centred --input="2x2x2x2xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16" --expected_output="2x2x2x2xf32=-9 -8 -7 -6 -21 -20 -19 -18 -33 -32 -31 -30 -45 -44 -43 -42"
// Rows are joined, and so are the loops of their sums, but not the two with each other.
func.func @centred(%x: tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x2x2x2xf32>
  %z_room = tensor.empty(%n) : tensor<?x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<?x2xf32>) -> tensor<?x2xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x : tensor<?x2x2x2xf32>) outs(%z : tensor<?x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?x2xf32>
  %e = tensor.empty(%n) : tensor<?x2x2x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j)>, affine_map<(i, j, k, l) -> (i, j, k, l)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %s : tensor<?x2x2x2xf32>, tensor<?x2xf32>) outs(%e : tensor<?x2x2x2xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<?x2x2x2xf32>
  return %p : tensor<?x2x2x2xf32>
}

// CALL: counted --input="2x2x2xf32=1 2 3 4 5 6 7 8" --expected_output="2x2x2xf32=1 4 9 16 25 36 49 64" --expected_output="2x2x2xf32=1 5 9 17 25 37 49 65"
// The loop whose position is asked for stays, in the producer too.
func.func @counted(%x: tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2x2xf32>) {
  %e = tensor.empty() : tensor<2x2x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<2x2x2xf32>) outs(%e : tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x2x2xf32>
  %q:2 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%p : tensor<2x2x2xf32>) outs(%e, %e : tensor<2x2x2xf32>, tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 2 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<2x2x2xf32>, tensor<2x2x2xf32>)
  return %q#0, %q#1 : tensor<2x2x2xf32>, tensor<2x2x2xf32>
}

// CALL: large_constant --input=2x130xi8=0 --expected_output=2x130xi1=1
// The reshaped constant is too large to be part of the kernel.
func.func @large_constant(%x: tensor<2x130xi8>) -> tensor<2x130xi1> {
  %table = arith.constant dense<"0x0102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102010201020102"> : tensor<2x130xi8>
  %less = arith.cmpi slt, %x, %table : tensor<2x130xi8>
  return %less : tensor<2x130xi1>
}
