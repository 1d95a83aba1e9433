// RUN: opt --iree-codegen-lower-inner-tiled

module @without attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>} {
  func.func @f(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8xf32>, %c: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
        semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8xf32> into tensor<?x?x2x1x8xf32>
    return %sums : tensor<?x?x2x1x8xf32>
  }
}

module @with attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma"}>} {
  func.func @f(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8xf32>, %c: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
        semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8xf32> into tensor<?x?x2x1x8xf32>
    return %sums : tensor<?x?x2x1x8xf32>
  }
}

// EXPECTED:
// module {
//   module @without attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>} {
//     func.func @f(%arg0: tensor<?x?x2x1xf32>, %arg1: tensor<?x?x8xf32>, %arg2: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
//       %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d2, d3, 0)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d5, d4)>], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x?x2x1xf32>, tensor<?x?x8xf32>) outs(%arg2 : tensor<?x?x2x1x8xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//         %1 = arith.mulf %arg3, %arg4 : f32
//         %2 = arith.addf %arg5, %1 : f32
//         linalg.yield %2 : f32
//       } -> tensor<?x?x2x1x8xf32>
//       return %0 : tensor<?x?x2x1x8xf32>
//     }
//   }
//   module @with attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma"}>} {
//     func.func private @tilery_inner_tiled_0(%arg0: memref<?xf32>, %arg1: index, %arg2: index, %arg3: index, %arg4: memref<?xf32>, %arg5: index, %arg6: index, %arg7: index, %arg8: memref<?xf32>, %arg9: index, %arg10: index, %arg11: index, %arg12: index, %arg13: index, %arg14: index) {
//       %c0 = arith.constant 0 : index
//       %c1 = arith.constant 1 : index
//       scf.for %arg15 = %c0 to %arg12 step %c1 {
//         %c0_1 = arith.constant 0 : index
//         %c1_1 = arith.constant 1 : index
//         scf.for %arg16 = %c0_1 to %arg13 step %c1_1 {
//           %0 = arith.muli %arg10, %arg15 : index
//           %1 = arith.addi %arg9, %0 : index
//           %2 = arith.muli %arg11, %arg16 : index
//           %3 = arith.addi %1, %2 : index
//           %4 = vector.load %arg8[%3] : memref<?xf32>, vector<8xf32>
//           %5 = arith.muli %arg10, %arg15 : index
//           %6 = arith.addi %arg9, %5 : index
//           %7 = arith.muli %arg11, %arg16 : index
//           %8 = arith.addi %6, %7 : index
//           %c8 = arith.constant 8 : index
//           %9 = arith.addi %8, %c8 : index
//           %10 = vector.load %arg8[%9] : memref<?xf32>, vector<8xf32>
//           %c0_2 = arith.constant 0 : index
//           %c1_2 = arith.constant 1 : index
//           %11:2 = scf.for %arg17 = %c0_2 to %arg14 step %c1_2 iter_args(%arg18 = %4, %arg19 = %10) -> (vector<8xf32>, vector<8xf32>) {
//             %12 = arith.muli %arg2, %arg15 : index
//             %13 = arith.addi %arg1, %12 : index
//             %14 = arith.muli %arg3, %arg17 : index
//             %15 = arith.addi %13, %14 : index
//             %16 = vector.load %arg0[%15] : memref<?xf32>, vector<1xf32>
//             %17 = vector.shuffle %16, %16 [0, 0, 0, 0, 0, 0, 0, 0] : vector<1xf32>, vector<1xf32>
//             %18 = arith.muli %arg6, %arg16 : index
//             %19 = arith.addi %arg5, %18 : index
//             %20 = arith.muli %arg7, %arg17 : index
//             %21 = arith.addi %19, %20 : index
//             %22 = vector.load %arg4[%21] : memref<?xf32>, vector<8xf32>
//             %23 = math.fma %17, %22, %arg18 : vector<8xf32>
//             %24 = arith.muli %arg2, %arg15 : index
//             %25 = arith.addi %arg1, %24 : index
//             %26 = arith.muli %arg3, %arg17 : index
//             %27 = arith.addi %25, %26 : index
//             %c1_3 = arith.constant 1 : index
//             %28 = arith.addi %27, %c1_3 : index
//             %29 = vector.load %arg0[%28] : memref<?xf32>, vector<1xf32>
//             %30 = vector.shuffle %29, %29 [0, 0, 0, 0, 0, 0, 0, 0] : vector<1xf32>, vector<1xf32>
//             %31 = math.fma %30, %22, %arg19 : vector<8xf32>
//             scf.yield %23, %31 : vector<8xf32>, vector<8xf32>
//           }
//           %32 = arith.muli %arg10, %arg15 : index
//           %33 = arith.addi %arg9, %32 : index
//           %34 = arith.muli %arg11, %arg16 : index
//           %35 = arith.addi %33, %34 : index
//           vector.store %11#0, %arg8[%35] : memref<?xf32>, vector<8xf32>
//           %36 = arith.muli %arg10, %arg15 : index
//           %37 = arith.addi %arg9, %36 : index
//           %38 = arith.muli %arg11, %arg16 : index
//           %39 = arith.addi %37, %38 : index
//           %c8_1 = arith.constant 8 : index
//           %40 = arith.addi %39, %c8_1 : index
//           vector.store %11#1, %arg8[%40] : memref<?xf32>, vector<8xf32>
//         }
//       }
//       return
//     }
//     func.func @f(%arg0: tensor<?x?x2x1xf32>, %arg1: tensor<?x?x8xf32>, %arg2: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
//       %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d2, d3, 0)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d5, d4)>], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x?x2x1xf32>, tensor<?x?x8xf32>) outs(%arg2 : tensor<?x?x2x1x8xf32>) attrs = {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"tilery_inner_tiled_0", bitcode>, strided_dims = [[0, 1], [0, 1], [0, 1]], tilery.outer_loops = 3 : i64} {
//       ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//         %1 = arith.mulf %arg3, %arg4 : f32
//         %2 = arith.addf %arg5, %1 : f32
//         linalg.yield %2 : f32
//       } -> tensor<?x?x2x1x8xf32>
//       return %0 : tensor<?x?x2x1x8xf32>
//     }
//   }
// }
