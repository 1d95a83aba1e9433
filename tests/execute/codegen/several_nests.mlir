// Unrelated results of one kernel each take sizes of their own, and share its workgroups.

// CALL: both --input="5xf32=1 2 3 4 5" --input="2x2xf32=1 2 3 4" --expected_output="5xf32=2 4 6 8 10" --expected_output="2x2xf32=8 12 18 26"
// CALL: both --input=0xf32= --input="2x2xf32=1 2 3 4" --expected_output=0xf32= --expected_output="2x2xf32=8 12 18 26"
// CALL: both --input="1xf32=3" --input="2x2xf32=1 2 3 4" --expected_output=1xf32=6 --expected_output="2x2xf32=8 12 18 26"
func.func @both(%x: tensor<?xf32>, %y: tensor<2x2xf32>) -> (tensor<?xf32>, tensor<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %r:2 = flow.dispatch.workgroups[%size](%x, %y, %size) : (tensor<?xf32>{%size}, tensor<2x2xf32>, index) -> (tensor<?xf32>{%size}, tensor<2x2xf32>) =
      (%a: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2xf32>>, %given: index,
       %c: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>, %d: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2xf32>>) {
    %n = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
    %p = iree_tensor_ext.dispatch.tensor.load %a, offsets = [0], sizes = [%n], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>{%n} -> tensor<?xf32>
    %q = iree_tensor_ext.dispatch.tensor.load %b, offsets = [0, 0], sizes = [2, 2], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2xf32>> -> tensor<2x2xf32>
    %twice = linalg.add {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2], [2]]>}
      ins(%p, %p : tensor<?xf32>, tensor<?xf32>) outs(%p : tensor<?xf32>) -> tensor<?xf32>
    %product = linalg.matmul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 2, 0], [0, 0, 0], [1, 2, 1]]>}
      ins(%q, %q : tensor<2x2xf32>, tensor<2x2xf32>) outs(%q : tensor<2x2xf32>) -> tensor<2x2xf32>
    iree_tensor_ext.dispatch.tensor.store %twice, %c, offsets = [0], sizes = [%n], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>{%n}
    iree_tensor_ext.dispatch.tensor.store %product, %d, offsets = [0, 0], sizes = [2, 2], strides = [1, 1] : tensor<2x2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2xf32>>
    flow.return
  } count(%length: index) -> (index, index, index) {
    %i, %j, %k = iree_tensor_ext.dispatch.workgroup_count_from_slice(%length)
    flow.return %i, %j, %k : index, index, index
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<2x2xf32>
}

// The workload counts the trips of the first loop only, which may have none.
// CALL: uncounted --input=0 --input=2 --expected_output="2xf32=0 0" --expected_output="2xf32=1 1"
// CALL: uncounted --input=2 --input=1 --expected_output="2xf32=1 1" --expected_output="2xf32=1 0"
func.func @uncounted(%first: i32, %second: i32) -> (tensor<2xf32>, tensor<2xf32>) {
  %counted = arith.index_cast %first : i32 to index
  %other = arith.index_cast %second : i32 to index
  %x = arith.constant dense<0.0> : tensor<2xf32>
  %y = util.optimization_barrier %x : tensor<2xf32>
  %r:2 = flow.dispatch.workgroups[%counted](%x, %y, %counted, %other) : (tensor<2xf32>, tensor<2xf32>, index, index) -> (%x, %y) =
      (%a: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>, %given: index, %m: index) {
    %n = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
    %one = arith.constant dense<1.0> : tensor<1xf32>
    scf.forall (%i) in (%n) {
      iree_tensor_ext.dispatch.tensor.store %one, %a, offsets = [%i], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    scf.forall (%i) in (%m) {
      iree_tensor_ext.dispatch.tensor.store %one, %b, offsets = [%i], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    flow.return
  } count(%length: index) -> (index, index, index) {
    %i, %j, %k = iree_tensor_ext.dispatch.workgroup_count_from_slice(%length)
    flow.return %i, %j, %k : index, index, index
  }
  return %r#0, %r#1 : tensor<2xf32>, tensor<2xf32>
}
