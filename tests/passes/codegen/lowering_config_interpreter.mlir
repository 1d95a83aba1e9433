// RUN: opt --iree-codegen-lowering-config-interpreter

func.func @kernel(%x: tensor<20xf32>) {
  %0 = linalg.negf {lowering_config = #iree_cpu.lowering_config<distribution = [8], lowering_strategy = "mark">} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  %1 = linalg.negf {lowering_config = #iree_cpu.lowering_config<distribution = [8]>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

transform.named_sequence @mark(%op: !transform.any_op) {
  transform.annotate %op "marked" : !transform.any_op
  transform.yield
}

// EXPECTED:
// module {
//   func.func @kernel(%arg0: tensor<20xf32>) {
//     %0 = linalg.negf {lowering_config = #iree_cpu.lowering_config<distribution = [8]>, marked} ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     %2 = linalg.negf {lowering_config = #iree_cpu.lowering_config<distribution = [8]>} ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     return
//   }
//   transform.named_sequence @mark(%arg0: !transform.any_op) {
//     transform.annotate %arg0 "marked" : !transform.any_op
//     transform.yield
//   }
// }
