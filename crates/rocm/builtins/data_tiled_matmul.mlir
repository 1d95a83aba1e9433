// Two by two subgroups, each with $COUNT by $COUNT instructions. The layout puts what a lane multiplies side by side, and
// the lanes one after another, so a subgroup reads whole cache lines straight into its registers.
util.func @$NAME(%lhs: tensor<1x?x2x$COUNTx4x16x2x$RUNx$FACTOR>, %rhs: tensor<1x?x2x$COUNTx4x16x2x$RUNx$FACTOR>,
                 %first: tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>) -> tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM> attributes {
  ukernel_info = #rocm.ukernel_info<
    match = {archs = ["$ARCH"], types = [$FACTOR, $FACTOR, $SUM], iteration_sizes_constraints = [
      #rocm.ukernel_iteration_size_constraint<index = 0, size_min = $LEAST_SIDE>,
      #rocm.ukernel_iteration_size_constraint<index = 1, size_min = $LEAST_SIDE>,
      #rocm.ukernel_iteration_size_constraint<index = 2, size_min = 128>]},
    benefit = $COUNT,
    mma = #iree_gpu.data_tiled_mma_layout<intrinsic = $INTRINSIC, intrinsics_m = $COUNT, subgroups_m = 2,
      intrinsics_n = $COUNT, subgroups_n = 2, intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]>>
} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %count = arith.constant $COUNT : index
  %no_factor = arith.constant $ZERO : $FACTOR
  %no_sum = arith.constant $ZERO : $SUM

  %thread = gpu.thread_id x upper_bound 256
  %subgroup = arith.divui %thread, %c64 : index
  %subgroup_m = arith.divui %subgroup, %c2 : index
  %subgroup_n = arith.remui %subgroup, %c2 : index
  %lane = arith.remui %thread, %c64 : index
  %quarter = arith.divui %lane, %c16 : index
  %line = arith.remui %lane, %c16 : index

  // The loops over it are unrolled, which makes it registers.
  %sums = memref.alloca() : memref<$COUNTx$COUNTx4x$SUM>
  scf.for %m = %c0 to %count step %c1 {
    scf.for %n = %c0 to %count step %c1 {
      %sum = vector.transfer_read %first[%c0, %c0, %subgroup_m, %subgroup_n, %m, %n, %quarter, %line, %c0], %no_sum
        {in_bounds = [true]} : tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>, vector<4x$SUM>
      vector.store %sum, %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
    }
  }

  %depth = tensor.dim %lhs, %c1 : tensor<1x?x2x$COUNTx4x16x2x$RUNx$FACTOR>
  scf.for %k = %c0 to %depth step %c1 {
    scf.for %step = %c0 to %c2 step %c1 {
      scf.for %m = %c0 to %count step %c1 {
        %a = vector.transfer_read %lhs[%c0, %k, %subgroup_m, %m, %quarter, %line, %step, %c0], %no_factor
          {in_bounds = [true]} : tensor<1x?x2x$COUNTx4x16x2x$RUNx$FACTOR>, vector<$RUNx$FACTOR>
        scf.for %n = %c0 to %count step %c1 {
          %b = vector.transfer_read %rhs[%c0, %k, %subgroup_n, %n, %quarter, %line, %step, %c0], %no_factor
            {in_bounds = [true]} : tensor<1x?x2x$COUNTx4x16x2x$RUNx$FACTOR>, vector<$RUNx$FACTOR>
          %old = vector.load %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
          %new = amdgpu.mfma 16x16x$DEPTH %a * %b + %old blgp = none : vector<$RUNx$FACTOR>, vector<$RUNx$FACTOR>, vector<4x$SUM>
          vector.store %new, %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
        }
      }
    }
  }

  %result = scf.for %m = %c0 to %count step %c1 iter_args(%outer = %first) -> (tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>) {
    %rows = scf.for %n = %c0 to %count step %c1 iter_args(%inner = %outer) -> (tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>) {
      %sum = vector.load %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
      %written = vector.transfer_write %sum, %inner[%c0, %c0, %subgroup_m, %subgroup_n, %m, %n, %quarter, %line, %c0]
        {in_bounds = [true]} : vector<4x$SUM>, tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>
      scf.yield %written : tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>
    }
    scf.yield %rows : tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>
  }
  util.return %result : tensor<1x1x2x2x$COUNTx$COUNTx4x16x4x$SUM>
}
