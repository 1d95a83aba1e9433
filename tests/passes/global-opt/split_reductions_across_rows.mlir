// RUN: opt --iree-input-transformation-pipeline --tilery-split-reductions-across-rows

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>

module attributes {tilery.target = #vulkan} {
  // Four whole parts, and the steps that are left over.
  func.func @product(%a: tensor<8x40000xf32>, %b: tensor<40000x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<8x40000xf32>, tensor<40000x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
    return %0 : tensor<8x8xf32>
  }

  // Threads share a row as it is.
  func.func @rows(%x: tensor<8x40000xf32>, %start: tensor<8xf32>) -> tensor<8xf32> {
    %0 = linalg.reduce { arith.addf } ins(%x : tensor<8x40000xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
    return %0 : tensor<8xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32], max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>} {
//   func.func @product(%arg0: tensor<8x40000xf32>, %arg1: tensor<40000x8xf32>, %arg2: tensor<8x8xf32>) -> tensor<8x8xf32> {
//     %0 = tensor.extract_slice %arg0[0, 0] [8, 32768] [1, 1] : tensor<8x40000xf32> to tensor<8x32768xf32>
//     %1 = flow.tensor.reshape %0 : tensor<8x32768xf32> -> tensor<8x4x8192xf32>
//     %2 = tensor.extract_slice %arg1[0, 0] [32768, 8] [1, 1] : tensor<40000x8xf32> to tensor<32768x8xf32>
//     %3 = flow.tensor.reshape %2 : tensor<32768x8xf32> -> tensor<4x8192x8xf32>
//     %cst = arith.constant -0.0 : f32
//     %4 = tensor.empty() : tensor<4x8x8xf32>
//     %5 = linalg.fill ins(%cst : f32) outs(%4 : tensor<4x8x8xf32>) -> tensor<4x8x8xf32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d1, d0, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%1, %3 : tensor<8x4x8192xf32>, tensor<4x8192x8xf32>) outs(%5 : tensor<4x8x8xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %7 = arith.mulf %arg5, %arg6 : f32
//       %8 = arith.addf %arg7, %7 : f32
//       linalg.yield %8 : f32
//     } -> tensor<4x8x8xf32>
//     %9 = tensor.extract_slice %arg0[0, 32768] [8, 7232] [1, 1] : tensor<8x40000xf32> to tensor<8x7232xf32>
//     %10 = tensor.extract_slice %arg1[32768, 0] [7232, 8] [1, 1] : tensor<40000x8xf32> to tensor<7232x8xf32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%9, %10 : tensor<8x7232xf32>, tensor<7232x8xf32>) outs(%arg2 : tensor<8x8xf32>) {
//     ^bb0(%arg8: f32, %arg9: f32, %arg10: f32):
//       %12 = arith.mulf %arg8, %arg9 : f32
//       %13 = arith.addf %arg10, %12 : f32
//       linalg.yield %13 : f32
//     } -> tensor<8x8xf32>
//     %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6 : tensor<4x8x8xf32>) outs(%11 : tensor<8x8xf32>) {
//     ^bb0(%arg11: f32, %arg12: f32):
//       %15 = arith.addf %arg12, %arg11 : f32
//       linalg.yield %15 : f32
//     } -> tensor<8x8xf32>
//     return %14 : tensor<8x8xf32>
//   }
//   func.func @rows(%arg0: tensor<8x40000xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<8x40000xf32>) outs(%arg1 : tensor<8xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       %1 = arith.addf %arg3, %arg2 : f32
//       linalg.yield %1 : f32
//     } -> tensor<8xf32>
//     return %0 : tensor<8xf32>
//   }
// }
