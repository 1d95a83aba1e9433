// RUN: opt --iree-codegen-materialize-user-configs --iree-codegen-propagate-dispatch-config --split-input-file --verify-diagnostics
// expected-error @below {{a pipeline}}
func.func private @f() attributes {a = #iree_codegen.translation_info<pipeline = "fast">}

// -----

// expected-error @below {{needs the pipeline #iree_codegen.transform_dialect_codegen}}
func.func private @f() attributes {a = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline codegen_spec = @f>}

// -----

// expected-error @below {{not positive}}
func.func private @f() attributes {a = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline workgroup_size = [4, 0]>}

// -----

// expected-error @below {{negative subgroup_size}}
func.func private @f() attributes {a = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline subgroup_size = -1>}

// -----

// expected-error @below {{more than three entries}}
func.func private @f() attributes {a = #iree_codegen.export_config<workgroup_size = [1, 1, 1, 1]>}

// -----

// expected-error @below {{no pass named 'fast'}}
func.func private @f() attributes {a = #iree_codegen.pass_pipeline<"cse,fast">}

// -----

// expected-error @below {{must be none}}
func.func private @f() attributes {a = #iree_codegen.denormal_fp_math<flush>}

// -----

// expected-error @below {{expected an #iree_codegen.lowering_config}}
func.func private @f() attributes {a = #iree_codegen.compilation_info<lowering_config = #iree_codegen.no_pipeline, translation_info = <pipeline = #iree_codegen.no_pipeline>>}

// -----

// expected-error @below {{must yield three values}}
iree_codegen.dispatch_config @f {
  %c1 = arith.constant 1 : index
  iree_codegen.yield %c1 : index
}

// -----

func.func @f(%x: tensor<20xf32>) {
  // expected-error @below {{must be an #iree_codegen.lowering_config}}
  %0 = linalg.negf {lowering_config = [8]} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// -----

func.func @f(%x: tensor<20xf32>) {
  // expected-error @below {{has a compilation_info and another translation_info}}
  %0 = linalg.negf {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>, translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// -----

func.func @f(%x: tensor<20xf32>) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>} {
  // expected-error @below {{its kernel has another translation_info already}}
  %0 = linalg.negf {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        return
      }
      // expected-error @below {{@g is not exported}}
      iree_codegen.dispatch_config @g {
      ^bb0(%n: index):
        %c1 = arith.constant 1 : index
        iree_codegen.yield %n, %c1, %c1 : index, index, index
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        return
      }
      // expected-error @below {{a workload of 1 indices, but this takes 2}}
      iree_codegen.dispatch_config @f {
      ^bb0(%n: index, %m: index):
        %c1 = arith.constant 1 : index
        iree_codegen.yield %n, %c1, %c1 : index, index, index
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        return
      }
      // expected-error @below {{a workload has only indices, but this takes i32}}
      iree_codegen.dispatch_config @f {
      ^bb0(%n: index, %m: i32):
        %c1 = arith.constant 1 : index
        iree_codegen.yield %n, %c1, %c1 : index, index, index
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(1) bindings(1) count(%n: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() {
        return
      }
      // expected-error @below {{its subgroup_size cannot be negative}}
      iree_codegen.dispatch_config @f subgroup_size = -4 {
      ^bb0(%n: index):
        %c1 = arith.constant 1 : index
        iree_codegen.yield %n, %c1, %c1 : index, index, index
      }
    }
  }
}
