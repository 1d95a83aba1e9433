// RUN: opt --iree-convert-to-llvm

hal.executable private @executable {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @twice constants(0) bindings(1)
    module {
      func.func private @outside(memref<?xf32>, !iree_codegen.null_pointer, i8) -> f32
      func.func private @double(%x: f32) -> f32 {
        %y = arith.addf %x, %x : f32
        return %y : f32
      }
      func.func @twice() {
        %c1 = arith.constant 1 : index
        %byte = arith.constant -1 : i8
        %null = iree_codegen.null_pointer
        %local = memref.alloc() : memref<4xf32>
        %memory = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c1}
        %x = func.call @outside(%memory, %null, %byte) {hal.executable.objects = [#hal.executable.object<{path = "outside.o"}>]}
            : (memref<?xf32>, !iree_codegen.null_pointer, i8) -> f32
        %y = func.call @double(%x) : (f32) -> f32
        memref.store %y, %local[%c1] : memref<4xf32>
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @executable {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
//       hal.executable.export @twice constants(0) bindings(1)
//       builtin.module {
//         tilery.llvm_ir @twice local_memory(64) attributes {hal.executable.objects = [#hal.executable.object<{path = "outside.o"}>]} [
//           "define hidden i32 @kernel(ptr %environment, ptr %dispatch, ptr %workgroup) nounwind {",
//           "b0:",
//           "  %v1 = getelementptr i8, ptr %workgroup, i64 16",
//           "  %v2 = load ptr, ptr %v1, align 8, !invariant.load !{}",
//           "  %v3 = getelementptr i8, ptr %v2, i64 0",
//           "  %v4 = getelementptr i8, ptr %dispatch, i64 32",
//           "  %v5 = load ptr, ptr %v4, align 8, !invariant.load !{}",
//           "  %v6 = getelementptr i8, ptr %v5, i64 0",
//           "  %v7 = load ptr, ptr %v6, align 8, !invariant.load !{}",
//           "  br label %b1",
//           "b1:",
//           "  %v8 = call float @kernel.calls.outside(ptr %v7, ptr null, i8 signext -1)",
//           "  %v9 = fadd contract float %v8, %v8",
//           "  %v10 = getelementptr float, ptr %v3, i64 1",
//           "  store float %v9, ptr %v10, align 4, !alias.scope !2, !noalias !3",
//           "  ret i32 0",
//           "}",
//           "",
//           "declare hidden void @kernel.calls.outside()",
//           "!0 = distinct !{!0}",
//           "!1 = distinct !{!1, !0}",
//           "!2 = !{!1}",
//           "!3 = !{!4}",
//           "!4 = distinct !{!4, !0}",
//           "!5 = !{!4}",
//           "!6 = !{!1}"
//         ]
//       }
//     }
//   }
// }
