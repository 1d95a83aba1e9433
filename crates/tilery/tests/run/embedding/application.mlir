module @app {
  util.global private mutable @total = 1000 : i64
  util.global private mutable @kept = dense<1.0> : tensor<4xf32>

  func.func private @lib.add(i32, i64, f64) -> (i64, f64) attributes {vm.version = 2 : i32}
  util.func private @lib.square(tensor<?xf32>) -> tensor<?xf32>
  func.func private @lib.accumulate(tensor<4xf32>) -> tensor<4xf32>
  func.func private @extra.scale(tensor<4xf32>) -> tensor<4xf32> attributes {vm.fallback = @count_and_keep}

  func.func private @count_and_keep(%x: tensor<4xf32>) -> tensor<4xf32> {
    %old = util.global.load @total : i64
    %one = arith.constant 1 : i64
    %new = arith.addi %old, %one : i64
    util.global.store %new, @total : i64
    return %x : tensor<4xf32>
  }

  func.func @twice(%wide: i64) -> (i64, f64, i64) {
    %three = arith.constant 3 : i32
    %half = arith.constant 0.5 : f64
    %first:2 = call @lib.add(%three, %wide, %half) : (i32, i64, f64) -> (i64, f64)
    %second:2 = call @lib.add(%three, %wide, %first#1) : (i32, i64, f64) -> (i64, f64)
    %own = util.global.load @total : i64
    return %second#0, %second#1, %own : i64, f64, i64
  }

  func.func @around(%x: tensor<?xf32>) -> tensor<?xf32> {
    %doubled = arith.addf %x, %x : tensor<?xf32>
    %squared = util.call @lib.square(%doubled) : (tensor<?xf32>) -> tensor<?xf32>
    %sum = arith.addf %squared, %doubled : tensor<?xf32>
    return %sum : tensor<?xf32>
  }

  func.func @steps(%x: tensor<4xf32>) -> tensor<4xf32> {
    %first = call @lib.accumulate(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %second = call @lib.accumulate(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %change = arith.subf %second, %first : tensor<4xf32>
    return %change : tensor<4xf32>
  }

  func.func @grow(%trips: index) -> (tensor<4xf32>, i64) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %trip = %zero to %trips step %one {
      %old = util.global.load @kept : tensor<4xf32>
      %scaled = func.call @extra.scale(%old) : (tensor<4xf32>) -> tensor<4xf32>
      %new = arith.addf %scaled, %old : tensor<4xf32>
      util.global.store %new, @kept : tensor<4xf32>
    }
    %kept = util.global.load @kept : tensor<4xf32>
    %own = util.global.load @total : i64
    return %kept, %own : tensor<4xf32>, i64
  }
}
