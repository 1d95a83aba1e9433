// RUN: opt --iree-codegen-lower-tensor-ukernels --cse

module attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {iree_codegen.ukernel_provider = #iree_codegen.symbolic_ukernel_provider}>} {
  func.func private @plus(%x: tensor<?xf32>, %y: tensor<?xf32>, %out: tensor<?xf32>) -> tensor<?xf32> {
    %sum = linalg.add ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%out : tensor<?xf32>) -> tensor<?xf32>
    return %sum : tensor<?xf32>
  }
  func.func @kernel(%x: tensor<8xf32>) -> tensor<8xf32> {
    %sum = linalg.mul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"plus", tensor>} ins(%x, %x : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
    return %sum : tensor<8xf32>
  }
}

// EXPECTED:
// module attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {iree_codegen.ukernel_provider = #iree_codegen.symbolic_ukernel_provider}>} {
//   func.func @kernel(%arg0: tensor<8xf32>) -> tensor<8xf32> {
//     %c8 = arith.constant 8 : index
//     %0 = flow.tensor.reshape %arg0 : tensor<8xf32> -> tensor<?xf32>{%c8}
//     %1 = linalg.add ins(%0, %0 : tensor<?xf32>, tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
//     %3 = flow.tensor.reshape %1 : tensor<?xf32>{%c8} -> tensor<8xf32>
//     return %3 : tensor<8xf32>
//   }
// }
