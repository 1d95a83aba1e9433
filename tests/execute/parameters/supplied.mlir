// Weights come from several files and scopes, in a narrower type, and as a splat. One is packed, one starts the state,
// and one is written.
// PARAMETERS(net): "w=3x2xbf16=1 2 3 4 5 6" unused=4xi8
// PARAMETERS(net): --splat=b=1x2xf16=0.5
// PARAMETERS: "start=2xf32=100 200" "log=3xf32=1 2 3"
// CALL: main --input="1x3xf32=1 0 2" --expected_output="1x2xf32=111.5 214.5"
// CALL: main --input="1x3xf32=1 0 2" --repeat=2 --expected_output="1x2xf32=123 229"
// CALL: shift --repeat=2 --expected_output="3xf32=1 1 1"
// FAILS: "writes parameters" shift --no-native-code # on a CPU

util.global private @w = #flow.parameter.named<"net"::"w"> : tensor<3x2xf32>
util.global private @b = #flow.parameter.named<"net"::"b"> : tensor<1x2xf32>
util.global private mutable @sum = #flow.parameter.named<"start"> : tensor<1x2xf32>

func.func @main(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %w = util.global.load @w : tensor<3x2xf32>
  %b = util.global.load @b : tensor<1x2xf32>
  %sum = util.global.load @sum : tensor<1x2xf32>
  %layer = linalg.matmul ins(%x, %w : tensor<1x3xf32>, tensor<3x2xf32>) outs(%b : tensor<1x2xf32>) -> tensor<1x2xf32>
  %next = arith.addf %sum, %layer : tensor<1x2xf32>
  util.global.store %next, @sum : tensor<1x2xf32>
  return %next : tensor<1x2xf32>
}

func.func @shift() -> tensor<3xf32> {
  %key = util.buffer.constant : !util.buffer = "log"
  %first = arith.constant 0 : i64
  %second = arith.constant 4 : i64
  %head = flow.parameter.load %key[%first] : tensor<2xf32>
  %written = flow.parameter.write %head -> %key[%second] : tensor<2xf32>
  %all = flow.parameter.load %key[%first] : tensor<3xf32>
  return %all : tensor<3xf32>
}
