// Configurations in the ways in which IREE's selection and its tuner write them.
// COMPILE: --target=gfx942
// HOLDS: amdgpu-waves-per-eu

#mfma = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>
#padded = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{mma_kind = #mfma, promote_operands = [0, 1],
    padding = [32, 32, 32], workgroup = [32, 32, 0], subgroup = [2, 1, 0], reduction = [0, 0, 2]}>,
  translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [128, 1, 1] subgroup_size = 64, {
    gpu_pipeline_options = #iree_gpu.pipeline_options<prefetch_num_stages = 0, reorder_workgroups_strategy = <Transpose>,
      no_reduce_shared_memory_bank_conflicts = true>,
    llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>>
#basis = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{mma_kind = #mfma, promote_operands = [0, 1],
    workgroup = [32, 64, 0], reduction = [0, 0, 64], subgroup_basis = [[2, 1, 1], [1, 0, 2]]}>,
  translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [128, 1, 1] subgroup_size = 64>>
#as_product = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{mma_kind = #mfma, promote_operands = [0, 1],
    padding_conv = [1, 1, 16, 16, 0, 0, 0], workgroup = [1, 1, 16, 16, 0], subgroup = [1, 1, 1, 1, 0], reduction = [0, 0, 0, 0, 2]}>,
  translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64, {
    gpu_pipeline_options = #iree_gpu.pipeline_options<prefetch_num_stages = 2, use_igemm_convolution = true>}>>
#row = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 0], thread = [0, 2], partial_reduction = [0, 384],
    lane_basis = [[1, 64], [0, 1]], subgroup_basis = [[1, 3], [0, 1]]}>,
  translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [192, 1, 1] subgroup_size = 64>>
#after_row = #iree_gpu.lowering_config<{thread = [0, 2], serial = [0, 384],
  lane_basis = [[1, 64], [0, 1]], subgroup_basis = [[1, 3], [0, 1]]}>
#by_row = affine_map<(i, j) -> (i)>
#same = affine_map<(i, j) -> (i, j)>

// (i i / 13 + 3 j + i j + seed) mod 8 - 3.
func.func private @numbers(%rows: index, %columns: index, %seed: index) -> tensor<?x?xf16> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf16>
  %0 = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<?x?xf16>) {
  ^bb0(%out: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ii = arith.muli %i, %i : index
    %ij = arith.muli %i, %j : index
    %number = affine.apply affine_map<(ii, j, ij, seed) -> ((ii floordiv 13 + 3 * j + ij + seed) mod 8 - 3)>(%ii, %j, %ij, %seed)
    %word = arith.index_cast %number : index to i32
    %half = arith.sitofp %word : i32 to f16
    linalg.yield %half : f16
  } -> tensor<?x?xf16>
  return %0 : tensor<?x?xf16>
}

// The sum of each element times (i + 1) (j + 3) + i, wrapped to 32 bits.
func.func private @checksum(%x: tensor<?x?xf32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %stored = util.optimization_barrier %x : tensor<?x?xf32>
  %0 = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%stored : tensor<?x?xf32>) outs(%zero : tensor<i32>) {
  ^bb0(%element: f32, %sum: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %place = affine.apply affine_map<(i, j, ij) -> (ij + 4 * i + j + 3)>(%i, %j, %ij)
    %weight = arith.index_cast %place : index to i32
    %whole = arith.fptosi %element : f32 to i32
    %term = arith.muli %whole, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// CALL: padded --expected_output=i32=51570137
func.func @padded() -> tensor<i32> {
  %a_rows = arith.constant 70 : index
  %a_columns = arith.constant 75 : index
  %a_seed = arith.constant 0 : index
  %a_any = call @numbers(%a_rows, %a_columns, %a_seed) : (index, index, index) -> tensor<?x?xf16>
  %a_sized = tensor.cast %a_any : tensor<?x?xf16> to tensor<70x75xf16>
  %a = util.optimization_barrier %a_sized : tensor<70x75xf16>
  %b_rows = arith.constant 75 : index
  %b_columns = arith.constant 45 : index
  %b_seed = arith.constant 5 : index
  %b_any = call @numbers(%b_rows, %b_columns, %b_seed) : (index, index, index) -> tensor<?x?xf16>
  %b_sized = tensor.cast %b_any : tensor<?x?xf16> to tensor<75x45xf16>
  %b = util.optimization_barrier %b_sized : tensor<75x45xf16>
  %zeros = arith.constant dense<0.0> : tensor<70x45xf32>
  %product = linalg.matmul {compilation_info = #padded}
    ins(%a, %b : tensor<70x75xf16>, tensor<75x45xf16>) outs(%zeros : tensor<70x45xf32>) -> tensor<70x45xf32>
  %any = tensor.cast %product : tensor<70x45xf32> to tensor<?x?xf32>
  %sum = call @checksum(%any) : (tensor<?x?xf32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: basis --expected_output=i32=598297728
func.func @basis() -> tensor<i32> {
  %a_rows = arith.constant 64 : index
  %a_columns = arith.constant 192 : index
  %a_seed = arith.constant 0 : index
  %a_any = call @numbers(%a_rows, %a_columns, %a_seed) : (index, index, index) -> tensor<?x?xf16>
  %a_sized = tensor.cast %a_any : tensor<?x?xf16> to tensor<64x192xf16>
  %a = util.optimization_barrier %a_sized : tensor<64x192xf16>
  %b_rows = arith.constant 192 : index
  %b_columns = arith.constant 128 : index
  %b_seed = arith.constant 5 : index
  %b_any = call @numbers(%b_rows, %b_columns, %b_seed) : (index, index, index) -> tensor<?x?xf16>
  %b_sized = tensor.cast %b_any : tensor<?x?xf16> to tensor<192x128xf16>
  %b = util.optimization_barrier %b_sized : tensor<192x128xf16>
  %zeros = arith.constant dense<0.0> : tensor<64x128xf32>
  %product = linalg.matmul {compilation_info = #basis}
    ins(%a, %b : tensor<64x192xf16>, tensor<192x128xf16>) outs(%zeros : tensor<64x128xf32>) -> tensor<64x128xf32>
  %any = tensor.cast %product : tensor<64x128xf32> to tensor<?x?xf32>
  %sum = call @checksum(%any) : (tensor<?x?xf32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: convolution --expected_output=i32=966780
func.func @convolution() -> tensor<i32> {
  %a_rows = arith.constant 49 : index
  %a_columns = arith.constant 8 : index
  %a_seed = arith.constant 0 : index
  %a_any = call @numbers(%a_rows, %a_columns, %a_seed) : (index, index, index) -> tensor<?x?xf16>
  %a_sized = tensor.cast %a_any : tensor<?x?xf16> to tensor<49x8xf16>
  %a = util.optimization_barrier %a_sized : tensor<49x8xf16>
  %b_rows = arith.constant 72 : index
  %b_columns = arith.constant 20 : index
  %b_seed = arith.constant 5 : index
  %b_any = call @numbers(%b_rows, %b_columns, %b_seed) : (index, index, index) -> tensor<?x?xf16>
  %b_sized = tensor.cast %b_any : tensor<?x?xf16> to tensor<72x20xf16>
  %b = util.optimization_barrier %b_sized : tensor<72x20xf16>
  %image = tensor.expand_shape %a [[0, 1, 2], [3]] output_shape [1, 7, 7, 8] : tensor<49x8xf16> into tensor<1x7x7x8xf16>
  %filter = tensor.expand_shape %b [[0, 1, 2], [3]] output_shape [3, 3, 8, 20] : tensor<72x20xf16> into tensor<3x3x8x20xf16>
  %zeros = arith.constant dense<0.0> : tensor<1x5x5x20xf32>
  %0 = linalg.conv_2d_nhwc_hwcf {compilation_info = #as_product}
    ins(%image, %filter : tensor<1x7x7x8xf16>, tensor<3x3x8x20xf16>) outs(%zeros : tensor<1x5x5x20xf32>) -> tensor<1x5x5x20xf32>
  %rows = tensor.collapse_shape %0 [[0, 1, 2], [3]] : tensor<1x5x5x20xf32> into tensor<25x20xf32>
  %any = tensor.cast %rows : tensor<25x20xf32> to tensor<?x?xf32>
  %sum = call @checksum(%any) : (tensor<?x?xf32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: less_sums --expected_output=i32=-71802624
func.func @less_sums() -> tensor<i32> {
  %a_rows = arith.constant 5 : index
  %a_columns = arith.constant 384 : index
  %a_seed = arith.constant 0 : index
  %a_any = call @numbers(%a_rows, %a_columns, %a_seed) : (index, index, index) -> tensor<?x?xf16>
  %a_sized = tensor.cast %a_any : tensor<?x?xf16> to tensor<5x384xf16>
  %a = util.optimization_barrier %a_sized : tensor<5x384xf16>
  %x = arith.extf %a : tensor<5x384xf16> to tensor<5x384xf32>
  %zeros = arith.constant dense<0.0> : tensor<5xf32>
  %sums = linalg.generic {indexing_maps = [#same, #by_row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x384xf32>) outs(%zeros : tensor<5xf32>) attrs = {compilation_info = #row} {
  ^bb0(%element: f32, %total: f32):
    %next = arith.addf %element, %total : f32
    linalg.yield %next : f32
  } -> tensor<5xf32>
  %rest = linalg.generic {indexing_maps = [#same, #by_row, #same], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums : tensor<5x384xf32>, tensor<5xf32>) outs(%x : tensor<5x384xf32>) attrs = {lowering_config = #after_row} {
  ^bb0(%element: f32, %total: f32, %out: f32):
    %difference = arith.subf %element, %total : f32
    linalg.yield %difference : f32
  } -> tensor<5x384xf32>
  %any = tensor.cast %rest : tensor<5x384xf32> to tensor<?x?xf32>
  %sum = call @checksum(%any) : (tensor<?x?xf32>) -> tensor<i32>
  return %sum : tensor<i32>
}
