// COMPILE: --enable-pass=iree-dispatch-creation-fold-unit-extent-dims
// COMPILE: --enable-pass=iree-dispatch-creation-fold-unit-extent-dims-for-func --disable-pass=iree-dispatch-creation-fusion-preprocessing

// CALL: units --input="1x2x3xf32=1 2 3 4 5 6" --input="1x3xf32=1 2 3" --expected_output="1x2x1xf32=12 24"
// A sum that keeps its axis, over an input that is read at a constant.
func.func @units(%x: tensor<1x?x3xf32>, %y: tensor<1x3xf32>) -> tensor<1x?x1xf32> {
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<1x?x3xf32>
  %z_room = tensor.empty(%n) : tensor<1x?x1xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<1x?x1xf32>) -> tensor<1x?x1xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (0, k)>, affine_map<(i, j, k) -> (i, j, 0)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %y : tensor<1x?x3xf32>, tensor<1x3xf32>) outs(%z : tensor<1x?x1xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.addf %r, %b : f32
    %t = arith.addf %s, %out : f32
    linalg.yield %t : f32
  } -> tensor<1x?x1xf32>
  return %s : tensor<1x?x1xf32>
}

// CALL: moves --input="1x4xf32=1 2 3 4" --expected_output="1x7xf32=0 2 4 1 2 3 4"
// Ops that only move elements.
func.func @moves(%x: tensor<1x4xf32>) -> tensor<1x7xf32> {
  %zero = arith.constant 0.0 : f32
  %part = tensor.extract_slice %x[0, 1] [1, 2] [1, 2] : tensor<1x4xf32> to tensor<1x2xf32>
  %padded = tensor.pad %part low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2xf32> to tensor<1x3xf32>
  %both = tensor.concat dim(1) %padded, %x : (tensor<1x3xf32>, tensor<1x4xf32>) -> tensor<1x7xf32>
  return %both : tensor<1x7xf32>
}

// CALL: total --repeat=2 --input="1x3xf32=1 2 3" --expected_output="1x3xf32=3 9 19"
util.global private mutable @sum = dense<1.0> : tensor<1x3xf32>
util.global private @scale = dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>

// The globals lose their first axis.
func.func @total(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %old = util.global.load @sum : tensor<1x3xf32>
  %scale = util.global.load @scale : tensor<1x3xf32>
  %new = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : tensor<1x3xf32>, tensor<1x3xf32>) outs(%old : tensor<1x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    %s = arith.addf %r, %out : f32
    linalg.yield %s : f32
  } -> tensor<1x3xf32>
  util.global.store %new, @sum : tensor<1x3xf32>
  return %new : tensor<1x3xf32>
}

// CALL: absorbed --input="2x3xf32=1 2 3 4 5 6" --expected_output="3x2xf32=2 8 4 10 6 12"
// The transpose becomes a map, and the fill a scalar.
func.func @absorbed(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %two = arith.constant 2.0 : f32
  %e = tensor.empty() : tensor<3x2xf32>
  %twos = linalg.fill ins(%two : f32) outs(%e : tensor<3x2xf32>) -> tensor<3x2xf32>
  %t = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<3x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%t, %twos : tensor<3x2xf32>, tensor<3x2xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  return %p : tensor<3x2xf32>
}
