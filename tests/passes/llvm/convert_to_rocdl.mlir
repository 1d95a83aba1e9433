// RUN: opt --iree-convert-to-rocdl

#gfx942 = #hal.executable.target<"rocm", "rocm-hsaco-fb", {waves_per_eu = 2, iree_codegen.target_info = #iree_gpu.target<
  arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle, mma = [<MFMA_F32_16x16x16_F16>],
  subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024,
  max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647]>>}>
!shared = memref<256xf16, #gpu.address_space<workgroup>>

hal.executable private @executable {
  hal.executable.variant @gpu target(#gfx942) {
    hal.executable.export @square constants(1) bindings(2) attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
    module {
      func.func @square() {
        %c4 = arith.constant 4 : index
        %zeros = arith.constant dense<0.0> : vector<4xf32>
        %in = hal.interface.binding.subspan binding(0) : memref<256xf16>
        %out = hal.interface.binding.subspan binding(1) : memref<256xf32>
        %shared = memref.alloc() : !shared
        %thread = gpu.thread_id x
        %own = arith.muli %thread, %c4 : index
        %given = vector.load %in[%own] : memref<256xf16>, vector<4xf16>
        vector.store %given, %shared[%own] : !shared, vector<4xf16>
        gpu.barrier
        %first = vector.load %shared[%c4] : !shared, vector<4xf16>
        %product = amdgpu.mfma 16x16x16 %given * %first + %zeros blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
        vector.store %product, %out[%own] : memref<256xf32>, vector<4xf32>
        %word = hal.interface.constant.load ordinal(0) : i32
        %total = gpu.subgroup_reduce add %word cluster(size = 2) : (i32) -> i32
        %is_more = arith.cmpi sgt, %total, %word : i32
        cf.assert %is_more, "the constant is positive"
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @executable {
//     hal.executable.variant @gpu target(#hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle, mma = [<MFMA_F32_16x16x16_F16>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [2147483647, 2147483647, 2147483647]>>, waves_per_eu = 2 : i64}>) {
//       hal.executable.export @square constants(1) bindings(2) attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}
//       builtin.module {
//         tilery.llvm_ir @square local_memory(0) [
//           "define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %binding0, ptr addrspace(1) noalias %binding1, i32 %constant0) nounwind \22amdgpu-flat-work-group-size\22=\2264,64\22 \22uniform-work-group-size\22=\22true\22 \22amdgpu-waves-per-eu\22=\222\22 !reqd_work_group_size !{i32 64, i32 1, i32 1} {",
//           "b0:",
//           "  %v1 = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 64}",
//           "  %v2 = zext i32 %v1 to i64",
//           "  br label %b1",
//           "b1:",
//           "  %v3 = trunc i64 %v2 to i32",
//           "  %v4 = mul nuw nsw i32 %v3, 4",
//           "  %v5 = zext nneg i32 %v4 to i64",
//           "  %v6 = trunc i64 %v5 to i32",
//           "  %v7 = shl nuw nsw i32 %v6, 1",
//           "  %v8 = zext i32 %v7 to i64",
//           "  %v9 = getelementptr i8, ptr addrspace(1) %binding0, i64 %v8",
//           "  %v10 = load <4 x i16>, ptr addrspace(1) %v9, align 2",
//           "  %v11 = trunc i64 %v5 to i32",
//           "  %v12 = getelementptr i16, ptr addrspace(3) @kernel.shared.0, i32 %v11",
//           "  store <4 x i16> %v10, ptr addrspace(3) %v12, align 8",
//           "  fence syncscope(\22workgroup\22) release",
//           "  call void @llvm.amdgcn.s.waitcnt(i32 49279)",
//           "  call void @llvm.amdgcn.s.barrier()",
//           "  fence syncscope(\22workgroup\22) acquire",
//           "  %v13 = getelementptr i16, ptr addrspace(3) @kernel.shared.0, i32 4",
//           "  %v14 = load <4 x i16>, ptr addrspace(3) %v13, align 8",
//           "  %v15 = bitcast <4 x i16> %v10 to <4 x half>",
//           "  %v16 = bitcast <4 x i16> %v14 to <4 x half>",
//           "  %v17 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v15, <4 x half> %v16, <4 x float> splat (float 0x0000000000000000), i32 0, i32 0, i32 0)",
//           "  %v18 = trunc i64 %v5 to i32",
//           "  %v19 = shl nuw nsw i32 %v18, 2",
//           "  %v20 = zext i32 %v19 to i64",
//           "  %v21 = getelementptr i8, ptr addrspace(1) %binding1, i64 %v20",
//           "  store <4 x float> %v17, ptr addrspace(1) %v21, align 4",
//           "  %v22 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %constant0, i32 177, i32 15, i32 15, i1 -1)",
//           "  %v23 = add i32 %constant0, %v22",
//           "  %v24 = icmp sgt i32 %v23, %constant0",
//           "  br i1 %v24, label %b3, label %b2",
//           "b2:",
//           "  call void @llvm.trap()",
//           "  unreachable",
//           "b3:",
//           "  ret void",
//           "}",
//           "",
//           "!llvm.module.flags = !{!0}",
//           "!0 = !{i32 4, !\22amdhsa_code_object_version\22, i32 500}",
//           "",
//           "@kernel.shared.0 = internal unnamed_addr addrspace(3) global [512 x i8] undef, align 16",
//           "declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half>, <4 x half>, <4 x float>, i32, i32, i32)",
//           "declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)",
//           "declare i32 @llvm.amdgcn.workitem.id.x()",
//           "declare void @llvm.amdgcn.s.barrier()",
//           "declare void @llvm.amdgcn.s.waitcnt(i32)",
//           "declare void @llvm.trap()"
//         ]
//       }
//     }
//   }
// }
