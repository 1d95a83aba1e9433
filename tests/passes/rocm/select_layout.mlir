// RUN: opt --tilery-rocm-select-ukernels
// Only the first is large enough, and of types whose instruction the target has.
#gpu = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
  mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
  max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
module attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {
    iree_codegen.target_info = #gpu, iree_codegen.ukernel_provider = #rocm.tensor_ukernel_provider}>} {
  func.func @large(%a: tensor<130x160xf16>, %b: tensor<128x160xf16>, %c: tensor<130x128xf32>) -> tensor<130x128xf32> {
    %0 = linalg.generic {indexing_maps = #transposed, iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%a, %b : tensor<130x160xf16>, tensor<128x160xf16>) outs(%c : tensor<130x128xf32>) {
    ^bb0(%x: f16, %y: f16, %sum: f32):
      %1 = arith.extf %x : f16 to f32
      %2 = arith.extf %y : f16 to f32
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %sum, %3 : f32
      linalg.yield %4 : f32
    } -> tensor<130x128xf32>
    return %0 : tensor<130x128xf32>
  }
  func.func @small(%a: tensor<127x160xf16>, %b: tensor<128x160xf16>, %c: tensor<127x128xf32>) -> tensor<127x128xf32> {
    %0 = linalg.generic {indexing_maps = #transposed, iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%a, %b : tensor<127x160xf16>, tensor<128x160xf16>) outs(%c : tensor<127x128xf32>) {
    ^bb0(%x: f16, %y: f16, %sum: f32):
      %1 = arith.extf %x : f16 to f32
      %2 = arith.extf %y : f16 to f32
      %3 = arith.mulf %1, %2 : f32
      %4 = arith.addf %sum, %3 : f32
      linalg.yield %4 : f32
    } -> tensor<127x128xf32>
    return %0 : tensor<127x128xf32>
  }
  func.func @bytes(%a: tensor<130x160xi8>, %b: tensor<128x160xi8>, %c: tensor<130x128xi32>) -> tensor<130x128xi32> {
    %0 = linalg.generic {indexing_maps = #transposed, iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%a, %b : tensor<130x160xi8>, tensor<128x160xi8>) outs(%c : tensor<130x128xi32>) {
    ^bb0(%x: i8, %y: i8, %sum: i32):
      %1 = arith.extsi %x : i8 to i32
      %2 = arith.extsi %y : i8 to i32
      %3 = arith.muli %1, %2 : i32
      %4 = arith.addi %sum, %3 : i32
      linalg.yield %4 : i32
    } -> tensor<130x128xi32>
    return %0 : tensor<130x128xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>, iree_codegen.ukernel_provider = #rocm.tensor_ukernel_provider}>} {
//   func.func @large(%arg0: tensor<130x160xf16>, %arg1: tensor<128x160xf16>, %arg2: tensor<130x128xf32>) -> tensor<130x128xf32> {
//     %cst = arith.constant 0.0 : f16
//     %0 = tensor.pad %arg0 low[0, 0] high[62, 0] {
//     ^bb0(%arg3: index, %arg4: index):
//       tensor.yield %cst : f16
//     } : tensor<130x160xf16> to tensor<192x160xf16>
//     %1 = flow.tensor.reshape %0 : tensor<192x160xf16> -> tensor<3x2x2x16x5x2x4x4xf16>
//     %2 = tensor.empty() : tensor<3x5x2x2x4x16x2x4xf16>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d2, d3, d5, d1, d6, d4, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4, d5, d6, d7)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<3x2x2x16x5x2x4x4xf16>) outs(%2 : tensor<3x5x2x2x4x16x2x4xf16>) {
//     ^bb0(%arg5: f16, %arg6: f16):
//       linalg.yield %arg5 : f16
//     } -> tensor<3x5x2x2x4x16x2x4xf16>
//     %4 = flow.tensor.reshape %arg1 : tensor<128x160xf16> -> tensor<2x2x2x16x5x2x4x4xf16>
//     %5 = tensor.empty() : tensor<2x5x2x2x4x16x2x4xf16>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d2, d3, d5, d1, d6, d4, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7) -> (d0, d1, d2, d3, d4, d5, d6, d7)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%4 : tensor<2x2x2x16x5x2x4x4xf16>) outs(%5 : tensor<2x5x2x2x4x16x2x4xf16>) {
//     ^bb0(%arg7: f16, %arg8: f16):
//       linalg.yield %arg7 : f16
//     } -> tensor<2x5x2x2x4x16x2x4xf16>
//     %cst_1 = arith.constant 0.0 : f32
//     %7 = tensor.pad %arg2 low[0, 0] high[62, 0] {
//     ^bb0(%arg9: index, %arg10: index):
//       tensor.yield %cst_1 : f32
//     } : tensor<130x128xf32> to tensor<192x128xf32>
//     %8 = flow.tensor.reshape %7 : tensor<192x128xf32> -> tensor<3x2x2x4x4x2x2x2x16xf32>
//     %9 = tensor.empty() : tensor<3x2x2x2x2x2x4x16x4xf32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d2, d4, d6, d8, d1, d3, d5, d7)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d4, d5, d6, d7, d8)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%8 : tensor<3x2x2x4x4x2x2x2x16xf32>) outs(%9 : tensor<3x2x2x2x2x2x4x16x4xf32>) {
//     ^bb0(%arg11: f32, %arg12: f32):
//       linalg.yield %arg11 : f32
//     } -> tensor<3x2x2x2x2x2x4x16x4xf32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12) -> (d0, d2, d3, d4, d11, d5 * 4 + d6, d10, d12)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12) -> (d1, d2, d7, d8, d11, d9, d10, d12)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10, d11, d12) -> (d0, d1, d3, d7, d4, d8, d5, d9, d6)>], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%3, %6 : tensor<3x5x2x2x4x16x2x4xf16>, tensor<2x5x2x2x4x16x2x4xf16>) outs(%10 : tensor<3x2x2x2x2x2x4x16x4xf32>) attrs = {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"dt_matmul_64x64_f16_gfx942", tensor>, tilery.outer_loops = 3 : i64} {
//     ^bb0(%arg13: f16, %arg14: f16, %arg15: f32):
//       %12 = arith.extf %arg13 : f16 to f32
//       %13 = arith.extf %arg14 : f16 to f32
//       %14 = arith.mulf %12, %13 : f32
//       %15 = arith.addf %arg15, %14 : f32
//       linalg.yield %15 : f32
//     } -> tensor<3x2x2x2x2x2x4x16x4xf32>
//     %16 = tensor.empty() : tensor<3x2x2x4x4x2x2x2x16xf32>
//     %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d5, d1, d6, d2, d7, d3, d8, d4)>, affine_map<(d0, d1, d2, d3, d4, d5, d6, d7, d8) -> (d0, d1, d2, d3, d4, d5, d6, d7, d8)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%11 : tensor<3x2x2x2x2x2x4x16x4xf32>) outs(%16 : tensor<3x2x2x4x4x2x2x2x16xf32>) {
//     ^bb0(%arg16: f32, %arg17: f32):
//       linalg.yield %arg16 : f32
//     } -> tensor<3x2x2x4x4x2x2x2x16xf32>
//     %18 = flow.tensor.reshape %17 : tensor<3x2x2x4x4x2x2x2x16xf32> -> tensor<192x128xf32>
//     %19 = tensor.extract_slice %18[0, 0] [130, 128] [1, 1] : tensor<192x128xf32> to tensor<130x128xf32>
//     return %19 : tensor<130x128xf32>
//   }
//   func.func @small(%arg0: tensor<127x160xf16>, %arg1: tensor<128x160xf16>, %arg2: tensor<127x128xf32>) -> tensor<127x128xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<127x160xf16>, tensor<128x160xf16>) outs(%arg2 : tensor<127x128xf32>) {
//     ^bb0(%arg3: f16, %arg4: f16, %arg5: f32):
//       %1 = arith.extf %arg3 : f16 to f32
//       %2 = arith.extf %arg4 : f16 to f32
//       %3 = arith.mulf %1, %2 : f32
//       %4 = arith.addf %arg5, %3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<127x128xf32>
//     return %0 : tensor<127x128xf32>
//   }
//   func.func @bytes(%arg0: tensor<130x160xi8>, %arg1: tensor<128x160xi8>, %arg2: tensor<130x128xi32>) -> tensor<130x128xi32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<130x160xi8>, tensor<128x160xi8>) outs(%arg2 : tensor<130x128xi32>) {
//     ^bb0(%arg3: i8, %arg4: i8, %arg5: i32):
//       %1 = arith.extsi %arg3 : i8 to i32
//       %2 = arith.extsi %arg4 : i8 to i32
//       %3 = arith.muli %1, %2 : i32
//       %4 = arith.addi %arg5, %3 : i32
//       linalg.yield %4 : i32
//     } -> tensor<130x128xi32>
//     return %0 : tensor<130x128xi32>
//   }
// }
