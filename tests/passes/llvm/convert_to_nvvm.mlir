// RUN: opt --iree-convert-to-nvvm

#sm_80 = #hal.executable.target<"cuda", "cuda-nvptx-fb", {iree_codegen.target_info = #iree_gpu.target<
  arch = "sm_80", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle, subgroup_size_choices = [32],
  max_workgroup_sizes = [1024, 1024, 64], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 166912,
  max_workgroup_counts = [2147483647, 65535, 65535]>>}>
!shared = memref<32768xf16, #gpu.address_space<workgroup>>

hal.executable private @executable {
  hal.executable.variant @gpu target(#sm_80) {
    hal.executable.export @product constants(1) bindings(2) attributes {workgroup_size = [32 : index, 1 : index, 1 : index]}
    module {
      func.func @product() {
        %c4 = arith.constant 4 : index
        %c8 = arith.constant 8 : index
        %ones = arith.constant dense<1.0> : vector<4xf16>
        %zeros = arith.constant dense<0.0> : vector<4xf32>
        %in = hal.interface.binding.subspan binding(0) : memref<256xf16>
        %out = hal.interface.binding.subspan binding(1) : memref<128xf32>
        %shared = memref.alloc() : !shared
        %thread = gpu.thread_id x
        %row = arith.muli %thread, %c8 : index
        %copy = nvgpu.device_async_copy %in[%row], %shared[%row], 8 {bypassL1} : memref<256xf16> to !shared
        %group = nvgpu.device_async_create_group %copy
        nvgpu.device_async_wait %group
        gpu.barrier
        %left = nvgpu.ldmatrix %shared[%row] {numTiles = 4 : i32, transpose = false} : !shared -> vector<8xf16>
        %sums = nvgpu.mma.sync(%left, %ones, %zeros) {mmaShape = [16, 8, 16]}
            : (vector<8xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>
        %own = arith.muli %thread, %c4 : index
        vector.store %sums, %out[%own] : memref<128xf32>, vector<4xf32>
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
//     hal.executable.variant @gpu target(#hal.executable.target<"cuda", "cuda-nvptx-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "sm_80", features = "", wgp = <compute = fp32, storage = b32, subgroup = shuffle, subgroup_size_choices = [32], max_workgroup_sizes = [1024, 1024, 64], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 166912, max_workgroup_counts = [2147483647, 65535, 65535]>>}>) {
//       hal.executable.export @product constants(1) bindings(2) attributes {workgroup_size = [32 : index, 1 : index, 1 : index]}
//       builtin.module {
//         tilery.llvm_ir @product local_memory(65536) [
//           "define ptx_kernel void @kernel(ptr addrspace(1) noalias readonly align 16 %binding0, ptr addrspace(1) align 16 %binding1, i32 %constant0) convergent nounwind \22nvvm.reqntid\22=\2232,1,1\22 \22nvvm.minctasm\22=\221\22 {",
//           "b0:",
//           "  %v1 = getelementptr i8, ptr addrspace(3) @tilery_shared, i32 0",
//           "  %v2 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !{i32 0, i32 32}",
//           "  %v3 = zext i32 %v2 to i64",
//           "  %v48 = call i32 @llvm.nvvm.read.ptx.sreg.laneid(), !range !{i32 0, i32 32}",
//           "  %v49 = and i32 %v48, -2",
//           "  %v50 = shl i32 3, %v49",
//           "  br label %b1",
//           "b1:",
//           "  %v4 = trunc i64 %v3 to i32",
//           "  %v5 = mul nuw nsw i32 %v4, 8",
//           "  %v6 = zext nneg i32 %v5 to i64",
//           "  %v7 = trunc i64 %v6 to i32",
//           "  %v8 = getelementptr i16, ptr addrspace(3) %v1, i32 %v7",
//           "  %v9 = getelementptr i16, ptr addrspace(1) %binding0, i64 %v6",
//           "  %v10 = ptrtoint ptr addrspace(3) %v8 to i32",
//           "  call void asm sideeffect \22cp.async.cg.shared.global [$0], [$1], 16;\22, \22r,l,~{memory}\22(i32 %v10, ptr addrspace(1) %v9) nounwind willreturn",
//           "  call void @llvm.nvvm.cp.async.commit.group()",
//           "  call void @llvm.nvvm.cp.async.wait.group(i32 0)",
//           "  call void @llvm.nvvm.barrier0()",
//           "  %v11 = trunc i64 %v6 to i32",
//           "  %v12 = getelementptr i16, ptr addrspace(3) %v1, i32 %v11",
//           "  %v13 = call {i32, i32, i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p3(ptr addrspace(3) %v12) convergent",
//           "  %v14 = extractvalue {i32, i32, i32, i32} %v13, 0",
//           "  %v15 = insertelement <4 x i32> poison, i32 %v14, i32 0",
//           "  %v16 = extractvalue {i32, i32, i32, i32} %v13, 1",
//           "  %v17 = insertelement <4 x i32> %v15, i32 %v16, i32 1",
//           "  %v18 = extractvalue {i32, i32, i32, i32} %v13, 2",
//           "  %v19 = insertelement <4 x i32> %v17, i32 %v18, i32 2",
//           "  %v20 = extractvalue {i32, i32, i32, i32} %v13, 3",
//           "  %v21 = insertelement <4 x i32> %v19, i32 %v20, i32 3",
//           "  %v22 = bitcast <4 x i32> %v21 to <8 x i16>",
//           "  %v23 = bitcast <8 x i16> %v22 to <4 x i32>",
//           "  %v24 = extractelement <4 x i32> %v23, i32 0",
//           "  %v25 = extractelement <4 x i32> %v23, i32 1",
//           "  %v26 = extractelement <4 x i32> %v23, i32 2",
//           "  %v27 = extractelement <4 x i32> %v23, i32 3",
//           "  %v28 = bitcast <4 x i16> splat (i16 15360) to <2 x i32>",
//           "  %v29 = extractelement <2 x i32> %v28, i32 0",
//           "  %v30 = extractelement <2 x i32> %v28, i32 1",
//           "  %v31 = extractelement <4 x float> splat (float 0x0000000000000000), i32 0",
//           "  %v32 = extractelement <4 x float> splat (float 0x0000000000000000), i32 1",
//           "  %v33 = extractelement <4 x float> splat (float 0x0000000000000000), i32 2",
//           "  %v34 = extractelement <4 x float> splat (float 0x0000000000000000), i32 3",
//           "  %v35 = call {float, float, float, float} asm \22mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {$0, $1, $2, $3}, {$4, $5, $6, $7}, {$8, $9}, {$10, $11, $12, $13};\22, \22=f,=f,=f,=f,r,r,r,r,r,r,f,f,f,f\22(i32 %v24, i32 %v25, i32 %v26, i32 %v27, i32 %v29, i32 %v30, float %v31, float %v32, float %v33, float %v34) convergent nounwind willreturn memory(none)",
//           "  %v36 = extractvalue {float, float, float, float} %v35, 0",
//           "  %v37 = insertelement <4 x float> poison, float %v36, i32 0",
//           "  %v38 = extractvalue {float, float, float, float} %v35, 1",
//           "  %v39 = insertelement <4 x float> %v37, float %v38, i32 1",
//           "  %v40 = extractvalue {float, float, float, float} %v35, 2",
//           "  %v41 = insertelement <4 x float> %v39, float %v40, i32 2",
//           "  %v42 = extractvalue {float, float, float, float} %v35, 3",
//           "  %v43 = insertelement <4 x float> %v41, float %v42, i32 3",
//           "  %v44 = trunc i64 %v3 to i32",
//           "  %v45 = mul nuw nsw i32 %v44, 4",
//           "  %v46 = zext nneg i32 %v45 to i64",
//           "  %v47 = getelementptr float, ptr addrspace(1) %binding1, i64 %v46",
//           "  store <4 x float> %v43, ptr addrspace(1) %v47, align 16",
//           "  %v51 = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 %v50, i32 %constant0, i32 1, i32 31)",
//           "  %v52 = add i32 %constant0, %v51",
//           "  %v53 = icmp sgt i32 %v52, %constant0",
//           "  br i1 %v53, label %b3, label %b2",
//           "b2:",
//           "  %v54 = load i64, ptr addrspace(1) @tilery_status, align 8",
//           "  %v55 = icmp ne i64 %v54, 0",
//           "  br i1 %v55, label %b4, label %b5",
//           "b4:",
//           "  %v56 = inttoptr i64 %v54 to ptr addrspace(1)",
//           "  store i32 2, ptr addrspace(1) %v56, align 4",
//           "  call void asm sideeffect \22exit;\22, \22~{memory}\22() nounwind",
//           "  unreachable",
//           "b5:",
//           "  call void @llvm.trap()",
//           "  unreachable",
//           "b3:",
//           "  ret void",
//           "}",
//           "",
//           "@tilery_shared = external addrspace(3) global [0 x i8], align 128",
//           "",
//           "@tilery_status = addrspace(1) externally_initialized global i64 0, align 8",
//           "declare i32 @llvm.nvvm.read.ptx.sreg.laneid()",
//           "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()",
//           "declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)",
//           "declare void @llvm.nvvm.barrier0()",
//           "declare void @llvm.nvvm.cp.async.commit.group()",
//           "declare void @llvm.nvvm.cp.async.wait.group(i32)",
//           "declare void @llvm.trap()",
//           "declare {i32, i32, i32, i32} @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.b16.p3(ptr addrspace(3))"
//         ]
//       }
//     }
//   }
// }
