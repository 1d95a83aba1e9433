// COMPILE:
// COMPILE: --enable-pass=iree-dispatch-creation-tensor-pad-to-tensor-insert-slice

// CALL: pad --input="3xi32=1 2 3" --input=2 --input=1 --expected_output="6xi32=9 9 1 2 3 9"
// CALL: pad --input="3xi32=1 2 3" --input=-1 --input=1 --expected_output="3xi32=2 3 9"
// CALL: pad --input="3xi32=1 2 3" --input=1 --input=-2 --expected_output="2xi32=9 1"
// CALL: pad --input="3xi32=1 2 3" --input=-5 --input=4 --expected_output="2xi32=9 9"
// CALL: pad --input="3xi32=1 2 3" --input=4 --input=-5 --expected_output="2xi32=9 9"
// CALL: pad --input=0xi32= --input=1 --input=0 --expected_output=1xi32=9
func.func @pad(%x: tensor<?xi32>, %low: index, %high: index) -> tensor<?xi32> {
  %y = tensor.pad %x low[%low] high[%high] {
  ^bb0(%i: index):
    %nine = arith.constant 9 : i32
    tensor.yield %nine : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %y : tensor<?xi32>
}

// CALL: twice --input="1x2xf32=1 2" --expected_output="2x4xf32=0 0 0 0 0 1 2 0"
func.func @twice(%x: tensor<1x2xf32>) -> tensor<2x4xf32> {
  %zero = arith.constant 0.0 : f32
  %y = tensor.pad %x low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2xf32> to tensor<2x3xf32>
  %z = tensor.pad %y low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<2x3xf32> to tensor<2x4xf32>
  return %z : tensor<2x4xf32>
}
