// A recurrent layer whose weights are parameters. The state starts as a parameter too.
util.global private @weights = #flow.parameter.named<"weights"> : tensor<512x512xf32>
util.global private @bias = #flow.parameter.named<"bias"> : tensor<1x512xf32>
util.global private mutable @state = #flow.parameter.named<"start"> : tensor<1x512xf32>

func.func @step(%input: tensor<1x512xf32>) -> tensor<1x512xf32> {
  %weights = util.global.load @weights : tensor<512x512xf32>
  %bias = util.global.load @bias : tensor<1x512xf32>
  %state = util.global.load @state : tensor<1x512xf32>
  %product = linalg.matmul ins(%state, %weights : tensor<1x512xf32>, tensor<512x512xf32>) outs(%input : tensor<1x512xf32>) -> tensor<1x512xf32>
  %next = arith.addf %product, %bias : tensor<1x512xf32>
  util.global.store %next, @state : tensor<1x512xf32>
  return %next : tensor<1x512xf32>
}
