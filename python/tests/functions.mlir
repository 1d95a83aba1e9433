util.global private mutable @total = dense<0.0> : tensor<2xf32>

func.func @subtract(%a: tensor<?x3xf32> {iree.abi.name = "a"}, %b: tensor<?x3xf32> {iree.abi.name = "b"})
    -> (tensor<?x3xf32> {iree.abi.name = "difference"}) {
  %0 = stablehlo.subtract %a, %b : tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

func.func @select(%flags: tensor<4xi1>, %half: tensor<4xf16>, %brain: tensor<4xbf16>)
    -> (tensor<4xi1>, tensor<4xf16>, tensor<4xbf16>) {
  %not = stablehlo.not %flags : tensor<4xi1>
  %twice = stablehlo.add %half, %half : tensor<4xf16>
  %square = stablehlo.multiply %brain, %brain : tensor<4xbf16>
  %chosen = stablehlo.select %flags, %square, %brain : tensor<4xi1>, tensor<4xbf16>
  return %not, %twice, %chosen : tensor<4xi1>, tensor<4xf16>, tensor<4xbf16>
}

func.func @aliases(%x: tensor<?xi64>) -> (tensor<?xi64>, tensor<?xi64>, tensor<2xi32>) {
  %constant = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %x, %x, %constant : tensor<?xi64>, tensor<?xi64>, tensor<2xi32>
}

func.func @scalars(%narrow: i32, %wide: i64, %real: f64, %tensor: tensor<f32>) -> (i32, i64, f64, tensor<f32>) {
  return %narrow, %wide, %real, %tensor : i32, i64, f64, tensor<f32>
}

func.func @accumulate(%x: tensor<2xf32>) -> tensor<2xf32> {
  %old = util.global.load @total : tensor<2xf32>
  %new = arith.addf %old, %x : tensor<2xf32>
  util.global.store %new, @total : tensor<2xf32>
  return %new : tensor<2xf32>
}

func.func @spin(%trips: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %last = scf.for %i = %zero to %trips step %one iter_args(%x = %one) -> i64 : i64 {
    %square = arith.muli %x, %x : i64
    %next = arith.addi %square, %i : i64
    scf.yield %next : i64
  }
  return %last : i64
}
