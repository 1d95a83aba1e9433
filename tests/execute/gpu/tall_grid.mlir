// HIP launches at most 2^16 workgroups along y, so some of them take two trips.
// COMPILE: --target=gfx942
// COMPILE: --target=sm_80

// CALL: twice --input=70000x1xi32=3 --expected_output=70000x1xi32=6
func.func @twice(%x: tensor<70000x1xi32>) -> tensor<70000x1xi32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<70000x1xi32>) -> %x = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<70000x1xi32>>) {
    scf.forall (%i, %j) in (70000, 1) {
      %one = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%i, %j], sizes = [1, 1], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<70000x1xi32>> -> tensor<1xi32>
      %twice = arith.addi %one, %one : tensor<1xi32>
      iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%i, %j], sizes = [1, 1], strides = [1, 1] : tensor<1xi32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<70000x1xi32>>
    } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>], scope = #iree_codegen.workgroup_scope}
    flow.return
  } count() -> (index, index, index) {
    %x0, %y0, %z0 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    flow.return %x0, %y0, %z0 : index, index, index
  }
  return %r : tensor<70000x1xi32>
}
