// RUN: opt --iree-input-transformation-pipeline --iree-global-optimization-transformation-pipeline

// The weights are packed at load, after a check that they are as small as the product of bytes needs them to be.
module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2"}>} {
  util.global private @weights = #flow.parameter.named<"weights", {tilery.likely_range = array<i64: -60, 64>}> : tensor<8x4xi8>

  func.func @product(%x: tensor<3x8xi8>, %s: tensor<3x4xi32>) -> tensor<3x4xi32> {
    %weights = util.global.load @weights : tensor<8x4xi8>
    %left = arith.extui %x : tensor<3x8xi8> to tensor<3x8xi16>
    %right = arith.extsi %weights : tensor<8x4xi8> to tensor<8x4xi16>
    %sums = linalg.matmul ins(%left, %right : tensor<3x8xi16>, tensor<8x4xi16>) outs(%s : tensor<3x4xi32>) -> tensor<3x4xi32>
    return %sums : tensor<3x4xi32>
  }
}
