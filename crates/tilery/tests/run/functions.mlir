util.global private mutable @count = 0 : i32

func.func @swap(%left: tensor<?x2xf32> {iree.abi.name = "left"}, %right: tensor<2xi8> {iree.abi.name = "right"})
    -> (tensor<2xi8> {iree.abi.name = "first"}, tensor<?x2xf32> {iree.abi.name = "second"}) {
  return %right, %left : tensor<2xi8>, tensor<?x2xf32>
}

func.func @cube(%x: tensor<?x?x?xi16>) -> tensor<?x?x?xi16> {
  return %x : tensor<?x?x?xi16>
}

func.func @others(%flags: tensor<?xi1>, %half: tensor<f16>, %brain: tensor<?xbf16>, %wide: i64, %double: f64)
    -> (tensor<?xi1>, tensor<f16>, tensor<?xbf16>, i64, f64) {
  return %flags, %half, %brain, %wide, %double : tensor<?xi1>, tensor<f16>, tensor<?xbf16>, i64, f64
}

func.func @add(%step: i32) -> i32 {
  %old = util.global.load @count : i32
  %new = arith.addi %old, %step : i32
  util.global.store %new, @count : i32
  return %new : i32
}
