// RUN: opt --iree-rocm-apply-builtin-pdl-patterns-driver
// Two products share one private copy. The target lacks the instruction for bytes.
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
module attributes {hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gpu}>} {
  func.func @one(%a: tensor<64x64xf16>, %b: tensor<64x64xf16>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
    %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<64x64xf16>, tensor<64x64xf16>)
      outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
    return %0 : tensor<64x64xf32>
  }
  func.func @another(%a: tensor<64x64xf16>, %b: tensor<128x64xf16>, %c: tensor<64x128xf32>) -> tensor<64x128xf32> {
    %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<64x64xf16>, tensor<128x64xf16>)
      outs(%c : tensor<64x128xf32>) -> tensor<64x128xf32>
    return %0 : tensor<64x128xf32>
  }
  func.func @bytes(%a: tensor<64x64xi8>, %b: tensor<64x64xi8>, %c: tensor<64x64xi32>) -> tensor<64x64xi32> {
    %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<64x64xi8>, tensor<64x64xi8>)
      outs(%c : tensor<64x64xi32>) -> tensor<64x64xi32>
    return %0 : tensor<64x64xi32>
  }
}

// EXPECTED:
// module attributes {hal.executable.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>}>} {
//   func.func @one(%arg0: tensor<64x64xf16>, %arg1: tensor<64x64xf16>, %arg2: tensor<64x64xf32>) -> tensor<64x64xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{workgroup = [64, 64, 0]}>, translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul_64x64_f16_gfx942", tensor>} ins(%arg0, %arg1 : tensor<64x64xf16>, tensor<64x64xf16>) outs(%arg2 : tensor<64x64xf32>) -> tensor<64x64xf32>
//     return %0 : tensor<64x64xf32>
//   }
//   func.func @another(%arg0: tensor<64x64xf16>, %arg1: tensor<128x64xf16>, %arg2: tensor<64x128xf32>) -> tensor<64x128xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{workgroup = [64, 64, 0]}>, translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul_64x64_f16_gfx942", tensor>} ins(%arg0, %arg1 : tensor<64x64xf16>, tensor<128x64xf16>) outs(%arg2 : tensor<64x128xf32>) -> tensor<64x128xf32>
//     return %0 : tensor<64x128xf32>
//   }
//   func.func @bytes(%arg0: tensor<64x64xi8>, %arg1: tensor<64x64xi8>, %arg2: tensor<64x64xi32>) -> tensor<64x64xi32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<64x64xi8>, tensor<64x64xi8>) outs(%arg2 : tensor<64x64xi32>) -> tensor<64x64xi32>
//     return %0 : tensor<64x64xi32>
//   }
//   util.func private @matmul_64x64_f16_gfx942(%arg0: tensor<64x?xf16>, %arg1: tensor<64x?xf16>, %arg2: tensor<64x64xf32>) -> tensor<64x64xf32> {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %c2 = arith.constant 2 : index
//     %c4 = arith.constant 4 : index
//     %c16 = arith.constant 16 : index
//     %c64 = arith.constant 64 : index
//     %c2_1 = arith.constant 2 : index
//     %c64_1 = arith.constant 64 : index
//     %c8 = arith.constant 8 : index
//     %c4_1 = arith.constant 4 : index
//     %c32 = arith.constant 32 : index
//     %cst = arith.constant 0.0 : f16
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = gpu.thread_id x upper_bound 256
//     %1 = arith.divui %0, %c64 : index
//     %2 = arith.divui %1, %c2 : index
//     %3 = arith.remui %1, %c2 : index
//     %4 = arith.remui %0, %c64 : index
//     %5 = arith.divui %4, %c16 : index
//     %6 = arith.remui %4, %c16 : index
//     %7 = arith.muli %c2_1, %c16 : index
//     %8 = arith.muli %2, %7 : index
//     %9 = arith.muli %3, %7 : index
//     %10 = arith.addi %8, %6 : index
//     %11 = arith.addi %9, %6 : index
//     %12 = arith.muli %5, %c4 : index
//     %13 = arith.addi %9, %12 : index
//     %14 = arith.divui %0, %c4 : index
//     %15 = arith.remui %0, %c4 : index
//     %16 = arith.muli %15, %c8 : index
//     %17 = arith.divui %14, %c2 : index
//     %18 = arith.remui %17, %c4 : index
//     %19 = arith.xori %15, %18 : index
//     %20 = arith.muli %19, %c8 : index
//     %21 = arith.divui %6, %c2 : index
//     %22 = arith.remui %21, %c4 : index
//     %23 = arith.xori %5, %22 : index
//     %24 = arith.muli %23, %c8 : index
//     %25 = memref.alloc() : memref<64x32xf16, #gpu.address_space<workgroup>>
//     %26 = memref.alloc() : memref<64x32xf16, #gpu.address_space<workgroup>>
//     %27 = memref.alloca() : memref<2x2x4xf32>
//     scf.for %arg3 = %c0 to %c2_1 step %c1 {
//       %28 = arith.muli %arg3, %c16 : index
//       %29 = arith.addi %10, %28 : index
//       scf.for %arg4 = %c0 to %c2_1 step %c1 {
//         %30 = arith.muli %arg4, %c16 : index
//         %31 = arith.addi %13, %30 : index
//         %32 = vector.transfer_read %arg2[%29, %31], %cst_1 {in_bounds = [true]} : tensor<64x64xf32>, vector<4xf32>
//         vector.store %32, %27[%arg3, %arg4, %c0] : memref<2x2x4xf32>, vector<4xf32>
//       }
//     }
//     %33 = tensor.dim %arg0, %c1 : tensor<64x?xf16>
//     scf.for %arg5 = %c0 to %33 step %c32 {
//       %34 = arith.addi %arg5, %16 : index
//       scf.for %arg6 = %c0 to %c64_1 step %c64 {
//         %35 = arith.addi %14, %arg6 : index
//         %36 = vector.transfer_read %arg0[%35, %34], %cst {in_bounds = [true]} : tensor<64x?xf16>, vector<8xf16>
//         %37 = vector.transfer_read %arg1[%35, %34], %cst {in_bounds = [true]} : tensor<64x?xf16>, vector<8xf16>
//         vector.store %36, %25[%35, %20] : memref<64x32xf16, #gpu.address_space<workgroup>>, vector<8xf16>
//         vector.store %37, %26[%35, %20] : memref<64x32xf16, #gpu.address_space<workgroup>>, vector<8xf16>
//       }
//       gpu.barrier
//       scf.for %arg7 = %c0 to %c8 step %c4_1 {
//         %38 = arith.addi %24, %arg7 : index
//         scf.for %arg8 = %c0 to %c2_1 step %c1 {
//           %39 = arith.muli %arg8, %c16 : index
//           %40 = arith.addi %10, %39 : index
//           %41 = vector.load %25[%40, %38] : memref<64x32xf16, #gpu.address_space<workgroup>>, vector<4xf16>
//           scf.for %arg9 = %c0 to %c2_1 step %c1 {
//             %42 = arith.muli %arg9, %c16 : index
//             %43 = arith.addi %11, %42 : index
//             %44 = vector.load %26[%43, %38] : memref<64x32xf16, #gpu.address_space<workgroup>>, vector<4xf16>
//             %45 = vector.load %27[%arg8, %arg9, %c0] : memref<2x2x4xf32>, vector<4xf32>
//             %46 = amdgpu.mfma 16x16x16 %44 * %41 + %45 blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
//             vector.store %46, %27[%arg8, %arg9, %c0] : memref<2x2x4xf32>, vector<4xf32>
//           }
//         }
//       }
//       gpu.barrier
//     }
//     %47 = scf.for %arg10 = %c0 to %c2_1 step %c1 iter_args(%arg11 = %arg2) -> (tensor<64x64xf32>) {
//       %48 = arith.muli %arg10, %c16 : index
//       %49 = arith.addi %10, %48 : index
//       %50 = scf.for %arg12 = %c0 to %c2_1 step %c1 iter_args(%arg13 = %arg11) -> (tensor<64x64xf32>) {
//         %51 = arith.muli %arg12, %c16 : index
//         %52 = arith.addi %13, %51 : index
//         %53 = vector.load %27[%arg10, %arg12, %c0] : memref<2x2x4xf32>, vector<4xf32>
//         %54 = vector.transfer_write %53, %arg13[%49, %52] {in_bounds = [true]} : vector<4xf32>, tensor<64x64xf32>
//         scf.yield %54 : tensor<64x64xf32>
//       }
//       scf.yield %50 : tensor<64x64xf32>
//     }
//     util.return %47 : tensor<64x64xf32>
//   }
// }
