// COMPILE:
// COMPILE: --enable-pass=iree-dispatch-creation-form-scalar-dispatches --enable-pass=iree-dispatch-creation-hoist-uniform-scalar-compute
// CALL: main --input=f32=2 --input=f32=3 --input=1xi32=4 --input="4xf32=1 2 3 4" --expected_output=f32=5 --expected_output=f32=15 --expected_output=1xi32=8 --expected_output="4xf32=2 4 6 8" --expected_output=f32=10
// CALL: uniform --input="3xf32=1 2 3" --input=7 --input=2 --expected_output="3xf32=24 45 66"
#all = affine_map<(d0) -> (d0)>
func.func @uniform(%x: tensor<3xf32>, %count: i32, %by: i32) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]} ins(%x : tensor<3xf32>) outs(%empty : tensor<3xf32>) {
  ^bb0(%element: f32, %out: f32):
    %three = arith.constant 3 : i32
    %tripled = arith.muli %count, %three : i32
    %scale = arith.sitofp %tripled : i32 to f32
    %part = arith.divsi %count, %by : i32
    %shift = arith.sitofp %part : i32 to f32
    %scaled = arith.mulf %element, %scale : f32
    %moved = arith.addf %scaled, %shift : f32
    linalg.yield %moved : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @main(%a: tensor<f32>, %b: tensor<f32>, %steps: tensor<1xi32>, %row: tensor<4xf32>) -> (tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>) {
  %sum = arith.addf %a, %b : tensor<f32>
  %doubled = arith.addf %row, %row : tensor<4xf32>
  %product = arith.mulf %sum, %b : tensor<f32>
  %next = arith.addi %steps, %steps : tensor<1xi32>
  %read = tensor.extract %product[] : tensor<f32>
  %again = tensor.from_elements %read : tensor<f32>
  %late = arith.subf %again, %sum : tensor<f32>
  return %sum, %product, %next, %doubled, %late : tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>
}
