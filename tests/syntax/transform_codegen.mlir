// RUN: opt

transform.named_sequence @lower(%kernel: !transform.any_op) {
  %ops = transform.structured.match interface{LinalgOp} in %kernel : (!transform.any_op) -> !transform.any_op
  %fill, %product = transform.split_handle %ops {overflow_result = 1} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %shared, %grid = transform.structured.tile_using_forall %product tile_sizes [8, 16] (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %halves:2 = transform.structured.tile_using_forall %product num_threads [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %fused:2 = transform.structured.fuse_into_containing_op %fill into %grid : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
  %tiled:3 = transform.structured.tile_using_for %shared tile_sizes [2, 0, 4] interchange = [0, 1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
  %loop = transform.cast %tiled#1 : !transform.any_op to !transform.op<"scf.for">
  transform.apply_licm to %loop : !transform.op<"scf.for">
  %both = transform.merge_handles deduplicate %fused#0, %tiled#0 : !transform.any_op
  transform.structured.vectorize %both vector_sizes [2, 8] : !transform.any_op
  transform.iree.populate_workgroup_count_region_using_num_threads_slice %grid : (!transform.any_op) -> ()
  %vectors = transform.structured.vectorize_children_and_apply_patterns %kernel : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %vectors {
    transform.apply_patterns.canonicalization
    transform.apply_patterns.linalg.tiling_canonicalization
    transform.apply_patterns.scf.for_loop_canonicalization
    transform.apply_patterns.iree.fold_fill_into_pad
    transform.apply_patterns.tensor.reassociative_reshape_folding
    transform.apply_patterns.iree.fold_reshape_into_tensor_hal_interface
    transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    transform.apply_patterns.linalg.erase_unnecessary_inputs
  } {apply_cse} : !transform.any_op
  transform.iree.apply_licm %vectors : !transform.any_op
  transform.iree.eliminate_empty_tensors %vectors : (!transform.any_op) -> ()
  %buffers = transform.iree.bufferize %vectors : (!transform.any_op) -> !transform.any_op
  transform.iree.forall_to_workgroup %buffers : (!transform.any_op) -> ()
  %sizes:5 = transform.iree.match.online_attention %product, query_type = f16, key_type = f16, value_type = f16, scale_type = f16,
    output_type = f32, max_type = f32, sum_type = f32, indexing_maps = [] : !transform.any_op -> !transform.param<i64>
  transform.yield
}

// EXPECTED:
// module {
//   transform.named_sequence @lower(%arg0: !transform.any_op) {
//     %0 = transform.structured.match interface{LinalgOp} in %arg0 : (!transform.any_op) -> !transform.any_op
//     %1:2 = transform.split_handle %0 {overflow_result = 1 : i64} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
//     %2:2 = transform.structured.tile_using_forall %1#1 tile_sizes [8, 16] (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
//     %3:2 = transform.structured.tile_using_forall %1#1 num_threads [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
//     %4:2 = transform.structured.fuse_into_containing_op %1#0 into %2#1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
//     %5:3 = transform.structured.tile_using_for %2#0 tile_sizes [2, 0, 4] interchange = [0, 1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
//     %6 = transform.cast %5#1 : !transform.any_op to !transform.op<"scf.for">
//     transform.apply_licm to %6 : !transform.op<"scf.for">
//     %7 = transform.merge_handles deduplicate %4#0, %5#0 : !transform.any_op
//     transform.structured.vectorize %7 vector_sizes [2, 8] : !transform.any_op
//     transform.iree.populate_workgroup_count_region_using_num_threads_slice %2#1 : (!transform.any_op) -> ()
//     %8 = transform.structured.vectorize_children_and_apply_patterns %arg0 : (!transform.any_op) -> !transform.any_op
//     transform.apply_patterns to %8 {
//       transform.apply_patterns.canonicalization
//       transform.apply_patterns.linalg.tiling_canonicalization
//       transform.apply_patterns.scf.for_loop_canonicalization
//       transform.apply_patterns.iree.fold_fill_into_pad
//       transform.apply_patterns.tensor.reassociative_reshape_folding
//       transform.apply_patterns.iree.fold_reshape_into_tensor_hal_interface
//       transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
//       transform.apply_patterns.vector.cast_away_vector_leading_one_dim
//       transform.apply_patterns.linalg.erase_unnecessary_inputs
//     } {apply_cse} : !transform.any_op
//     transform.iree.apply_licm %8 : !transform.any_op
//     transform.iree.eliminate_empty_tensors %8 : (!transform.any_op) -> ()
//     %9 = transform.iree.bufferize %8 : (!transform.any_op) -> !transform.any_op
//     transform.iree.forall_to_workgroup %9 : (!transform.any_op) -> ()
//     %10:5 = transform.iree.match.online_attention %1#1, query_type = f16, key_type = f16, value_type = f16, scale_type = f16, output_type = f32, max_type = f32, sum_type = f32, indexing_maps = [] : !transform.any_op -> !transform.param<i64>
//     transform.yield
//   }
// }
