// A load gives a value, whatever is stored later, and no tensor changes for its other readers.

// CALL: ignores_the_grid --input="3xf32=1 2 3" --input=50 --expected_output="3xf32=2 4 6"
// CALL: ignores_the_grid --input="3xf32=1 2 3" --input=0 --expected_output="3xf32=1 2 3"
func.func @ignores_the_grid(%x: tensor<3xf32>, %n: index) -> tensor<3xf32> {
  %r = flow.dispatch.workgroups[%n](%x) : (tensor<3xf32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>> -> tensor<3xf32>
    %new = arith.addf %old, %old : tensor<3xf32>
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [3], strides = [1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3xf32>>
    flow.return
  } count(%w: index) -> (index, index, index) {
    flow.return %w, %w, %w : index, index, index
  }
  return %r : tensor<3xf32>
}

// CALL: reversed --input="5xi32=1 2 3 4 5" --expected_output="5xi32=5 4 3 2 1"
func.func @reversed(%x: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %r = flow.dispatch.workgroups(%x, %n) : (tensor<?xi32>{%n}, index) -> %x{%n} = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xi32>>, %size: index) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [%size], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xi32>>{%size} -> tensor<?xi32>
    %new = tensor.generate %size {
    ^bb0(%i: index):
      %mirrored = affine.apply affine_map<(i)[size] -> (size - 1 - i)>(%i)[%size]
      %element = tensor.extract %old[%mirrored] : tensor<?xi32>
      tensor.yield %element : i32
    } : tensor<?xi32>
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [%size], strides = [1] : tensor<?xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xi32>>{%size}
    flow.return
  }
  return %r : tensor<?xi32>
}

// CALL: swapped --input="2xf32=1 2" --input="2xf32=3 4" --expected_output="2xf32=3 4" --expected_output="2xf32=1 2" --expected_output="2xf32=1 2" --expected_output="2xf32=3 4"
func.func @swapped(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  // The second argument is written, but tied to nothing.
  %r:3 = flow.dispatch.workgroups(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> (%x, tensor<2xf32>, tensor<2xf32>) =
      (%a: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>, %new_b: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>, %old_a: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>) {
    %first = iree_tensor_ext.dispatch.tensor.load %a, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>> -> tensor<2xf32>
    %second = iree_tensor_ext.dispatch.tensor.load %b, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>> -> tensor<2xf32>
    iree_tensor_ext.dispatch.tensor.store %second, %a, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    iree_tensor_ext.dispatch.tensor.store %first, %b, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    %again = iree_tensor_ext.dispatch.tensor.load %b, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>> -> tensor<2xf32>
    iree_tensor_ext.dispatch.tensor.store %again, %new_b, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
    iree_tensor_ext.dispatch.tensor.store %first, %old_a, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
    flow.return
  }
  return %r#0, %r#1, %r#2, %y : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CALL: cube --input="3x3xf32=-4 3 -1 6 2 -2 5 1 -3" --expected_output="3x3xf32=-153 74 -18 188 -30 -6 210 -57 -5"
func.func @cube(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %r = flow.dispatch.workgroups(%x, %x) : (tensor<3x3xf32>, tensor<3x3xf32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3x3xf32>>, %in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x3xf32>>) {
    %a = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3x3xf32>> -> tensor<3x3xf32>
    %b = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x3xf32>> -> tensor<3x3xf32>
    %zeros = arith.constant dense<0.0> : tensor<3x3xf32>
    %square = linalg.matmul ins(%a, %b : tensor<3x3xf32>, tensor<3x3xf32>) outs(%zeros : tensor<3x3xf32>) -> tensor<3x3xf32>
    %cube = linalg.matmul ins(%a, %square : tensor<3x3xf32>, tensor<3x3xf32>) outs(%zeros : tensor<3x3xf32>) -> tensor<3x3xf32>
    iree_tensor_ext.dispatch.tensor.store %cube, %io, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : tensor<3x3xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3x3xf32>>
    flow.return
  }
  return %r : tensor<3x3xf32>
}

// CALL: fibonacci --input="2xi32=1 2" --input=4 --expected_output="2xi32=8 16"
func.func @fibonacci(%x: tensor<2xi32>, %trips: i32) -> tensor<2xi32> {
  %r = flow.dispatch.workgroups(%x, %trips) : (tensor<2xi32>, i32) -> tensor<2xi32> = (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xi32>>, %n: i32, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>) {
    %first = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xi32>> -> tensor<2xi32>
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %last:3 = scf.while (%a = %first, %left = %n, %b = %first) : (tensor<2xi32>, i32, tensor<2xi32>) -> (tensor<2xi32>, i32, tensor<2xi32>) {
      %more = arith.cmpi sgt, %left, %zero : i32
      scf.condition(%more) %a, %left, %b : tensor<2xi32>, i32, tensor<2xi32>
    } do {
    ^bb0(%a: tensor<2xi32>, %left: i32, %b: tensor<2xi32>):
      %sum = arith.addi %a, %b : tensor<2xi32>
      %fewer = arith.subi %left, %one : i32
      scf.yield %b, %fewer, %sum : tensor<2xi32>, i32, tensor<2xi32>
    }
    iree_tensor_ext.dispatch.tensor.store %last#2, %out, offsets = [0], sizes = [2], strides = [1] : tensor<2xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>
    flow.return
  }
  return %r : tensor<2xi32>
}

// A constant is not changed for the next reader, and the kernel's own constants stay in it.
// CALL: of_constants --expected_output="2xf32=10 18" --expected_output="2xf32=1 2"
func.func @of_constants() -> (tensor<2xf32>, tensor<2xf32>) {
  %x = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %r = flow.dispatch.workgroups(%x) : (tensor<2xf32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>> -> tensor<2xf32>
    %table = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
    %squares = arith.mulf %table, %table : tensor<2xf32>
    %new = arith.addf %old, %squares : tensor<2xf32>
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    flow.return
  }
  return %r, %x : tensor<2xf32>, tensor<2xf32>
}
