// COMPILE: --enable-pass=iree-dispatch-creation-elementwise-op-fusion
// COMPILE: --enable-pass=iree-dispatch-creation-fuse-multi-use-elementwise-producer

// CALL: transposed --input="2x3xf32=1 2 3 4 5 6" --expected_output="3xf32=6 8 10"
// The producer counts along its own loops, which the reader takes in another order.
func.func @transposed(%x: tensor<?x3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %e = tensor.empty(%n) : tensor<?x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%p : tensor<?x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %s : tensor<3xf32>
}

// CALL: strided --input="6xf32=1 2 3 4 5 6" --expected_output="3xf32=6 28 66"
// Two results, each read at every second place.
func.func @strided(%x: tensor<6xf32>) -> tensor<3xf32> {
  %e = tensor.empty() : tensor<6xf32>
  %p:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<6xf32>) outs(%e, %e : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  %f = tensor.empty() : tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%p#0, %p#1 : tensor<6xf32>, tensor<6xf32>) outs(%f : tensor<3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %q : tensor<3xf32>
}

// CALL: broadcast --input="3xf32=1 2 3" --input="2x3xf32=1 2 3 4 5 6" --expected_output="2x3xf32=2 6 12 5 9 15"
// Merged, each square would be computed again for each row.
func.func @broadcast(%x: tensor<3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<3xf32>) outs(%y : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %q : tensor<2x3xf32>
}

// CALL: two_readers --input="2x3xf32=1 2 3 4 5 6" --expected_output="2x3xf32=1 9 25 16 36 64" --expected_output="2x3xf32=-1 -3 -5 -4 -6 -8" --expected_output="3xf32=17 45 89"
// One op gives both results. The sum of the first waits for it.
func.func @two_readers(%x: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %e = tensor.empty(%n) : tensor<?x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %first = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%first : tensor<?x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %second = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  return %first, %second, %s : tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>
}

// CALL: cheap --input="2x3xf32=1 2 3 4 5 6" --expected_output="2xf32=14 77" --expected_output="3xf32=17 29 45"
// Each sum computes the squares itself.
func.func @cheap(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %z_room = tensor.empty() : tensor<2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<2xf32>) -> tensor<2xf32>
  %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%p : tensor<2x3xf32>) outs(%z : tensor<2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  %y_room = tensor.empty() : tensor<3xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_room : tensor<3xf32>) -> tensor<3xf32>
  %columns = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%p : tensor<2x3xf32>) outs(%y : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %rows, %columns : tensor<2xf32>, tensor<3xf32>
}

// CALL: through_a_sum --input="2x3xf32=1 2 3 4 5 6" --expected_output="2x3xf32=1 4 9 16 25 36" --expected_output="3xf32=17 29 45" --expected_output="2x3xf32=-16 -25 -36 -1 -4 -9"
// The last reader needs a sum of the producer, so it cannot be merged with that.
func.func @through_a_sum(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%p : tensor<2x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p, %s : tensor<2x3xf32>, tensor<3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p, %s, %q : tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>
}
