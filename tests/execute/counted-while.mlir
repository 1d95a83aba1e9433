// A loop in the form that JAX gives a scan: the counter is a tensor, and the inputs are carried unchanged.

// CALL: main --input="3x2xi32=1 2 3 4 5 6" --input="i32=3" --expected_output="3x2xi32=1 2 5 7 12 15" --expected_output="i32=3"
// CALL: main --input="3x2xi32=1 2 3 4 5 6" --input="i32=1" --expected_output="3x2xi32=1 2 3 4 5 6" --expected_output="i32=1"
// CALL: main --input="3x2xi32=1 2 3 4 5 6" --input="i32=-1" --expected_output="3x2xi32=1 2 3 4 5 6" --expected_output="i32=0"
func.func @main(%rows: tensor<3x2xi32>, %limit: tensor<i32>) -> (tensor<3x2xi32>, tensor<i32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %zeros = stablehlo.constant dense<0> : tensor<1x2xi32>
  %r:5 = stablehlo.while(%in = %rows, %n = %limit, %i = %zero, %sum = %zeros, %out = %rows)
      : tensor<3x2xi32>, tensor<i32>, tensor<i32>, tensor<1x2xi32>, tensor<3x2xi32>
  cond {
    %less = stablehlo.compare LT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %row = stablehlo.dynamic_slice %in, %i, %zero, sizes = [1, 2] : (tensor<3x2xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
    %spread = stablehlo.broadcast_in_dim %i, dims = [] : (tensor<i32>) -> tensor<1x2xi32>
    %raised = stablehlo.add %row, %spread : tensor<1x2xi32>
    %more = stablehlo.add %sum, %raised : tensor<1x2xi32>
    %written = stablehlo.dynamic_update_slice %out, %more, %i, %zero
        : (tensor<3x2xi32>, tensor<1x2xi32>, tensor<i32>, tensor<i32>) -> tensor<3x2xi32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %in, %n, %next, %more, %written
        : tensor<3x2xi32>, tensor<i32>, tensor<i32>, tensor<1x2xi32>, tensor<3x2xi32>
  }
  return %r#4, %r#2 : tensor<3x2xi32>, tensor<i32>
}
