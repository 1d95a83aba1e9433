// RUN: opt --iree-codegen-materialize-tuning-specs=tuning-spec-path=../../syntax/tuning_spec.mlir

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @kernel constants(0) bindings(0) count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      hal.return %x, %y, %z : index, index, index
    }
    module {
      func.func @kernel() {
        %rows = tensor.empty() : tensor<4x8xf32>
        %panels = tensor.empty() : tensor<2x8x16xbf16>
        %sums = tensor.empty() : tensor<4x32xf32>
        %product = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n floordiv 16, k, n mod 16)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%rows, %panels : tensor<4x8xf32>, tensor<2x8x16xbf16>) outs(%sums : tensor<4x32xf32>) {
        ^bb0(%a: f32, %b: bf16, %sum: f32):
          %wide = arith.extf %b : bf16 to f32
          %term = arith.mulf %a, %wide : f32
          %next = arith.addf %sum, %term : f32
          linalg.yield %next : f32
        } -> tensor<4x32xf32>
        %absolute = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%product : tensor<4x32xf32>) {
        ^bb0(%a: f32):
          %b = math.absf %a : f32
          linalg.yield %b : f32
        } -> tensor<4x32xf32>
        %negated = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%absolute : tensor<4x32xf32>) {
        ^bb0(%a: f32):
          %b = arith.negf %a : f32
          linalg.yield %b : f32
        } -> tensor<4x32xf32>
        %signal = tensor.empty() : tensor<1x9x5xf32>
        %filter = tensor.empty() : tensor<3x5x16xf32>
        %init = tensor.empty() : tensor<1x4x16xf32>
        %filtered = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%signal, %filter : tensor<1x9x5xf32>, tensor<3x5x16xf32>) outs(%init : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
        return
      }
    }
  }
}
