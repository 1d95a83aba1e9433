// Kernels that bring their own pipelines.

#passes = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"builtin.module(func.func(iree-codegen-tile-and-distribute-to-workgroups-using-forall-op, canonicalize, cse))">>
#script = #iree_codegen.translation_info<pipeline = #iree_codegen.transform_dialect_codegen codegen_spec = @lower>

module attributes {transform.with_named_sequence} {
  // Each script keeps denormals, so the results show that it has run.
  transform.named_sequence @keep_denormals(%op: !transform.any_op) {
    %mode = transform.param.constant #iree_codegen.denormal_fp_math<none> -> !transform.any_param
    transform.annotate %op "iree_codegen.denormal_fp_math_f32" = %mode : !transform.any_op, !transform.any_param
    transform.yield
  }
  transform.named_sequence @lower(%kernel: !transform.any_op) {
    transform.include @keep_denormals failures(propagate) (%kernel) : (!transform.any_op) -> ()
    %lowered = transform.apply_registered_pass "iree-llvmcpu-lower-executable-target" to %kernel : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %lowered : !transform.any_op
    transform.yield
  }
}

// CALL: passes --input="3xf32=1 2 3" --expected_output="3xf32=1 4 9"
func.func @passes(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.mul {translation_info = #passes} ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CALL: script --input=2xi32=3 --expected_output=2xi32=6
func.func @script(%bits: tensor<2xi32>) -> tensor<2xi32> {
  %x = arith.bitcast %bits : tensor<2xi32> to tensor<2xf32>
  %0 = linalg.add {translation_info = #script}
    ins(%x, %x : tensor<2xf32>, tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  %1 = arith.bitcast %0 : tensor<2xf32> to tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CALL: strategy --input=2xi32=3 --expected_output=2xi32=6
func.func @strategy(%bits: tensor<2xi32>) -> tensor<2xi32> {
  %x = arith.bitcast %bits : tensor<2xi32> to tensor<2xf32>
  %0 = linalg.add {lowering_config = #iree_cpu.lowering_config<distribution = [1], lowering_strategy = "keep_denormals">}
    ins(%x, %x : tensor<2xf32>, tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>
  %1 = arith.bitcast %0 : tensor<2xf32> to tensor<2xi32>
  return %1 : tensor<2xi32>
}
