// RUN: opt --iree-llvmcpu-lower-executable-target --split-input-file --verify-diagnostics
hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{needs a translation_info with a known #iree_cpu.pipeline}}
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Other>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%in : tensor<4xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<4xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      // expected-error @below {{no contraction drives it}}
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%in : tensor<4xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<4xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        // expected-error @below {{needs 2 levels of 1 sizes, none of them negative}}
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[4], [-1]]>} outs(%in : tensor<4xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<4xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(0) bindings(3) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x4xf32>>
        %lhs = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0, 0], sizes = [4096, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4096x4xf32>> -> tensor<4096x4xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4096xf32>>
        %rhs = iree_tensor_ext.dispatch.tensor.load %b1, offsets = [0, 0], sizes = [4, 4096], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4096xf32>> -> tensor<4x4096xf32>
        %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
        // expected-error @below {{elements of local memory}}
        %out = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[0, 0, 0], [0, 0, 0], [4, 4, 1]]>}
            ins(%lhs, %rhs : tensor<4096x4xf32>, tensor<4x4096xf32>) outs(%zeros : tensor<4096x4096xf32>) {
        ^bb0(%a: f32, %b: f32, %sum: f32):
          %product = arith.mulf %a, %b : f32
          %next = arith.addf %sum, %product : f32
          linalg.yield %next : f32
        } -> tensor<4096x4096xf32>
        %b2 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b2, offsets = [0, 0], sizes = [4096, 4096], strides = [1, 1] : tensor<4096x4096xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4096x4096xf32>>
        return
      }
    }
  }
}

// -----

hal.executable private @f {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @f constants(0) bindings(2) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
        %b0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>
        %in = iree_tensor_ext.dispatch.tensor.load %b0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %out = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[4], [4]]>} outs(%in : tensor<4xf32>) {
        ^bb0(%a: f32):
          %always = arith.constant true
          // expected-error @below {{has control flow, so its lowering_config needs vector sizes of 1}}
          %b = scf.if %always -> f32 {
            %i = linalg.index 0 : index
            %word = arith.index_cast %i : index to i32
            %number = arith.sitofp %word : i32 to f32
            scf.yield %number : f32
          } else {
            %zero = arith.constant 0.0 : f32
            scf.yield %zero : f32
          }
          linalg.yield %b : f32
        } -> tensor<4xf32>
        %b1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        iree_tensor_ext.dispatch.tensor.store %out, %b1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
}
