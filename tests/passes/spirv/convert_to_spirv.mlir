// RUN: opt --iree-convert-to-spirv

#vulkan = #hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32],
  max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768,
  max_workgroup_counts = [65535, 65535, 65535]>>}>
!shared = memref<64xf32, #gpu.address_space<workgroup>>

hal.executable private @executable {
  hal.executable.variant @gpu target(#vulkan) {
    hal.executable.export @sum constants(0) bindings(2) attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
    hal.executable.export @fill constants(1) bindings(1)
    module {
      // Its indices are small, so it needs no 64-bit integers, and the pair is loaded at once.
      func.func @sum() {
        %c2 = arith.constant 2 : index
        %in = hal.interface.binding.subspan binding(0) : memref<128xf32>
        %out = hal.interface.binding.subspan binding(1) : memref<64xf32>
        %shared = memref.alloc() : !shared
        %thread = gpu.thread_id x
        %own = arith.muli %thread, %c2 : index
        %pair = vector.load %in[%own] : memref<128xf32>, vector<2xf32>
        %total = vector.reduction <add>, %pair : vector<2xf32> into f32
        memref.store %total, %shared[%thread] : !shared
        gpu.barrier
        %third = memref.load %shared[%c2] : !shared
        memref.store %third, %out[%thread] : memref<64xf32>
        return
      }
      // A failed assertion writes the status word and returns before the store.
      func.func @fill() {
        %c8 = arith.constant 8 : i32
        %byte = arith.constant -1 : i8
        %out = hal.interface.binding.subspan binding(0) : memref<8xi8>
        %word = hal.interface.constant.load ordinal(0) : i32
        %fits = arith.cmpi ult, %word, %c8 : i32
        cf.assert %fits, "the place is in the buffer"
        %place = arith.index_cast %word : i32 to index
        memref.store %byte, %out[%place] : memref<8xi8>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @executable {
//     hal.executable.variant @gpu target(#hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "vulkan", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, subgroup_size_choices = [32], max_workgroup_sizes = [256, 256, 64], max_thread_count_per_workgroup = 256, max_workgroup_memory_bytes = 32768, max_workgroup_counts = [65535, 65535, 65535]>>}>) {
//       hal.executable.export @sum constants(0) bindings(2) attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
//       hal.executable.export @fill constants(1) bindings(1)
//       builtin.module {
//         tilery.spirv @sum [
//           "7230203 10500 f0000 37 0 ; SPIR-V",
//           "20011 1 ; OpCapability Shader",
//           "20011 1172 ; OpCapability SignedZeroInfNanPreserve",
//           "6000b 1 4c534c47 6474732e 3035342e 0 ; %1 = OpExtInstImport \22GLSL.std.450\22",
//           "3000e 0 1 ; OpMemoryModel Logical GLSL450",
//           "8000f 5 35 6d7573 8 10 21 30 ; OpEntryPoint GLCompute %53 \22sum\22 %8 %16 %33 %48",
//           "60010 35 11 40 1 1 ; OpExecutionMode %53 LocalSize 64 1 1",
//           "40010 35 116d 20 ; OpExecutionMode %53 SignedZeroInfNanPreserve 32",
//           "40047 10 b 1b ; OpDecorate %16 BuiltIn LocalInvocationId",
//           "40047 1e 6 8 ; OpDecorate %30 ArrayStride 8",
//           "30047 1f 2 ; OpDecorate %31 Block",
//           "50048 1f 0 23 0 ; OpMemberDecorate %31 0 Offset 0",
//           "40047 21 22 0 ; OpDecorate %33 DescriptorSet 0",
//           "40047 21 21 0 ; OpDecorate %33 Binding 0",
//           "30047 27 2a ; OpDecorate %39 NoContraction",
//           "40047 2d 6 4 ; OpDecorate %45 ArrayStride 4",
//           "30047 2e 2 ; OpDecorate %46 Block",
//           "50048 2e 0 23 0 ; OpMemberDecorate %46 0 Offset 0",
//           "40047 30 22 0 ; OpDecorate %48 DescriptorSet 0",
//           "40047 30 21 1 ; OpDecorate %48 Binding 1",
//           "30047 21 18 ; OpDecorate %33 NonWritable",
//           "30016 3 20 ; %3 = OpTypeFloat 32",
//           "40015 4 20 0 ; %4 = OpTypeInt 32 0",
//           "4002b 4 5 40 ; %5 = OpConstant  %4  64",
//           "4001c 6 3 5 ; %6 = OpTypeArray %3 %5",
//           "40020 7 4 6 ; %7 = OpTypePointer Workgroup %6",
//           "4003b 7 8 4 ; %8 = OpVariable  %7  Workgroup",
//           "4002b 4 b 2 ; %11 = OpConstant  %4  2",
//           "4002b 4 c 0 ; %12 = OpConstant  %4  0",
//           "4002b 4 d 1 ; %13 = OpConstant  %4  1",
//           "40017 e 4 3 ; %14 = OpTypeVector %4 3",
//           "40020 f 1 e ; %15 = OpTypePointer Input %14",
//           "4003b f 10 1 ; %16 = OpVariable  %15  Input",
//           "40017 1d 3 2 ; %29 = OpTypeVector %3 2",
//           "3001d 1e 1d ; %30 = OpTypeRuntimeArray %29",
//           "3001e 1f 1e ; %31 = OpTypeStruct %30",
//           "40020 20 c 1f ; %32 = OpTypePointer StorageBuffer %31",
//           "4003b 20 21 c ; %33 = OpVariable  %32  StorageBuffer",
//           "40020 22 c 1d ; %34 = OpTypePointer StorageBuffer %29",
//           "40020 28 4 3 ; %40 = OpTypePointer Workgroup %3",
//           "4002b 4 2a 148 ; %42 = OpConstant  %4  328",
//           "3001d 2d 3 ; %45 = OpTypeRuntimeArray %3",
//           "3001e 2e 2d ; %46 = OpTypeStruct %45",
//           "40020 2f c 2e ; %47 = OpTypePointer StorageBuffer %46",
//           "4003b 2f 30 c ; %48 = OpVariable  %47  StorageBuffer",
//           "40020 31 c 3 ; %49 = OpTypePointer StorageBuffer %3",
//           "20013 33 ; %51 = OpTypeVoid",
//           "30021 34 33 ; %52 = OpTypeFunction %51",
//           "50036 33 35 0 34 ; %53 = OpFunction  %51  None %52",
//           "200f8 2 ; %2 = OpLabel",
//           "4003d e 11 10 ; %17 = OpLoad  %14  %16",
//           "50051 4 12 11 0 ; %18 = OpCompositeExtract  %4  %17 0",
//           "50084 4 17 12 b ; %23 = OpIMul  %4  %18 %11",
//           "500c2 4 1c 17 d ; %28 = OpShiftRightLogical  %4  %23 %13",
//           "60041 22 23 21 c 1c ; %35 = OpAccessChain  %34  %33 %12 %28",
//           "4003d 1d 24 23 ; %36 = OpLoad  %29  %35",
//           "50051 3 25 24 0 ; %37 = OpCompositeExtract  %3  %36 0",
//           "50051 3 26 24 1 ; %38 = OpCompositeExtract  %3  %36 1",
//           "50081 3 27 25 26 ; %39 = OpFAdd  %3  %37 %38",
//           "50041 28 29 8 12 ; %41 = OpAccessChain  %40  %8 %18",
//           "3003e 29 27 ; OpStore %41 %39",
//           "400e0 b b 2a ; OpControlBarrier %11 %11 %42",
//           "50041 28 2b 8 b ; %43 = OpAccessChain  %40  %8 %11",
//           "4003d 3 2c 2b ; %44 = OpLoad  %3  %43",
//           "60041 31 32 30 c 12 ; %50 = OpAccessChain  %49  %48 %12 %18",
//           "3003e 32 2c ; OpStore %50 %44",
//           "100fd ; OpReturn",
//           "10038 ; OpFunctionEnd"
//         ]
//         tilery.spirv @fill [
//           "7230203 10500 f0000 31 0 ; SPIR-V",
//           "20011 1 ; OpCapability Shader",
//           "20011 1160 ; OpCapability StorageBuffer8BitAccess",
//           "6000b 1 4c534c47 6474732e 3035342e 0 ; %1 = OpExtInstImport \22GLSL.std.450\22",
//           "3000e 0 1 ; OpMemoryModel Logical GLSL450",
//           "8000f 5 2e 6c6c6966 0 9 17 28 ; OpEntryPoint GLCompute %46 \22fill\22 %9 %23 %40",
//           "60010 2e 11 1 1 1 ; OpExecutionMode %46 LocalSize 1 1 1",
//           "30047 7 2 ; OpDecorate %7 Block",
//           "50048 7 0 23 0 ; OpMemberDecorate %7 0 Offset 0",
//           "40047 14 6 4 ; OpDecorate %20 ArrayStride 4",
//           "30047 15 2 ; OpDecorate %21 Block",
//           "50048 15 0 23 0 ; OpMemberDecorate %21 0 Offset 0",
//           "40047 17 22 1 ; OpDecorate %23 DescriptorSet 1",
//           "40047 17 21 0 ; OpDecorate %23 Binding 0",
//           "40047 25 6 1 ; OpDecorate %37 ArrayStride 1",
//           "30047 26 2 ; OpDecorate %38 Block",
//           "50048 26 0 23 0 ; OpMemberDecorate %38 0 Offset 0",
//           "40047 28 22 0 ; OpDecorate %40 DescriptorSet 0",
//           "40047 28 21 0 ; OpDecorate %40 Binding 0",
//           "40015 3 20 0 ; %3 = OpTypeInt 32 0",
//           "4002b 3 4 8 ; %4 = OpConstant  %3  8",
//           "4002b 3 5 ff ; %5 = OpConstant  %3  255",
//           "4002b 3 6 0 ; %6 = OpConstant  %3  0",
//           "3001e 7 3 ; %7 = OpTypeStruct %3",
//           "40020 8 9 7 ; %8 = OpTypePointer PushConstant %7",
//           "4003b 8 9 9 ; %9 = OpVariable  %8  PushConstant",
//           "40020 a 9 3 ; %10 = OpTypePointer PushConstant %3",
//           "20014 d ; %13 = OpTypeBool",
//           "4002b 3 13 2 ; %19 = OpConstant  %3  2",
//           "3001d 14 3 ; %20 = OpTypeRuntimeArray %3",
//           "3001e 15 14 ; %21 = OpTypeStruct %20",
//           "40020 16 c 15 ; %22 = OpTypePointer StorageBuffer %21",
//           "4003b 16 17 c ; %23 = OpVariable  %22  StorageBuffer",
//           "40020 18 c 3 ; %24 = OpTypePointer StorageBuffer %3",
//           "40015 24 8 0 ; %36 = OpTypeInt 8 0",
//           "3001d 25 24 ; %37 = OpTypeRuntimeArray %36",
//           "3001e 26 25 ; %38 = OpTypeStruct %37",
//           "40020 27 c 26 ; %39 = OpTypePointer StorageBuffer %38",
//           "4003b 27 28 c ; %40 = OpVariable  %39  StorageBuffer",
//           "40020 29 c 24 ; %41 = OpTypePointer StorageBuffer %36",
//           "20013 2c ; %44 = OpTypeVoid",
//           "30021 2d 2c ; %45 = OpTypeFunction %44",
//           "50036 2c 2e 0 2d ; %46 = OpFunction  %44  None %45",
//           "200f8 2 ; %2 = OpLabel",
//           "50041 a b 9 6 ; %11 = OpAccessChain  %10  %9 %6",
//           "4003d 3 c b ; %12 = OpLoad  %3  %11",
//           "500b0 d e c 4 ; %14 = OpULessThan  %13  %12 %4",
//           "400a8 d f e ; %15 = OpLogicalNot  %13  %14",
//           "300f7 12 0 ; OpSelectionMerge %18 None",
//           "400fa f 10 11 ; OpBranchConditional %15 %16 %17",
//           "200f8 10 ; %16 = OpLabel",
//           "60041 18 19 17 6 6 ; %25 = OpAccessChain  %24  %23 %6 %6",
//           "3003e 19 13 ; OpStore %25 %19",
//           "100fd ; OpReturn",
//           "200f8 11 ; %17 = OpLabel",
//           "200f9 12 ; OpBranch %18",
//           "200f8 12 ; %18 = OpLabel",
//           "60041 29 2a 28 6 c ; %42 = OpAccessChain  %41  %40 %6 %12",
//           "40071 24 2b 5 ; %43 = OpUConvert  %36  %5",
//           "3003e 2a 2b ; OpStore %42 %43",
//           "100fd ; OpReturn",
//           "10038 ; OpFunctionEnd"
//         ]
//       }
//     }
//   }
// }
