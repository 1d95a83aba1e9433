// A tile of lhs times the transpose of rhs, by two by two subgroups with $COUNT by $COUNT instructions each. The factors
// pass through workgroup memory in blocks of 64 bytes a row. Each quarter of a subgroup multiplies 16 of those bytes.
util.func @$NAME(%lhs: tensor<$SIDEx?x$FACTOR>, %rhs: tensor<$SIDEx?x$FACTOR>,
                 %first: tensor<$SIDEx$SIDEx$SUM>) -> tensor<$SIDEx$SIDEx$SUM> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %count = arith.constant $COUNT : index
  %side = arith.constant $SIDE : index
  %piece = arith.constant $PIECE : index
  %run = arith.constant $RUN : index
  %block = arith.constant $BLOCK : index
  %no_factor = arith.constant $ZERO : $FACTOR
  %no_sum = arith.constant $ZERO : $SUM

  %thread = gpu.thread_id x upper_bound 256
  %subgroup = arith.divui %thread, %c64 : index
  %subgroup_m = arith.divui %subgroup, %c2 : index
  %subgroup_n = arith.remui %subgroup, %c2 : index
  %lane = arith.remui %thread, %c64 : index
  %quarter = arith.divui %lane, %c16 : index
  %line = arith.remui %lane, %c16 : index
  %half_side = arith.muli %count, %c16 : index
  %top = arith.muli %subgroup_m, %half_side : index
  %left = arith.muli %subgroup_n, %half_side : index
  %first_row = arith.addi %top, %line : index
  %first_rhs_row = arith.addi %left, %line : index
  // The factors change places in the instruction, so that a lane's four sums lie along a row.
  %columns_before = arith.muli %quarter, %c4 : index
  %first_column = arith.addi %left, %columns_before : index
  %copied_row = arith.divui %thread, %c4 : index
  %copied_piece = arith.remui %thread, %c4 : index
  %copied_column = arith.muli %copied_piece, %piece : index

  // Each pair of rows keeps its four pieces in another order, so that no two lanes meet in a bank.
  %copied_pair = arith.divui %copied_row, %c2 : index
  %copied_order = arith.remui %copied_pair, %c4 : index
  %stored_piece = arith.xori %copied_piece, %copied_order : index
  %stored_column = arith.muli %stored_piece, %piece : index
  %pair = arith.divui %line, %c2 : index
  %read_order = arith.remui %pair, %c4 : index
  %read_piece = arith.xori %quarter, %read_order : index
  %first_piece = arith.muli %read_piece, %piece : index

  %lhs_block = memref.alloc() : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>
  %rhs_block = memref.alloc() : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>
  // The loops over it are unrolled, which makes it registers.
  %sums = memref.alloca() : memref<$COUNTx$COUNTx4x$SUM>
  scf.for %m = %c0 to %count step %c1 {
    %down = arith.muli %m, %c16 : index
    %row = arith.addi %first_row, %down : index
    scf.for %n = %c0 to %count step %c1 {
      %across = arith.muli %n, %c16 : index
      %column = arith.addi %first_column, %across : index
      %sum = vector.transfer_read %first[%row, %column], %no_sum {in_bounds = [true]}
        : tensor<$SIDEx$SIDEx$SUM>, vector<4x$SUM>
      vector.store %sum, %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
    }
  }

  %depth = tensor.dim %lhs, %c1 : tensor<$SIDEx?x$FACTOR>
  scf.for %k = %c0 to %depth step %block {
    %column = arith.addi %k, %copied_column : index
    scf.for %down = %c0 to %side step %c64 {
      %row = arith.addi %copied_row, %down : index
      %a = vector.transfer_read %lhs[%row, %column], %no_factor {in_bounds = [true]}
        : tensor<$SIDEx?x$FACTOR>, vector<$PIECEx$FACTOR>
      %b = vector.transfer_read %rhs[%row, %column], %no_factor {in_bounds = [true]}
        : tensor<$SIDEx?x$FACTOR>, vector<$PIECEx$FACTOR>
      vector.store %a, %lhs_block[%row, %stored_column]
        : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>, vector<$PIECEx$FACTOR>
      vector.store %b, %rhs_block[%row, %stored_column]
        : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>, vector<$PIECEx$FACTOR>
    }
    gpu.barrier
    scf.for %step = %c0 to %piece step %run {
      %start = arith.addi %first_piece, %step : index
      scf.for %m = %c0 to %count step %c1 {
        %down = arith.muli %m, %c16 : index
        %row = arith.addi %first_row, %down : index
        %a = vector.load %lhs_block[%row, %start]
          : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>, vector<$RUNx$FACTOR>
        scf.for %n = %c0 to %count step %c1 {
          %across = arith.muli %n, %c16 : index
          %rhs_row = arith.addi %first_rhs_row, %across : index
          %b = vector.load %rhs_block[%rhs_row, %start]
            : memref<$SIDEx$BLOCKx$FACTOR, #gpu.address_space<workgroup>>, vector<$RUNx$FACTOR>
          %old = vector.load %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
          %new = amdgpu.mfma 16x16x$DEPTH %b * %a + %old blgp = none : vector<$RUNx$FACTOR>, vector<$RUNx$FACTOR>, vector<4x$SUM>
          vector.store %new, %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
        }
      }
    }
    gpu.barrier
  }

  %result = scf.for %m = %c0 to %count step %c1 iter_args(%outer = %first) -> (tensor<$SIDEx$SIDEx$SUM>) {
    %down = arith.muli %m, %c16 : index
    %row = arith.addi %first_row, %down : index
    %rows = scf.for %n = %c0 to %count step %c1 iter_args(%inner = %outer) -> (tensor<$SIDEx$SIDEx$SUM>) {
      %across = arith.muli %n, %c16 : index
      %column = arith.addi %first_column, %across : index
      %sum = vector.load %sums[%m, %n, %c0] : memref<$COUNTx$COUNTx4x$SUM>, vector<4x$SUM>
      %written = vector.transfer_write %sum, %inner[%row, %column] {in_bounds = [true]}
        : vector<4x$SUM>, tensor<$SIDEx$SIDEx$SUM>
      scf.yield %written : tensor<$SIDEx$SIDEx$SUM>
    }
    scf.yield %rows : tensor<$SIDEx$SIDEx$SUM>
  }
  util.return %result : tensor<$SIDEx$SIDEx$SUM>
}
