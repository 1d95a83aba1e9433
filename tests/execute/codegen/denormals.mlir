// As bits: half of the least normal number and of its negative, a denormal times 8, -0 times 1, and 1 times 2.

// CALL: kept --input="5xi32=8388608 -2139095040 2097152 -2147483648 1065353216" --input="5xf32=0.5 0.5 8 1 2" --expected_output="5xi32=4194304 -2143289344 16777216 -2147483648 1073741824"
func.func @kept(%x: tensor<5xi32>, %factor: tensor<5xf32>) -> tensor<5xi32> {
  %floats = arith.bitcast %x : tensor<5xi32> to tensor<5xf32>
  %0 = linalg.mul {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<none>}
    ins(%floats, %factor : tensor<5xf32>, tensor<5xf32>) outs(%floats : tensor<5xf32>) -> tensor<5xf32>
  %bits = arith.bitcast %0 : tensor<5xf32> to tensor<5xi32>
  return %bits : tensor<5xi32>
}

// CALL: signed --input="5xi32=8388608 -2139095040 2097152 -2147483648 1065353216" --input="5xf32=0.5 0.5 8 1 2" --expected_output="5xi32=0 -2147483648 0 -2147483648 1073741824"
func.func @signed(%x: tensor<5xi32>, %factor: tensor<5xf32>) -> tensor<5xi32> {
  %floats = arith.bitcast %x : tensor<5xi32> to tensor<5xf32>
  %0 = linalg.mul {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"preserve-sign">}
    ins(%floats, %factor : tensor<5xf32>, tensor<5xf32>) outs(%floats : tensor<5xf32>) -> tensor<5xf32>
  %bits = arith.bitcast %0 : tensor<5xf32> to tensor<5xi32>
  return %bits : tensor<5xi32>
}

// CALL: positive --input="5xi32=8388608 -2139095040 2097152 -2147483648 1065353216" --input="5xf32=0.5 0.5 8 1 2" --expected_output="5xi32=0 0 0 -2147483648 1073741824"
func.func @positive(%x: tensor<5xi32>, %factor: tensor<5xf32>) -> tensor<5xi32> {
  %floats = arith.bitcast %x : tensor<5xi32> to tensor<5xf32>
  %0 = linalg.mul {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>,
      {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"positive-zero">}>}
    ins(%floats, %factor : tensor<5xf32>, tensor<5xf32>) outs(%floats : tensor<5xf32>) -> tensor<5xf32>
  %bits = arith.bitcast %0 : tensor<5xf32> to tensor<5xi32>
  return %bits : tensor<5xi32>
}

// The next kernel has its target's own mode again: a CPU flushes, and a GPU does not.
// CALL: restored --input=1xi32=8388608 --input=1xf32=0.5 --expected_output=1xi32=4194304 --expected_output=1xi32=0 # on a CPU
// CALL: restored --input=1xi32=8388608 --input=1xf32=0.5 --expected_output=1xi32=4194304 --expected_output=1xi32=8388608 # on a GPU
func.func @restored(%x: tensor<1xi32>, %factor: tensor<1xf32>) -> (tensor<1xi32>, tensor<1xi32>) {
  %floats = arith.bitcast %x : tensor<1xi32> to tensor<1xf32>
  %0 = linalg.mul {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<none>}
    ins(%floats, %factor : tensor<1xf32>, tensor<1xf32>) outs(%floats : tensor<1xf32>) -> tensor<1xf32>
  %1 = arith.addf %0, %0 : tensor<1xf32>
  %kept = arith.bitcast %0 : tensor<1xf32> to tensor<1xi32>
  %flushed = arith.bitcast %1 : tensor<1xf32> to tensor<1xi32>
  return %kept, %flushed : tensor<1xi32>, tensor<1xi32>
}
