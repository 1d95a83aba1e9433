// Regions that are written by hand, whatever they hold.

// CALL: two_products --input="3x5xf32=-4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6" --input="5x3xf32=-4 3 -1 6 2 -2 5 1 -3 4 0 -4 3 -1 6" --expected_output="3x5xf32=-222 179 -102 398 18 -176 39 34 227 244 2 -200 104 23 206" --expected_output="3x3xf32=59 -9 -11 43 1 25 5 -11 39"
func.func @two_products(%a: tensor<3x5xf32>, %b: tensor<5x3xf32>) -> (tensor<3x5xf32>, tensor<3x3xf32>) {
  %zero = arith.constant 0.0 : f32
  %r:2 = flow.dispatch.region -> (tensor<3x5xf32>, tensor<3x3xf32>) {
    %e = tensor.empty() : tensor<3x3xf32>
    %f = linalg.fill ins(%zero : f32) outs(%e : tensor<3x3xf32>) -> tensor<3x3xf32>
    %ab = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x3xf32>) outs(%f : tensor<3x3xf32>) -> tensor<3x3xf32>
    %aba = linalg.matmul ins(%ab, %a : tensor<3x3xf32>, tensor<3x5xf32>) outs(%a : tensor<3x5xf32>) -> tensor<3x5xf32>
    flow.return %aba, %ab : tensor<3x5xf32>, tensor<3x3xf32>
  }
  return %r#0, %r#1 : tensor<3x5xf32>, tensor<3x3xf32>
}

// CALL: counted --input="3xf32=1 2 3" --input=f32=10 --expected_output="3xf32=12 14 16" --expected_output="3xf32=1 2 3"
func.func @counted(%x: tensor<?xf32>, %bias: tensor<f32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %twice = arith.addf %x, %x : tensor<?xf32>
  %r:2 = flow.dispatch.region[%n] -> (tensor<?xf32>{%n}, tensor<?xf32>{%n}) {
    %b = tensor.extract %bias[] : tensor<f32>
    %all = tensor.splat %b[%n] : tensor<?xf32>
    %sum = arith.addf %twice, %all : tensor<?xf32>
    flow.return %sum, %x : tensor<?xf32>, tensor<?xf32>
  } count(%w: index) -> (index, index, index) {
    flow.return %w, %w, %w : index, index, index
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<?xf32>
}

// CALL: other_types --input="2xui8=200 3" --input="2xcomplex<f32>=1 2 3 4" --expected_output="2xui8=144 6" --expected_output="2xf32=2 6"
func.func @other_types(%x: tensor<2xui8>, %z: tensor<2xcomplex<f32>>) -> (tensor<2xui8>, tensor<2xf32>) {
  %r:2 = flow.dispatch.region -> (tensor<2xui8>, tensor<2xcomplex<f32>>) {
    %0 = stablehlo.add %x, %x : tensor<2xui8>
    %1 = stablehlo.add %z, %z : tensor<2xcomplex<f32>>
    flow.return %0, %1 : tensor<2xui8>, tensor<2xcomplex<f32>>
  }
  %real = stablehlo.real %r#1 : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  return %r#0, %real : tensor<2xui8>, tensor<2xf32>
}
