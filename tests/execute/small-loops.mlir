// Each of these loops does so little that it can be one kernel.
!row = tensor<100xi32>

func.func private @counting() -> !row {
  %0 = stablehlo.iota dim = 0 : !row
  %1 = util.optimization_barrier %0 : !row
  return %1 : !row
}

func.func private @first_six(%x: !row) -> tensor<6xi32> {
  %0 = tensor.extract_slice %x[0] [6] [1] : !row to tensor<6xi32>
  return %0 : tensor<6xi32>
}

// The tensor that the loop starts with is also read in it, and after it.
// CALL: running_sums --input=index=4 --expected_output="6xi32=0 1 3 6 10 5" --expected_output="6xi32=0 1 2 3 4 5" --expected_output=i32=6
// CALL: running_sums --input=index=0 --expected_output="6xi32=0 1 2 3 4 5" --expected_output="6xi32=0 1 2 3 4 5" --expected_output=i32=0
// FAILS: "the slice leaves its tensor" running_sums --input=index=4000000000000000000
func.func @running_sums(%n: index) -> (tensor<6xi32>, tensor<6xi32>, i32) {
  %x = call @counting() : () -> !row
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sums = %x, %total = %zero) -> (!row, i32) {
    %j = arith.addi %i, %c1 : index
    %left = tensor.extract_slice %sums[%i] [1] [1] : !row to tensor<i32>
    %here = tensor.extract_slice %sums[%j] [1] [1] : !row to tensor<i32>
    %sum = arith.addi %left, %here : tensor<i32>
    %next = tensor.insert_slice %sum into %sums[%j] [1] [1] : tensor<i32> into !row
    %old = tensor.extract %x[%i] : !row
    %more = arith.addi %total, %old : i32
    scf.yield %next, %more : !row, i32
  }
  %1 = call @first_six(%0#0) : (!row) -> tensor<6xi32>
  %2 = call @first_six(%x) : (!row) -> tensor<6xi32>
  return %1, %2, %0#1 : tensor<6xi32>, tensor<6xi32>, i32
}

// An element is read after it was overwritten, so the update cannot be in place.
// CALL: reads_the_past --input=index=3 --expected_output="6xi32=1 2 3 0 4 5"
func.func @reads_the_past(%n: index) -> tensor<6xi32> {
  %x = call @counting() : () -> !row
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x) -> !row {
    %j = arith.addi %i, %c1 : index
    %right = tensor.extract_slice %old[%j] [1] [1] : !row to tensor<i32>
    %half = tensor.insert_slice %right into %old[%i] [1] [1] : tensor<i32> into !row
    %left = tensor.extract_slice %old[%i] [1] [1] : !row to tensor<i32>
    %new = tensor.insert_slice %left into %half[%j] [1] [1] : tensor<i32> into !row
    scf.yield %new : !row
  }
  %1 = call @first_six(%0) : (!row) -> tensor<6xi32>
  return %1 : tensor<6xi32>
}

// CALL: exchanges --input=index=3 --expected_output="6xi32=7 1 7 3 4 5"
// CALL: exchanges --input=index=4 --expected_output="6xi32=0 7 2 7 4 5"
func.func @exchanges(%n: index) -> tensor<6xi32> {
  %x = call @counting() : () -> !row
  %seven = arith.constant dense<7> : tensor<i32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (!row, !row) {
    %marked = tensor.insert_slice %seven into %a[%i] [1] [1] : tensor<i32> into !row
    scf.yield %b, %marked : !row, !row
  }
  %1 = call @first_six(%0#1) : (!row) -> tensor<6xi32>
  return %1 : tensor<6xi32>
}

// Windows that do not fit are dropped, and a negative count skips its trip.
// CALL: scatters --input="5x1xi64=1 99 -1 4294967297 2" --input="5xi32=2 1 1 1 -1" --expected_output="6xi32=0 21 42 3 4 5"
func.func @scatters(%starts: tensor<5x1xi64>, %counts: tensor<5xi32>) -> tensor<6xi32> {
  %x = call @counting() : () -> !row
  %window = arith.constant dense<[[10, 20]]> : tensor<1x2xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = scf.for %i = %c0 to %c5 step %c1 iter_args(%outer = %x) -> !row {
    %start = tensor.extract_slice %starts[%i, 0] [1, 1] [1, 1] : tensor<5x1xi64> to tensor<1x1xi64>
    %count = tensor.extract %counts[%i] : tensor<5xi32>
    %skips = arith.cmpi slt, %count, %zero : i32
    %1 = scf.if %skips -> !row {
      scf.yield %outer : !row
    } else {
      %2 = scf.for %k = %zero to %count step %one iter_args(%inner = %outer) -> !row : i32 {
        %3 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%window, %start : tensor<1x2xi32>, tensor<1x1xi64>) outs(%inner : !row) {
        ^bb0(%new: i32, %old: i32):
          %sum = arith.addi %new, %old : i32
          iree_linalg_ext.yield %sum : i32
        } -> !row
        scf.yield %3 : !row
      }
      scf.yield %2 : !row
    }
    scf.yield %1 : !row
  }
  %4 = call @first_six(%0) : (!row) -> tensor<6xi32>
  return %4 : tensor<6xi32>
}

// CALL: small_state --input="2x2xf32=1 1 1 0" --input="3xf32=1 0 0" --expected_output="3xf32=13 8 0" --expected_output=i32=6
func.func @small_state(%m: tensor<2x2xf32>, %start: tensor<3xf32>) -> (tensor<3xf32>, tensor<i32>) {
  %none = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %limit = stablehlo.constant dense<20.0> : tensor<f32>
  %0:2 = stablehlo.while(%v = %start, %n = %none) : tensor<3xf32>, tensor<i32> cond {
    %sum = stablehlo.reduce(%v init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
    %1 = stablehlo.compare LT, %sum, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %pair = stablehlo.slice %v [0:2] : (tensor<3xf32>) -> tensor<2xf32>
    %1 = stablehlo.dot %m, %pair : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %2 = stablehlo.pad %1, %zero, low = [0], high = [1], interior = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<3xf32>
    %3 = stablehlo.add %n, %one : tensor<i32>
    stablehlo.return %2, %3 : tensor<3xf32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<3xf32>, tensor<i32>
}
