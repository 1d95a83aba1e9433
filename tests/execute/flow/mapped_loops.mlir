// Kernels that share out their work with mapped loops. Those that update in place would show a trip that ran twice.

// CALL: tiles --input="10xf32=1 2 3 4 5 6 7 8 9 10" --expected_output="10xf32=2 4 6 8 10 12 14 16 18 20"
// CALL: tiles --input=0xf32= --expected_output=0xf32=
func.func @tiles(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = flow.dispatch.workgroups[%n](%x, %n) : (tensor<?xf32>{%n}, index) -> %x{%n} = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %given: index) {
    %size = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
    scf.forall (%at) = (0) to (%size) step (3) {
      %length = affine.min affine_map<(at)[size] -> (3, size - at)>(%at)[%size]
      %tile = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%at], sizes = [%length], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size} -> tensor<?xf32>
      %twice = arith.addf %tile, %tile : tensor<?xf32>
      iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%at], sizes = [%length], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size}
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    flow.return
  } count(%w: index) -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%w)
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<?xf32>
}

// A grid of three axes, with fewer workgroups along x and z than trips.
// CALL: three_axes --input="2x3x2x2xi32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23" --expected_output="2x3x2x2xi32=0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 32 34 36 38 40 42 44 46"
func.func @three_axes(%x: tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<2x3x2x2xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>>) {
    scf.forall (%i, %j, %k, %l) in (2, 3, 2, 2) {
      %one = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%i, %j, %k, %l], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>> -> tensor<1xi32>
      %twice = arith.addi %one, %one : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%i, %j, %k, %l], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : tensor<1xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>>
    } {mapping = [#iree_codegen.workgroup_mapping<z:1>, #iree_codegen.workgroup_mapping<x>, #iree_codegen.workgroup_mapping<z>, #iree_codegen.workgroup_mapping<y>], scope = #iree_codegen.workgroup_scope,
       iree_codegen.target_info = #iree_codegen.simple_target<max_workgroup_count = [2, 8, 3]>}
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<2x3x2x2xi32>
}

// The program's own count, which has nothing to do with the loop.
// CALL: stated_count --input="2x3x2x2xi32=0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23" --expected_output="2x3x2x2xi32=0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 32 34 36 38 40 42 44 46"
func.func @stated_count(%x: tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<2x3x2x2xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>>) {
    scf.forall (%i, %j, %k, %l) in (2, 3, 2, 2) {
      %one = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%i, %j, %k, %l], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>> -> tensor<1xi32>
      %twice = arith.addi %one, %one : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%i, %j, %k, %l], sizes = [1, 1, 1, 1], strides = [1, 1, 1, 1] : tensor<1xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x3x2x2xi32>>
    } {mapping = [#iree_codegen.workgroup_mapping<z:1>, #iree_codegen.workgroup_mapping<x>, #iree_codegen.workgroup_mapping<z>, #iree_codegen.workgroup_mapping<y>]}
    flow.return
  } count() -> (index, index, index) {
    %one = arith.constant 1 : index
    %five = arith.constant 5 : index
    flow.return %one, %five, %five : index, index, index
  }
  return %r : tensor<2x3x2x2xi32>
}

// CALL: shared_result --input="4x3xf32=-4 -3 -2 -1 0 1 2 3 4 5 6 7" --input="3x4xf32=-2 -1 0 1 2 -2 -1 0 1 2 -2 -1" --expected_output="4x4xf32=0 6 7 -2 3 3 -2 -2 6 0 -11 -2 9 -3 -20 -2"
func.func @shared_result(%a: tensor<4x3xf32>, %b: tensor<3x4xf32>) -> tensor<4x4xf32> {
  %r = flow.dispatch.workgroups(%a, %b) : (tensor<4x3xf32>, tensor<3x4xf32>) -> tensor<4x4xf32> =
      (%lhs: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x3xf32>>, %rhs: !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x4xf32>>, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>) {
    %left = iree_tensor_ext.dispatch.tensor.load %lhs, offsets = [0, 0], sizes = [4, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x3xf32>> -> tensor<4x3xf32>
    %right = iree_tensor_ext.dispatch.tensor.load %rhs, offsets = [0, 0], sizes = [3, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x4xf32>> -> tensor<3x4xf32>
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty() : tensor<4x4xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
    %all = scf.forall (%i, %j) = (0, 0) to (4, 4) step (2, 2) shared_outs(%sums = %zeros) -> (tensor<4x4xf32>) {
      %rows = tensor.extract_slice %left[%i, 0] [2, 3] [1, 1] : tensor<4x3xf32> to tensor<2x3xf32>
      %columns = tensor.extract_slice %right[0, %j] [3, 2] [1, 1] : tensor<3x4xf32> to tensor<3x2xf32>
      %first = tensor.extract_slice %sums[%i, %j] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
      %tile = linalg.matmul ins(%rows, %columns : tensor<2x3xf32>, tensor<3x2xf32>) outs(%first : tensor<2x2xf32>) -> tensor<2x2xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %tile into %sums[%i, %j] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<4x4xf32>
      }
    } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
    iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<4x4xf32>
}

// What no trip writes stays.
// CALL: own_slices --input="6xi32=1 2 3 4 5 6" --expected_output="6xi32=1 2 6 8 10 12"
func.func @own_slices(%x: tensor<6xi32>) -> tensor<6xi32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<6xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [6], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>> -> tensor<6xi32>
    %new = scf.forall (%i) = (2) to (6) step (2) shared_outs(%all = %old) -> (tensor<6xi32>) {
      %pair = tensor.extract_slice %all[%i] [2] [1] : tensor<6xi32> to tensor<2xi32>
      %twice = arith.addi %pair, %pair : tensor<2xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %twice into %all[%i] [2] [1] : tensor<2xi32> into tensor<6xi32>
      }
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [6], strides = [1] : tensor<6xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>>
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<6xi32>
}

// Trips read what others write, so one workgroup runs them, on a copy.
// CALL: neighbours --input="6xi32=1 2 3 4 5 6" --expected_output="6xi32=1 2 2 4 6 8"
func.func @neighbours(%x: tensor<6xi32>) -> tensor<6xi32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<6xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [6], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>> -> tensor<6xi32>
    %new = scf.forall (%i) = (2) to (6) step (2) shared_outs(%all = %old) -> (tensor<6xi32>) {
      %before = affine.apply affine_map<(i) -> (i - 2)>(%i)
      %pair = tensor.extract_slice %old[%before] [2] [1] : tensor<6xi32> to tensor<2xi32>
      %twice = arith.addi %pair, %pair : tensor<2xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %twice into %all[%i] [2] [1] : tensor<2xi32> into tensor<6xi32>
      }
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [6], strides = [1] : tensor<6xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<6xi32>>
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<6xi32>
}

// Loops of different lengths share one grid.
// CALL: two_loops --input="2xi32=1 2" --input="5xi32=1 2 3 4 5" --expected_output="2xi32=2 4" --expected_output="5xi32=2 4 6 8 10"
func.func @two_loops(%x: tensor<2xi32>, %y: tensor<5xi32>) -> (tensor<2xi32>, tensor<5xi32>) {
  %r:2 = flow.dispatch.workgroups(%x, %y) : (tensor<2xi32>, tensor<5xi32>) -> (%x, %y) = (%short: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xi32>>, %long: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<5xi32>>) {
    scf.forall (%i) in (2) {
      %one = iree_tensor_ext.dispatch.tensor.load %short, offsets = [%i], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xi32>> -> tensor<1xi32>
      %twice = arith.addi %one, %one : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %twice, %short, offsets = [%i], sizes = [1], strides = [1] : tensor<1xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xi32>>
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    scf.forall (%i) in (5) {
      %one = iree_tensor_ext.dispatch.tensor.load %long, offsets = [%i], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<5xi32>> -> tensor<1xi32>
      %twice = arith.addi %one, %one : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %twice, %long, offsets = [%i], sizes = [1], strides = [1] : tensor<1xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<5xi32>>
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r#0, %r#1 : tensor<2xi32>, tensor<5xi32>
}
