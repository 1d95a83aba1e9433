// COMPILE: --compile-from=flow
// CALL: main --input="4xf32=0 1 2 3" --expected_output="2xf32=1 2"
func.func @main(%x: tensor<4xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %part = flow.tensor.slice %x[%c1 for %c2] : tensor<4xf32> -> tensor<2xf32>
  flow.tensor.trace "part" = [%part : tensor<2xf32>]
  return %part : tensor<2xf32>
}
