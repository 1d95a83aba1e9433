// RUN: opt --tilery-gpu-guard-serial-kernels

#gpu = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>

// All 64 threads would do the same.
hal.executable private @serial {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @serial constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    } attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
    module {
      func.func @serial() {
        %to = hal.interface.binding.subspan binding(0) : memref<1xf32>
        %local = memref.alloc() : memref<4xf32>
        %place = arith.constant 0 : index
        %value = memref.load %local[%place] : memref<4xf32>
        memref.store %value, %to[%place] : memref<1xf32>
        return
      }
    }
  }
}

hal.executable private @for_threads {
  hal.executable.variant @gpu target(#gpu) {
    hal.executable.export @for_threads constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    } attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
    module {
      func.func @for_threads() {
        %to = hal.interface.binding.subspan binding(0) : memref<1xf32>
        %local = memref.alloc() : memref<4xf32>
        %place = gpu.thread_id x
        %value = memref.load %local[%place] : memref<4xf32>
        memref.store %value, %to[%place] : memref<1xf32>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @serial {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @serial constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
//       builtin.module {
//         func.func @serial() {
//           %c0 = arith.constant 0 : index
//           %0 = gpu.thread_id x upper_bound 64
//           %c64 = arith.constant 64 : index
//           %c0_1 = arith.constant 0 : index
//           %c0_2 = arith.constant 0 : index
//           %1 = arith.cmpi eq, %0, %c0_2 : index
//           scf.if %1 {
//             %2 = hal.interface.binding.subspan binding(0) : memref<1xf32>
//             %3 = memref.alloc() : memref<4xf32>
//             %c0_3 = arith.constant 0 : index
//             %4 = memref.load %3[%c0_3] : memref<4xf32>
//             memref.store %4, %2[%c0_3] : memref<1xf32>
//           }
//           return
//         }
//       }
//     }
//   }
//   hal.executable private @for_threads {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle|arithmetic, subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @for_threads constants(0) bindings(2) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
//       builtin.module {
//         func.func @for_threads() {
//           %0 = hal.interface.binding.subspan binding(0) : memref<1xf32>
//           %1 = memref.alloc() : memref<4xf32>
//           %2 = gpu.thread_id x
//           %3 = memref.load %1[%2] : memref<4xf32>
//           memref.store %3, %0[%2] : memref<1xf32>
//           return
//         }
//       }
//     }
//   }
// }
