// RUN: compile --target=x86-64-v3 --compile-to=dispatch-creation -o -
// Without the barrier, these are one dispatch.

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %square = arith.mulf %x, %x : tensor<8xf32>
  %stored = iree_codegen.fusion_barrier %square : tensor<8xf32>
  %sum = arith.addf %stored, %x : tensor<8xf32>
  return %sum : tensor<8xf32>
}
