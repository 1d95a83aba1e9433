// Reductions whose starting values or partial results are not among their elements.
// CALL: fast_maximum --input=4x3xf32=5 --expected_output=4xf32=5
// CALL: half_dot --input=8000xf16=1.1 --input=8000xf16=1 --expected_output=f16=8800 --rtol=0 --atol=0
// CALL: product --input=100xf32=0 --input=20000xf32=2 --expected_output=f32=0
func.func @fast_maximum(%x: tensor<4x?xf32>) -> tensor<4xf32> {
  %start = arith.constant dense<-2.0> : tensor<4xf32>
  %0 = linalg.reduce ins(%x : tensor<4x?xf32>) outs(%start : tensor<4xf32>) dimensions = [1] (%element: f32, %most: f32) {
    %1 = arith.maxnumf %most, %element fastmath<fast> : f32
    linalg.yield %1 : f32
  }
  return %0 : tensor<4xf32>
}
func.func @half_dot(%x: tensor<?xf16>, %y: tensor<?xf16>) -> tensor<f16> {
  %zero = arith.constant dense<0.0> : tensor<f16>
  %0 = linalg.dot ins(%x, %y : tensor<?xf16>, tensor<?xf16>) outs(%zero : tensor<f16>) -> tensor<f16>
  return %0 : tensor<f16>
}
func.func @product(%zeros: tensor<?xf32>, %twos: tensor<?xf32>) -> tensor<f32> {
  %one = arith.constant dense<1.0> : tensor<f32>
  %all = tensor.concat dim(0) %zeros, %twos : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %0 = linalg.reduce { arith.mulf } ins(%all : tensor<?xf32>) outs(%one : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}
