// RUN: opt --iree-llvmgpu-select-lowering-strategy

#gpu = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>

// Each thread moves 16 bytes.
hal.executable private @elements {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @elements constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @elements() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100x128xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>> -> tensor<100x128xf32>
        %empty = tensor.empty() : tensor<100x128xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<100x128xf32>) outs(%empty : tensor<100x128xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<100x128xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : tensor<100x128xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100x128xf32>>
        return
      }
    }
  }
}

// A subgroup for each short row.
hal.executable private @short_rows {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @short_rows constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @short_rows() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x256xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 256], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x256xf32>> -> tensor<100x256xf32>
        %empty = tensor.empty() : tensor<100xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<100xf32>) -> tensor<100xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%in : tensor<100x256xf32>) outs(%start : tensor<100xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<100xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        return
      }
    }
  }
}

// A workgroup for each long one.
hal.executable private @long_rows {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @long_rows constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @long_rows() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 4096], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>> -> tensor<100x4096xf32>
        %empty = tensor.empty() : tensor<100xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<100xf32>) -> tensor<100xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%in : tensor<100x4096xf32>) outs(%start : tensor<100xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<100xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        return
      }
    }
  }
}

// A thread for each tiny one.
hal.executable private @tiny_rows {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @tiny_rows constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @tiny_rows() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x8xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x8xf32>> -> tensor<100x8xf32>
        %empty = tensor.empty() : tensor<100xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<100xf32>) -> tensor<100xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%in : tensor<100x8xf32>) outs(%start : tensor<100xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<100xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        return
      }
    }
  }
}

// Loads and stores lie along different loops.
hal.executable private @transposed {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @transposed constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @transposed() {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<128x100xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>> -> tensor<100x128xf32>
        %empty = tensor.empty() : tensor<128x100xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%in : tensor<100x128xf32>) outs(%empty : tensor<128x100xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.negf %a : f32
          linalg.yield %c : f32
        } -> tensor<128x100xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [128, 100], strides = [1, 1] : tensor<128x100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<128x100xf32>>
        return
      }
    }
  }
}

// IREE's spelling is restated, and completed.
hal.executable private @stated {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @stated constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @stated() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [128]>} {
        %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>>
        %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [100, 4096], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>> -> tensor<100x4096xf32>
        %empty = tensor.empty() : tensor<100xf32>
        %zero = arith.constant 0.0 : f32
        %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<100xf32>) -> tensor<100xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 0], partial_reduction = [0, 512], lane_basis = [[1, 64], [0, 1]]}>} ins(%in : tensor<100x4096xf32>) outs(%start : tensor<100xf32>) {
        ^bb0(%a: f32, %b: f32):
          %c = arith.addf %a, %b : f32
          linalg.yield %c : f32
        } -> tensor<100xf32>
        iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @elements {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @elements constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @elements() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100x128xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>> -> tensor<100x128xf32>
//           %3 = tensor.empty() : tensor<100x128xf32>
//           %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<100x128xf32>) outs(%3 : tensor<100x128xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{thread = [1, 4], workgroup = [8, 128]}>} {
//           ^bb0(%arg0: f32, %arg1: f32):
//             %5 = arith.negf %arg0 : f32
//             linalg.yield %5 : f32
//           } -> tensor<100x128xf32>
//           iree_tensor_ext.dispatch.tensor.store %4, %1, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : tensor<100x128xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100x128xf32>>
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @short_rows {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @short_rows constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @short_rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x256xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 256], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x256xf32>> -> tensor<100x256xf32>
//           %3 = tensor.empty() : tensor<100xf32>
//           %cst = arith.constant 0.0 : f32
//           %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<100xf32>) -> tensor<100xf32>
//           %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<100x256xf32>) outs(%4 : tensor<100xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{subgroup = [1, 0], thread = [0, 4], workgroup = [4, 0]}>} {
//           ^bb0(%arg2: f32, %arg3: f32):
//             %6 = arith.addf %arg2, %arg3 : f32
//             linalg.yield %6 : f32
//           } -> tensor<100xf32>
//           iree_tensor_ext.dispatch.tensor.store %5, %1, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @long_rows {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @long_rows constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @long_rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 4096], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>> -> tensor<100x4096xf32>
//           %3 = tensor.empty() : tensor<100xf32>
//           %cst = arith.constant 0.0 : f32
//           %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<100xf32>) -> tensor<100xf32>
//           %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<100x4096xf32>) outs(%4 : tensor<100xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{thread = [0, 4], workgroup = [1, 0]}>} {
//           ^bb0(%arg2: f32, %arg3: f32):
//             %6 = arith.addf %arg2, %arg3 : f32
//             linalg.yield %6 : f32
//           } -> tensor<100xf32>
//           iree_tensor_ext.dispatch.tensor.store %5, %1, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @tiny_rows {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @tiny_rows constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @tiny_rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x8xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x8xf32>> -> tensor<100x8xf32>
//           %3 = tensor.empty() : tensor<100xf32>
//           %cst = arith.constant 0.0 : f32
//           %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<100xf32>) -> tensor<100xf32>
//           %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<100x8xf32>) outs(%4 : tensor<100xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{thread = [1, 0], workgroup = [64, 0]}>} {
//           ^bb0(%arg2: f32, %arg3: f32):
//             %6 = arith.addf %arg2, %arg3 : f32
//             linalg.yield %6 : f32
//           } -> tensor<100xf32>
//           iree_tensor_ext.dispatch.tensor.store %5, %1, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @transposed {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @transposed constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @transposed() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<128x100xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 128], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x128xf32>> -> tensor<100x128xf32>
//           %3 = tensor.empty() : tensor<128x100xf32>
//           %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<100x128xf32>) outs(%3 : tensor<128x100xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{read_along = 0 : i64, workgroup = [32, 32]}>} {
//           ^bb0(%arg0: f32, %arg1: f32):
//             %5 = arith.negf %arg0 : f32
//             linalg.yield %5 : f32
//           } -> tensor<128x100xf32>
//           iree_tensor_ext.dispatch.tensor.store %4, %1, offsets = [0, 0], sizes = [128, 100], strides = [1, 1] : tensor<128x100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<128x100xf32>>
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @stated {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @stated constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @stated() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [128, 1, 1] subgroup_size = 64>} {
//           %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>>
//           %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [100, 4096], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<100x4096xf32>> -> tensor<100x4096xf32>
//           %3 = tensor.empty() : tensor<100xf32>
//           %cst = arith.constant 0.0 : f32
//           %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<100xf32>) -> tensor<100xf32>
//           %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<100x4096xf32>) outs(%4 : tensor<100xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{thread = [0, 4], workgroup = [1, 0]}>} {
//           ^bb0(%arg2: f32, %arg3: f32):
//             %6 = arith.addf %arg2, %arg3 : f32
//             linalg.yield %6 : f32
//           } -> tensor<100xf32>
//           iree_tensor_ext.dispatch.tensor.store %5, %1, offsets = [0], sizes = [100], strides = [1] : tensor<100xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<100xf32>>
//           return
//         }
//       }
//     }
//   }
// }
