func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %flipped = arith.subi %zero, %x : i32
  return %flipped : i32
^keep:
  return %x : i32
}

// CALL: running_sums --input="4xi32=1 -2 3 -4" --expected_output="4xi32=1 3 6 10"
func.func @running_sums(%a: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sums = %a, %sum = %zero) -> (tensor<?xi32>, i32) {
    %element = tensor.extract %a[%i] : tensor<?xi32>
    %size = func.call @magnitude(%element) : (i32) -> i32
    %next = arith.addi %sum, %size : i32
    %written = tensor.insert %next into %sums[%i] : tensor<?xi32>
    scf.yield %written, %next : tensor<?xi32>, i32
  }
  return %0#0 : tensor<?xi32>
}

func.func private @doubled(%a: tensor<?xi32>, %times: i32) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %times, %zero : i32
  %0 = scf.if %done -> tensor<?xi32> {
    scf.yield %a : tensor<?xi32>
  } else {
    %longer = tensor.concat dim(0) %a, %a : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    %left = arith.subi %times, %one : i32
    %rest = func.call @doubled(%longer, %left) : (tensor<?xi32>, i32) -> tensor<?xi32>
    scf.yield %rest : tensor<?xi32>
  }
  return %0 : tensor<?xi32>
}

// CALL: recursion --input="2xi32=1 2" --input=2 --expected_output="8xi32=1 2 1 2 1 2 1 2"
func.func @recursion(%a: tensor<?xi32>, %times: i32) -> tensor<?xi32> {
  %0 = call @doubled(%a, %times) : (tensor<?xi32>, i32) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CALL: call_in_a_body --input="3xi32=-1 2 -3" --expected_output="3xi32=1 4 9"
func.func @call_in_a_body(%a: tensor<3xi32>) -> tensor<3xi32> {
  %0 = linalg.map ins(%a : tensor<3xi32>) outs(%a : tensor<3xi32>) (%in: i32, %out: i32) {
    %1 = func.call @square(%in) : (i32) -> i32
    linalg.yield %1 : i32
  }
  return %0 : tensor<3xi32>
}

func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}

// A size that is sure to be wrong is no fault until its branch runs.
// CALL: guarded --input="2xi32=1 2" --input=0 --expected_output="2xi32=1 2"
// FAILS: "the slice leaves its tensor" guarded --input="2xi32=1 2" --input=1
func.func @guarded(%a: tensor<2xi32>, %flag: i32) -> tensor<2xi32> {
  %beyond = arith.constant 2 : index
  %taken = arith.trunci %flag : i32 to i1
  %0 = scf.if %taken -> tensor<2xi32> {
    %1 = tensor.insert %flag into %a[%beyond] : tensor<2xi32>
    scf.yield %1 : tensor<2xi32>
  } else {
    scf.yield %a : tensor<2xi32>
  }
  return %0 : tensor<2xi32>
}
