// RUN: opt --linalg-generalize-named-ops --tilery-tile-ukernel-ops --tilery-wrap-bitcode-ukernels --tilery-split-kernels-into-steps --cse

// The factors are read where they lie, and the sums are cleared and updated in the result.
hal.executable private @executable {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @kernel constants(0) bindings(3) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @kernel() {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<20x8xf32>>
        %in0 = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0, 0], sizes = [20, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<20x8xf32>> -> tensor<20x8xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x64xf32>>
        %in1 = iree_tensor_ext.dispatch.tensor.load %b1, offsets = [0, 0], sizes = [8, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x64xf32>> -> tensor<8x64xf32>
        %zero = arith.constant 0.0 : f32
        %empty = tensor.empty() : tensor<20x64xf32>
        %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<20x64xf32>) -> tensor<20x64xf32>
        %out = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"product", bitcode>, lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 32, 0]]>} ins(%in0, %in1 : tensor<20x8xf32>, tensor<8x64xf32>) outs(%zeros : tensor<20x64xf32>) -> tensor<20x64xf32>
        %b2 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<20x64xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b2, offsets = [0, 0], sizes = [20, 64], strides = [1, 1] : tensor<20x64xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<20x64xf32>>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @executable {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @kernel constants(0) bindings(3) count() -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice()
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       } attributes {tilery.flops = "20480"}
//       builtin.module {
//         func.func @kernel() {
//           %c0 = arith.constant 0 : index
//           %0 = hal.interface.workgroup.id[1] : index
//           %1 = hal.interface.workgroup.id[2] : index
//           %2 = arith.ori %1, %0 : index
//           %3 = arith.cmpi eq, %2, %c0 : index
//           scf.if %3 {
//             %4 = hal.interface.workgroup.id[0] : index
//             %cst = arith.constant 0.0 : f32
//             %5 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<20x64xf32>>
//             %c2 = arith.constant 2 : index
//             %6 = arith.remui %4, %c2 : index
//             %7 = arith.divui %4, %c2 : index
//             %c8 = arith.constant 8 : index
//             %c6 = arith.constant 6 : index
//             %c-8 = arith.constant -8 : index
//             %8 = arith.muli %7, %c-8 : index
//             %c20 = arith.constant 20 : index
//             %9 = arith.addi %8, %c20 : index
//             %10 = arith.minsi %9, %c8 : index
//             iree_codegen.workgroup_count_hint(%c6)
//             %11 = arith.muli %7, %c8 : index
//             %c32 = arith.constant 32 : index
//             %12 = arith.muli %6, %c32 : index
//             %13 = hal.interface.binding.subspan binding(0) : memref<20x8xf32>
//             %14 = memref.subview %13[%11, 0] [%10, 8] [1, 1] : memref<20x8xf32> to memref<?x8xf32, strided<[8, 1], offset: ?>>
//             %15 = hal.interface.binding.subspan binding(1) : memref<8x64xf32>
//             %16 = memref.subview %15[0, %12] [8, 32] [1, 1] : memref<8x64xf32> to memref<8x32xf32, strided<[64, 1], offset: ?>>
//             scf.execute_region {
//               %17 = tensor.empty(%10) : tensor<?x32xf32>
//               %18 = linalg.fill ins(%cst : f32) outs(%17 : tensor<?x32xf32>) -> tensor<?x32xf32>
//               iree_tensor_ext.dispatch.tensor.store %18, %5, offsets = [%11, %12], sizes = [%10, 32], strides = [1, 1] : tensor<?x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<20x64xf32>>
//               scf.yield
//             } {tilery.step}
//             %19 = hal.interface.binding.subspan binding(2) : memref<20x64xf32>
//             %20 = memref.subview %19[%11, %12] [%10, 32] [1, 1] : memref<20x64xf32> to memref<?x32xf32, strided<[64, 1], offset: ?>>
//             iree_codegen.ukernel.generic "product" ins(%14, %16 : memref<?x8xf32, strided<[8, 1], offset: ?>>, memref<8x32xf32, strided<[64, 1], offset: ?>>) outs(%20 : memref<?x32xf32, strided<[64, 1], offset: ?>>) (%10, %c32, %c8 : index, index, index)
//           }
//           return
//         }
//       }
//     }
//   }
// }
