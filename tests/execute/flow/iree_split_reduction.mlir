// A reduction as IREE's phase `dispatch-creation` splits one.
// COMPILE: --compile-from=dispatch-creation
!all = !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xi32>>
!parts = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xi32>>

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_int], extensions = []>} {
// CALL: sums --input="6xi32=1 2 3 10 20 30" --expected_output="2xi32=6 60"
util.func public @sums(%view: !hal.buffer_view) -> !hal.buffer_view {
  %x = hal.tensor.import %view : !hal.buffer_view -> tensor<6xi32>
  %y = flow.dispatch.workgroups(%x) : (tensor<6xi32>) -> tensor<2xi32> = (%in: !all, %out: !parts) {
    %zero = arith.constant 0 : i32
    %empty = tensor.empty() : tensor<2xi32>
    %sums = scf.forall (%start) = (0) to (6) step (3) shared_outs(%shared = %empty) -> (tensor<2xi32>) {
      %number = affine.apply affine_map<()[start] -> (start floordiv 3)>()[%start]
      %part = iree_tensor_ext.dispatch.tensor.load %in, offsets = [%start], sizes = [3], strides = [1] : !all -> tensor<3xi32>
      %slot = tensor.extract_slice %shared[%number] [1] [1] : tensor<2xi32> to tensor<i32>
      %zeros = linalg.fill ins(%zero : i32) outs(%slot : tensor<i32>) -> tensor<i32>
      %sum = linalg.reduce { arith.addi } ins(%part : tensor<3xi32>) outs(%zeros : tensor<i32>) dimensions = [0]
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %sum into %shared[%number] [1] [1] : tensor<i32> into tensor<2xi32>
      }
    } {mapping = [#iree_linalg_ext.split_reduction_mapping<0>]}
    iree_tensor_ext.dispatch.tensor.store %sums, %out, offsets = [0], sizes = [2], strides = [1] : tensor<2xi32> -> !parts
    flow.return
  } count() -> (index, index, index) {
    %a, %b, %c = iree_tensor_ext.dispatch.workgroup_count_from_slice()
    %d, %e, %f = iree_tensor_ext.dispatch.workgroup_count_split_reduction_modifier workgroups(%a, %b, %c) workload()
    flow.return %d, %e, %f : index, index, index
  }
  %result = hal.tensor.export %y : tensor<2xi32> -> !hal.buffer_view
  util.return %result : !hal.buffer_view
}
}
