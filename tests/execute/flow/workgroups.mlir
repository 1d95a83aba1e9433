// Kernels that share out their own work.

// CALL: strided --input="10xf32=1 2 3 4 5 6 7 8 9 10" --expected_output="10xf32=2 4 6 8 10 12 14 16 18 20" --expected_output="10xf32=1 2 3 4 5 6 7 8 9 10"
// CALL: strided --input=0xf32= --expected_output=0xf32= --expected_output=0xf32=
func.func @strided(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = flow.dispatch.workgroups[%c2](%x, %n) : (tensor<?xf32>{%n}, index) -> %x{%n} = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %size: index) {
    %id = flow.dispatch.workgroup.id[0] : index
    %count = flow.dispatch.workgroup.count[0] : index
    %width = flow.dispatch.workgroup.size[0] : index
    %first = affine.apply affine_map<()[id, width] -> (id * 3 * width)>()[%id, %width]
    %step = affine.apply affine_map<()[count] -> (count * 3)>()[%count]
    %sized = flow.dispatch.tie_shape %io : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size}
    scf.for %at = %first to %size step %step {
      %length = affine.min affine_map<(at)[size] -> (3, size - at)>(%at)[%size]
      %tile = iree_tensor_ext.dispatch.tensor.load %sized, offsets = [%at], sizes = [%length], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size} -> tensor<?xf32>
      %twice = arith.addf %tile, %tile : tensor<?xf32>
      iree_tensor_ext.dispatch.tensor.store %twice, %sized, offsets = [%at], sizes = [%length], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size}
    }
    flow.return
  }
  return %r, %x : tensor<?xf32>, tensor<?xf32>
}

// CALL: product --input="5x7xf32=-4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6 2 -2 5 1 -3 4 0 -4 3" --input="7x6xf32=-4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6 2 -2 5 1 -3" --expected_output="5x6xf32=68 -12 7 15 -21 -2 -18 -18 26 -7 -18 26 17 9 -10 70 -4 -23 -36 36 42 -40 32 38 10 -3 -16 59 -9 -22"
func.func @product(%a: tensor<?x7xf32>, %b: tensor<7x6xf32>) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %m = tensor.dim %a, %c0 : tensor<?x7xf32>
  %r = flow.dispatch.workgroups[%m](%a, %b, %m) : (tensor<?x7xf32>{%m}, tensor<7x6xf32>, index) -> tensor<?x6xf32>{%m} =
      (%lhs: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x7xf32>>, %rhs: !iree_tensor_ext.dispatch.tensor<readonly:tensor<7x6xf32>>, %rows: index, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x6xf32>>) {
    %x = flow.dispatch.workgroup.id[0] : index
    %y = flow.dispatch.workgroup.id[1] : index
    %i = affine.apply affine_map<(y) -> (y * 2)>(%y)
    %j = affine.apply affine_map<(x) -> (x * 4)>(%x)
    %h = affine.min affine_map<(i)[rows] -> (2, rows - i)>(%i)[%rows]
    %w = affine.min affine_map<(j) -> (4, 6 - j)>(%j)
    %zero = arith.constant 0.0 : f32
    %start = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c7 = arith.constant 7 : index
    %zeros = tensor.splat %zero[%h, %w] : tensor<?x?xf32>
    %sum = scf.for %k = %start to %c7 step %c3 iter_args(%partial = %zeros) -> tensor<?x?xf32> {
      %d = affine.min affine_map<(k) -> (3, 7 - k)>(%k)
      %left = iree_tensor_ext.dispatch.tensor.load %lhs, offsets = [%i, %k], sizes = [%h, %d], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x7xf32>>{%rows} -> tensor<?x?xf32>
      %right = iree_tensor_ext.dispatch.tensor.load %rhs, offsets = [%k, %j], sizes = [%d, %w], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<7x6xf32>> -> tensor<?x?xf32>
      %next = linalg.matmul ins(%left, %right : tensor<?x?xf32>, tensor<?x?xf32>) outs(%partial : tensor<?x?xf32>) -> tensor<?x?xf32>
      scf.yield %next : tensor<?x?xf32>
    }
    iree_tensor_ext.dispatch.tensor.store %sum, %out, offsets = [%i, %j], sizes = [%h, %w], strides = [1, 1] : tensor<?x?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x6xf32>>{%rows}
    flow.return
  } count(%rows: index) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %tiles = arith.ceildivui %rows, %c2 : index
    flow.return %c2, %tiles, %c1 : index, index, index
  }
  return %r : tensor<?x6xf32>
}

// CALL: places --expected_output="2x2x3xi32=0 1 2 10 11 12 100 101 102 110 111 112"
func.func @places() -> tensor<2x2x3xi32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = flow.dispatch.workgroups[%c3, %c2, %c2]() : () -> tensor<2x2x3xi32> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x3xi32>>) {
    %x = flow.dispatch.workgroup.id[0] : index
    %y = flow.dispatch.workgroup.id[1] : index
    %z = flow.dispatch.workgroup.id[2] : index
    %code = affine.apply affine_map<(x, y, z) -> (x + y * 10 + z * 100)>(%x, %y, %z)
    %number = arith.index_cast %code : index to i32
    %one = tensor.from_elements %number : tensor<i32>
    iree_tensor_ext.dispatch.tensor.store %one, %out, offsets = [%z, %y, %x], sizes = [1, 1, 1], strides = [1, 1, 1] : tensor<i32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x3xi32>>
    flow.return
  }
  return %r : tensor<2x2x3xi32>
}

// Each workgroup takes every second element. It negates them, or replaces them by their running sums.
// CALL: scalar_code --input="6xf32=-1 2 3 4 5 6" --expected_output="6xf32=1 2 -3 6 -5 12"
func.func @scalar_code(%x: tensor<6xf32>) -> tensor<6xf32> {
  %c2 = arith.constant 2 : index
  %r = flow.dispatch.workgroups[%c2](%x) : (tensor<6xf32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xf32>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0.0 : f32
    %tile = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%id], sizes = [3], strides = [2] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xf32>> -> tensor<3xf32>
    %first = tensor.extract %tile[%c0] : tensor<3xf32>
    %is_negative = arith.cmpf olt, %first, %zero : f32
    %new = scf.if %is_negative -> tensor<3xf32> {
      %negated = arith.negf %tile : tensor<3xf32>
      scf.yield %negated : tensor<3xf32>
    } else {
      %sums:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%done = %tile, %sum = %zero) -> (tensor<3xf32>, f32) {
        %element = tensor.extract %done[%i] : tensor<3xf32>
        %next = arith.addf %sum, %element : f32
        %more = tensor.insert %next into %done[%i] : tensor<3xf32>
        scf.yield %more, %next : tensor<3xf32>, f32
      }
      scf.yield %sums#0 : tensor<3xf32>
    }
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [%id], sizes = [3], strides = [2] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xf32>>
    flow.return
  }
  return %r : tensor<6xf32>
}

// CALL: sorted_rows --input="2x3xf32=3 1 2 0 -5 4" --expected_output="2x3xf32=2 4 6 -10 0 8"
func.func @sorted_rows(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c2 = arith.constant 2 : index
  %r = flow.dispatch.workgroups[%c2](%x) : (tensor<2x3xf32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3xf32>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %row = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%id, 0], sizes = [1, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3xf32>> -> tensor<3xf32>
    %sorted = iree_linalg_ext.sort dimension(0) outs(%row : tensor<3xf32>) {
    ^bb0(%a: f32, %b: f32):
      %less = arith.cmpf olt, %a, %b : f32
      iree_linalg_ext.yield %less : i1
    } -> tensor<3xf32>
    %twice = arith.addf %sorted, %sorted : tensor<3xf32>
    iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%id, 0], sizes = [1, 3], strides = [1, 1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3xf32>>
    flow.return
  }
  return %r : tensor<2x3xf32>
}

// CALL: softmax_rows --input="2x2xf32=0 0 1 2.0986123" --expected_output="2x2xf32=0.5 0.5 0.25 0.75"
func.func @softmax_rows(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %r = flow.dispatch.workgroups[%m](%x, %m, %n) : (tensor<?x?xf32>{%m, %n}, index, index) -> %x{%m, %n} =
      (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?xf32>>, %rows: index, %columns: index) {
    %id = flow.dispatch.workgroup.id[0] : index
    %row = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%id, 0], sizes = [1, %columns], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?xf32>>{%rows, %columns} -> tensor<?xf32>
    %shares = linalg.softmax dimension(0) ins(%row : tensor<?xf32>) outs(%row : tensor<?xf32>) -> tensor<?xf32>
    iree_tensor_ext.dispatch.tensor.store %shares, %io, offsets = [%id, 0], sizes = [1, %columns], strides = [1, 1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x?xf32>>{%rows, %columns}
    flow.return
  }
  return %r : tensor<?x?xf32>
}

// CALL: every_scalar --input=1 --input=-2 --input=-300 --input=5000000000 --input=0.5 --input=f16=1.5 --input=bf16=-2 --input=f64=0.125 --expected_output="8xf64=1 -2 -300 5000000000 0.5 1.5 -2 0.125"
func.func @every_scalar(%a: i1, %b: i8, %c: i16, %d: i64, %e: f32, %f0: tensor<f16>, %g0: tensor<bf16>, %h0: tensor<f64>) -> tensor<8xf64> {
  %f = tensor.extract %f0[] : tensor<f16>
  %g = tensor.extract %g0[] : tensor<bf16>
  %h = tensor.extract %h0[] : tensor<f64>
  %r = flow.dispatch.workgroups(%a, %b, %c, %d, %e, %f, %g, %h) : (i1, i8, i16, i64, f32, f16, bf16, f64) -> tensor<8xf64> =
      (%i1: i1, %i8: i8, %i16: i16, %i64: i64, %f32: f32, %f16: f16, %bf16: bf16, %f64: f64, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf64>>) {
    %0 = arith.uitofp %i1 : i1 to f64
    %1 = arith.sitofp %i8 : i8 to f64
    %2 = arith.sitofp %i16 : i16 to f64
    %3 = arith.sitofp %i64 : i64 to f64
    %4 = arith.extf %f32 : f32 to f64
    %5 = arith.extf %f16 : f16 to f64
    %6 = arith.extf %bf16 : bf16 to f64
    %all = tensor.from_elements %0, %1, %2, %3, %4, %5, %6, %f64 : tensor<8xf64>
    iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [0], sizes = [8], strides = [1] : tensor<8xf64> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf64>>
    flow.return
  }
  return %r : tensor<8xf64>
}

// CALL: too_many --input="4xf32=1 2 3 4" --input=2 --expected_output="4xf32=-1 -2 -3 -4"
// CALL: too_many --input="4xf32=1 2 3 4" --input=0 --expected_output="4xf32=1 2 3 4"
// FAILS: "a tile lies inside its tensor" too_many --input="4xf32=1 2 3 4" --input=3 # on a CPU
// FAILS: "the kernel trapped" too_many --input="4xf32=1 2 3 4" --input=3 # on a GPU
// FAILS: "larger than it is" too_many --input="3xf32=1 2 3" --input=1
func.func @too_many(%x: tensor<?xf32>, %tiles: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = flow.dispatch.workgroups[%tiles](%x) : (tensor<?xf32>{%n}) -> %x{%n} = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %c4 = arith.constant 4 : index
    %at = arith.addi %id, %id : index
    %tile = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%at], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%c4} -> tensor<2xf32>
    %negated = arith.negf %tile : tensor<2xf32>
    iree_tensor_ext.dispatch.tensor.store %negated, %io, offsets = [%at], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%c4}
    flow.return
  }
  return %r : tensor<?xf32>
}
