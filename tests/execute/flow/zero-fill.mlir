// COMPILE: --iree-flow-zero-fill-empty-tensors

// The second trip would find the first one's sevens in memory that is used again.
// CALL: partly_set --input=4 --expected_output="4xi32=0 7 0 0"
func.func @partly_set(%n: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %start = flow.tensor.splat %seven : tensor<?xi32>{%n}
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%unused = %start) -> tensor<?xi32> {
    %empty = flow.tensor.empty : tensor<?xi32>{%n}
    %set = flow.tensor.store %seven, %empty[%i] : tensor<?xi32>{%n}
    scf.yield %set : tensor<?xi32>
  }
  return %last : tensor<?xi32>
}
