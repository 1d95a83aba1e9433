// A region with a count runs on that grid, and gives the same on any.

// CALL: by_tiles --input="5xf32=1 2 3 4 5" --expected_output="5xf32=1 4 9 16 25"
// CALL: by_tiles --input="0xf32=" --expected_output="0xf32="
func.func @by_tiles(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = flow.dispatch.region[%n] -> (tensor<?xf32>{%n}) {
    %0 = arith.mulf %x, %x : tensor<?xf32>
    flow.return %0 : tensor<?xf32>
  } count(%w: index) -> (index, index, index) {
    %tiles = affine.apply affine_map<(w) -> (w ceildiv 2)>(%w)
    flow.return %tiles, %c1, %c1 : index, index, index
  }
  return %r : tensor<?xf32>
}

// Each of a million elements, in many tiles, gains 1 exactly once.
// CALL: in_place --input=1 --input=1 --input=1 --expected_output=i32=3 --expected_output=i32=3
// CALL: in_place --input=2 --input=3 --input=2 --expected_output=i32=3 --expected_output=i32=3
// CALL: in_place --input=50 --input=1 --input=7 --expected_output=i32=3 --expected_output=i32=3
// FAILS: "no workgroup along y" in_place --input=4 --input=0 --input=1
// FAILS: "no workgroup along x" in_place --input=-1 --input=1 --input=1
// FAILS: "workgroups are too many" in_place --input=1 --input=1 --input=65536 # on a CPU
func.func @in_place(%x: index, %y: index, %z: index) -> (tensor<i32>, tensor<i32>) {
  %twos = util.unfoldable_constant dense<2> : tensor<1000003xi32>
  %ones = arith.constant dense<1> : tensor<1000000xi32>
  %r = flow.dispatch.region[%x, %y, %z] -> (tensor<1000003xi32>) {
    %old = tensor.extract_slice %twos[3] [1000000] [1] : tensor<1000003xi32> to tensor<1000000xi32>
    %new = arith.addi %old, %ones : tensor<1000000xi32>
    %all = tensor.insert_slice %new into %twos[3] [1000000] [1] : tensor<1000000xi32> into tensor<1000003xi32>
    flow.return %all : tensor<1000003xi32>
  } count(%gx: index, %gy: index, %gz: index) -> (index, index, index) {
    flow.return %gx, %gy, %gz : index, index, index
  }
  %part = tensor.extract_slice %r[3] [1000000] [1] : tensor<1000003xi32> to tensor<1000000xi32>
  %low = arith.constant dense<0> : tensor<i32>
  %high = arith.constant dense<99> : tensor<i32>
  %least = linalg.reduce { arith.minsi } ins(%part : tensor<1000000xi32>) outs(%high : tensor<i32>) dimensions = [0]
  %most = linalg.reduce { arith.maxsi } ins(%part : tensor<1000000xi32>) outs(%low : tensor<i32>) dimensions = [0]
  return %least, %most : tensor<i32>, tensor<i32>
}

// CALL: scatter --input="4xi32=10 20 30 40" --input="3x1xi32=1 3 1" --input="3xi32=1 2 3" --input=1 --input=1 --input=1 --expected_output="4xi32=10 24 30 42"
// CALL: scatter --input="4xi32=10 20 30 40" --input="3x1xi32=1 3 1" --input="3xi32=1 2 3" --input=2 --input=3 --input=2 --expected_output="4xi32=10 24 30 42"
// CALL: scatter --input="4xi32=10 20 30 40" --input="3x1xi32=1 3 1" --input="3xi32=1 2 3" --input=50 --input=1 --input=7 --expected_output="4xi32=10 24 30 42"
func.func @scatter(%to: tensor<4xi32>, %at: tensor<3x1xi32>, %by: tensor<3xi32>, %x: index, %y: index, %z: index) -> tensor<4xi32> {
  %r = flow.dispatch.region[%x, %y, %z] -> (tensor<4xi32>) {
    %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%by, %at : tensor<3xi32>, tensor<3x1xi32>) outs(%to : tensor<4xi32>) {
    ^bb0(%update: i32, %old: i32):
      %sum = arith.addi %update, %old : i32
      iree_linalg_ext.yield %sum : i32
    } -> tensor<4xi32>
    flow.return %0 : tensor<4xi32>
  } count(%gx: index, %gy: index, %gz: index) -> (index, index, index) {
    flow.return %gx, %gy, %gz : index, index, index
  }
  return %r : tensor<4xi32>
}

// CALL: update --input="4xf32=1 2 3 4" --input="2xf32=5 6" --input=1 --input=1 --input=1 --expected_output="4xf32=1 -5 -6 4"
// CALL: update --input="4xf32=1 2 3 4" --input="2xf32=5 6" --input=2 --input=3 --input=2 --expected_output="4xf32=1 -5 -6 4"
// CALL: update --input="4xf32=1 2 3 4" --input="2xf32=5 6" --input=50 --input=1 --input=7 --expected_output="4xf32=1 -5 -6 4"
// CALL: update --input="4xf32=1 2 3 4" --input="0xf32=" --input=0 --input=1 --input=1 --expected_output="4xf32=1 2 3 4"
func.func @update(%to: tensor<4xf32>, %part: tensor<?xf32>, %x: index, %y: index, %z: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %part, %c0 : tensor<?xf32>
  %r = flow.dispatch.region[%x, %y, %z] -> (tensor<4xf32>) {
    %e = tensor.empty(%n) : tensor<?xf32>
    %0 = linalg.map { arith.negf } ins(%part : tensor<?xf32>) outs(%e : tensor<?xf32>)
    %1 = tensor.insert_slice %0 into %to[1] [%n] [1] : tensor<?xf32> into tensor<4xf32>
    flow.return %1 : tensor<4xf32>
  } count(%gx: index, %gy: index, %gz: index) -> (index, index, index) {
    flow.return %gx, %gy, %gz : index, index, index
  }
  return %r : tensor<4xf32>
}

util.global private @weights = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>

// CALL: products --input="2x2xf32=1 0 1 1" --input=1 --input=1 --input=1 --expected_output="2x2xf32=2 2 5 7" --expected_output="2x2xf32=9 12 27 39"
// CALL: products --input="2x2xf32=1 0 1 1" --input=2 --input=3 --input=2 --expected_output="2x2xf32=2 2 5 7" --expected_output="2x2xf32=9 12 27 39"
// CALL: products --input="2x2xf32=1 0 1 1" --input=50 --input=1 --input=7 --expected_output="2x2xf32=2 2 5 7" --expected_output="2x2xf32=9 12 27 39"
func.func @products(%a: tensor<2x2xf32>, %x: index, %y: index, %z: index) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %r:2 = flow.dispatch.region[%x, %y, %z] -> (tensor<2x2xf32>, tensor<2x2xf32>) {
    %w = util.global.load @weights : tensor<2x2xf32>
    %0 = linalg.matmul ins(%a, %w : tensor<2x2xf32>, tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = linalg.matmul ins(%0, %w : tensor<2x2xf32>, tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) -> tensor<2x2xf32>
    flow.return %0, %1 : tensor<2x2xf32>, tensor<2x2xf32>
  } count(%gx: index, %gy: index, %gz: index) -> (index, index, index) {
    flow.return %gx, %gy, %gz : index, index, index
  }
  return %r#0, %r#1 : tensor<2x2xf32>, tensor<2x2xf32>
}

// CALL: large_product --input="200x64xf32=2" --input="64x300xf32=3" --input="200x300xf32=1" --input=1 --input=1 --input=1 --expected_output="200x300xf32=385"
// CALL: large_product --input="200x64xf32=2" --input="64x300xf32=3" --input="200x300xf32=1" --input=2 --input=3 --input=2 --expected_output="200x300xf32=385"
// CALL: large_product --input="200x64xf32=2" --input="64x300xf32=3" --input="200x300xf32=1" --input=50 --input=1 --input=7 --expected_output="200x300xf32=385"
func.func @large_product(%a: tensor<200x64xf32>, %b: tensor<64x300xf32>, %c: tensor<200x300xf32>, %x: index, %y: index, %z: index) -> tensor<200x300xf32> {
  %r = flow.dispatch.region[%x, %y, %z] -> (tensor<200x300xf32>) {
    %0 = linalg.matmul ins(%a, %b : tensor<200x64xf32>, tensor<64x300xf32>) outs(%c : tensor<200x300xf32>) -> tensor<200x300xf32>
    flow.return %0 : tensor<200x300xf32>
  } count(%gx: index, %gy: index, %gz: index) -> (index, index, index) {
    flow.return %gx, %gy, %gz : index, index, index
  }
  return %r : tensor<200x300xf32>
}

// A tied kernel that ignores the grid shares its work in the same way.
// CALL: tied --input="1000003xi32=2" --input=1 --expected_output="1000003xi32=4"
// CALL: tied --input="1000003xi32=2" --input=3 --expected_output="1000003xi32=4"
// CALL: tied --input="1000003xi32=2" --input=0 --expected_output="1000003xi32=2"
func.func @tied(%x: tensor<1000003xi32>, %n: index) -> tensor<1000003xi32> {
  %r = flow.dispatch.workgroups[%n](%x) : (tensor<1000003xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1000003xi32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [1000003], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1000003xi32>> -> tensor<1000003xi32>
    %new = arith.addi %old, %old : tensor<1000003xi32>
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [1000003], strides = [1] : tensor<1000003xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1000003xi32>>
    flow.return
  } count(%w: index) -> (index, index, index) {
    flow.return %w, %w, %w : index, index, index
  }
  return %r : tensor<1000003xi32>
}

// No kernel binds complex numbers, so this region is compiled as one without a count.
// CALL: complex --input="1xcomplex<f32>=1 2" --expected_output="1xcomplex<f32>=2 4"
func.func @complex(%z: tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>> {
  %c1 = arith.constant 1 : index
  %r = flow.dispatch.region -> (tensor<1xcomplex<f32>>) {
    %0 = stablehlo.add %z, %z : tensor<1xcomplex<f32>>
    flow.return %0 : tensor<1xcomplex<f32>>
  } count() -> (index, index, index) {
    flow.return %c1, %c1, %c1 : index, index, index
  }
  return %r : tensor<1xcomplex<f32>>
}

// A branch cannot run on the vectors of a product.
// CALL: branch_after_product --input="3x1xi32=1 -2 3" --input="1x4xi32=1 2 3 -4" --expected_output="3x4xi32=1 2 3 4 2 4 6 8 3 6 9 12"
func.func @branch_after_product(%x: tensor<3x1xi32>, %w: tensor<1x4xi32>) -> tensor<3x4xi32> {
  %r = flow.dispatch.region -> (tensor<3x4xi32>) {
    %zero = arith.constant 0 : i32
    %zeros = arith.constant dense<0> : tensor<3x4xi32>
    %sums = linalg.matmul ins(%x, %w : tensor<3x1xi32>, tensor<1x4xi32>) outs(%zeros : tensor<3x4xi32>) -> tensor<3x4xi32>
    %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        ins(%sums : tensor<3x4xi32>) outs(%zeros : tensor<3x4xi32>) {
    ^bb0(%sum: i32, %out: i32):
      %is_negative = arith.cmpi slt, %sum, %zero : i32
      %size = scf.if %is_negative -> i32 {
        %negated = arith.subi %zero, %sum : i32
        scf.yield %negated : i32
      } else {
        scf.yield %sum : i32
      }
      linalg.yield %size : i32
    } -> tensor<3x4xi32>
    flow.return %y : tensor<3x4xi32>
  } count() -> (index, index, index) {
    %c2 = arith.constant 2 : index
    flow.return %c2, %c2, %c2 : index, index, index
  }
  return %r : tensor<3x4xi32>
}
