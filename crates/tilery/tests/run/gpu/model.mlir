// State that a parameter changes, and that the host reads.
util.global private @step = #flow.parameter.named<"step"> : tensor<4xf32>
util.global private mutable @total = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>

func.func @add(%x: tensor<4xf32>) -> tensor<4xf32> {
  %step = util.global.load @step : tensor<4xf32>
  %total = util.global.load @total : tensor<4xf32>
  %scaled = arith.mulf %x, %step : tensor<4xf32>
  %next = arith.addf %total, %scaled : tensor<4xf32>
  util.global.store %next, @total : tensor<4xf32>
  return %next : tensor<4xf32>
}

func.func @peek() -> f32 {
  %c3 = arith.constant 3 : index
  %total = util.global.load @total : tensor<4xf32>
  flow.tensor.trace "total" = [%total : tensor<4xf32>]
  %last = tensor.extract %total[%c3] : tensor<4xf32>
  return %last : f32
}
