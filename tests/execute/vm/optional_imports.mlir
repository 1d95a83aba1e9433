// No module provides these, so each falls back on the next.
func.func private @new.size(index) -> index attributes {vm.fallback = @old.size, vm.version = 4 : i32}
func.func private @old.size(index) -> index attributes {vm.fallback = @twice, vm.signature = (i32) -> i32}

func.func private @twice(%x: index) -> index {
  %y = arith.addi %x, %x : index
  return %y : index
}

util.global private @at_start : index
util.initializer {
  %three = arith.constant 3 : index
  %size = func.call @new.size(%three) : (index) -> index
  util.global.store %size, @at_start : index
  util.return
}

// CALL: main --input=5000000000 --expected_output=10000000000 --expected_output=6
func.func @main(%x: index) -> (index, index) {
  %y = call @new.size(%x) : (index) -> index
  %start = util.global.load @at_start : index
  return %y, %start : index, index
}
