// With --state=past=present, a cache that grows.

// CALL: main --input="1x2xf32=1 2"
// CALL: main --input="40x2xf32=3"
// CALL: length
// CALL: truncate --input=2
// CALL: main --input="1x2xf32=5 6"
// CALL: reset
// CALL: main --input="0x2xf32="
// CALL: main --input="2x2xf32=7 8 9 10"
func.func @main(%new: tensor<?x2xf32>, %past: tensor<?x2xf32> {iree.abi.name = "past"})
    -> (tensor<?x2xf32>, tensor<?x2xf32> {iree.abi.name = "present"}) {
  %all = tensor.concat dim(0) %past, %new : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %squares = arith.mulf %all, %all : tensor<?x2xf32>
  return %squares, %all : tensor<?x2xf32>, tensor<?x2xf32>
}
