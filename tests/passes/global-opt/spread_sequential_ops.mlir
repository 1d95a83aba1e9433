// RUN: opt --tilery-spread-sequential-ops --canonicalize --cse

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>

module attributes {tilery.target = #vulkan} {
  // Only the first is long enough.
  func.func @sorts(%x: tensor<5000xf32>, %y: tensor<2048xf32>) -> (tensor<5000xf32>, tensor<2048xf32>) {
    %0 = iree_linalg_ext.sort dimension(0) outs(%x : tensor<5000xf32>) {
    ^bb0(%a: f32, %b: f32):
      %less = arith.cmpf olt, %a, %b : f32
      iree_linalg_ext.yield %less : i1
    } -> tensor<5000xf32>
    %1 = iree_linalg_ext.sort dimension(0) outs(%y : tensor<2048xf32>) {
    ^bb0(%a: f32, %b: f32):
      %less = arith.cmpf olt, %a, %b : f32
      iree_linalg_ext.yield %less : i1
    } -> tensor<2048xf32>
    return %0, %1 : tensor<5000xf32>, tensor<2048xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32], max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>} {
//   func.func @sorts(%arg0: tensor<5000xf32>, %arg1: tensor<2048xf32>) -> (tensor<5000xf32>, tensor<2048xf32>) {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %c5000 = arith.constant 5000 : index
//     %0 = tensor.empty() : tensor<5000xi32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%0 : tensor<5000xi32>) {
//     ^bb0(%arg2: i32):
//       %2 = linalg.index 0 : index
//       %3 = arith.index_cast %2 : index to i32
//       linalg.yield %3 : i32
//     } -> tensor<5000xi32>
//     %c13 = arith.constant 13 : index
//     %4 = scf.for %arg3 = %c0 to %c13 step %c1 iter_args(%arg4 = %1) -> (tensor<5000xi32>) {
//       %5 = arith.shli %c1, %arg3 : index
//       %6 = arith.addi %arg3, %c1 : index
//       %7 = scf.for %arg5 = %c0 to %6 step %c1 iter_args(%arg6 = %arg4) -> (tensor<5000xi32>) {
//         %8 = arith.subi %5, %c1 : index
//         %9 = arith.cmpi eq, %arg5, %c0 : index
//         %10 = arith.ori %5, %8 : index
//         %11 = arith.shrui %5, %arg5 : index
//         %12 = arith.select %9, %10, %11 : index
//         %13 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%0 : tensor<5000xi32>) {
//         ^bb0(%arg7: i32):
//           %14 = linalg.index 0 : index
//           %15 = arith.xori %14, %12 : index
//           %16 = tensor.extract %arg6[%14] : tensor<5000xi32>
//           %17 = arith.index_castui %16 : i32 to index
//           %18 = tensor.extract %arg6[%15] : tensor<5000xi32>
//           %19 = arith.index_castui %18 : i32 to index
//           %20 = arith.minui %17, %19 : index
//           %21 = arith.maxui %17, %19 : index
//           %22 = tensor.extract %arg0[%21] : tensor<5000xf32>
//           %23 = tensor.extract %arg0[%20] : tensor<5000xf32>
//           %24 = arith.cmpf olt, %22, %23 : f32
//           %25 = arith.cmpi ult, %14, %15 : index
//           %26 = arith.xori %24, %25 : i1
//           %27 = arith.select %26, %20, %21 : index
//           %28 = arith.cmpi ult, %15, %c5000 : index
//           %29 = arith.select %28, %27, %17 : index
//           %30 = arith.index_cast %29 : index to i32
//           linalg.yield %30 : i32
//         } -> tensor<5000xi32>
//         scf.yield %13 : tensor<5000xi32>
//       }
//       scf.yield %7 : tensor<5000xi32>
//     }
//     %31 = tensor.empty() : tensor<5000xf32>
//     %32 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%31 : tensor<5000xf32>) {
//     ^bb0(%arg8: f32):
//       %33 = linalg.index 0 : index
//       %34 = tensor.extract %4[%33] : tensor<5000xi32>
//       %35 = arith.index_castui %34 : i32 to index
//       %36 = tensor.extract %arg0[%35] : tensor<5000xf32>
//       linalg.yield %36 : f32
//     } -> tensor<5000xf32>
//     %37 = iree_linalg_ext.sort dimension(0) outs(%arg1 : tensor<2048xf32>) {
//     ^bb0(%arg9: f32, %arg10: f32):
//       %38 = arith.cmpf olt, %arg9, %arg10 : f32
//       iree_linalg_ext.yield %38 : i1
//     } -> tensor<2048xf32>
//     return %32, %37 : tensor<5000xf32>, tensor<2048xf32>
//   }
// }
