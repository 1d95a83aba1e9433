// Kernels with both a microkernel and specialization_ranges.

// CALL: loops_of_the_op --input=1x4xf32=1 --input=4x5xf32=2 --input=1x5xf32=3 --expected_output=1x5xf32=11
// CALL: loops_of_the_op --input=3x4xf32=1 --input=4x5xf32=2 --input=3x5xf32=3 --expected_output=3x5xf32=11
func.func @loops_of_the_op(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"product", tensor>,
                      iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umin = 1, umax = 1>, <>, <>]]>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func private @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CALL: of_i1 --input="2xi1=1 0" --input=2xi1=0 --expected_output="2xi1=1 0"
// CALL: of_i1 --input="3xi1=0 1 1" --input=3xi1=0 --expected_output="3xi1=0 1 1"
func.func @of_i1(%x: tensor<?xi1>, %y: tensor<?xi1>) -> tensor<?xi1> {
  %r = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"copy_bytes", bitcode>,
                    hal.executable.objects = [#hal.executable.object<{path = "variants_of_microkernels.ll"}>],
                    iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<udiv = 2>]]>}
      ins(%x : tensor<?xi1>) outs(%y : tensor<?xi1>) -> tensor<?xi1>
  return %r : tensor<?xi1>
}

// CALL: of_bf16 --input="2xbf16=1 2" --input=2xbf16=0 --expected_output="2xbf16=1 2"
// CALL: of_bf16 --input="3xbf16=3 4 5" --input=3xbf16=0 --expected_output="3xbf16=3 4 5"
func.func @of_bf16(%x: tensor<?xbf16>, %y: tensor<?xbf16>) -> tensor<?xbf16> {
  %r = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"copy_halves", bitcode>,
                    hal.executable.objects = [#hal.executable.object<{path = "variants_of_microkernels.ll"}>],
                    iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<udiv = 2>]]>}
      ins(%x : tensor<?xbf16>) outs(%y : tensor<?xbf16>) -> tensor<?xbf16>
  return %r : tensor<?xbf16>
}
