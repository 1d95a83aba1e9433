module @lib attributes {vm.version = 2 : i32} {
  util.global private mutable @total = 0 : i64
  util.global private mutable @state = dense<0.0> : tensor<4xf32>

  func.func @add(%gap: i32, %wide: i64, %real: f64) -> (i64, f64) {
    %old = util.global.load @total : i64
    %new = arith.addi %old, %wide : i64
    util.global.store %new, @total : i64
    %factor = arith.sitofp %gap : i32 to f64
    %product = arith.mulf %real, %factor : f64
    return %new, %product : i64, f64
  }

  func.func @square(%x: tensor<?xf32>) -> tensor<?xf32> {
    %y = arith.mulf %x, %x : tensor<?xf32>
    return %y : tensor<?xf32>
  }

  // It updates its state in place, and returns that.
  func.func @accumulate(%x: tensor<4xf32>) -> tensor<4xf32> {
    %old = util.global.load @state : tensor<4xf32>
    %new = arith.addf %old, %x : tensor<4xf32>
    util.global.store %new, @state : tensor<4xf32>
    return %new : tensor<4xf32>
  }
}
