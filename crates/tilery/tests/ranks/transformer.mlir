// The test fills in how many heads each rank has.
!x = tensor<6x32xf32>
!narrow = tensor<HEADSx8x32xf32>
!wide = tensor<HEADSx16x32xf32>
!heads = tensor<6xHEADSx8xf32>
!scores = tensor<HEADSx6x6xf32>
!hidden = tensor<6xHEADSx16xf32>

func.func private @sum_over_ranks(%part: !x) -> !x {
  %all = flow.channel.default : !flow.channel
  %room = tensor.empty() : !x
  %sum = flow.collective.all_reduce sum, f32, %room, %part, %all : (!x, !x, !flow.channel) -> %room as !x
  return %sum : !x
}

func.func private @as_it_is(%x: !x) -> !x {
  return %x : !x
}

func.func private @norm(%x: !x) -> !x {
  %squares = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (!x, !x) -> tensor<6xf32>
  %width = stablehlo.constant dense<32.0> : tensor<6xf32>
  %mean = stablehlo.divide %squares, %width : tensor<6xf32>
  %scale = stablehlo.rsqrt %mean : tensor<6xf32>
  %scales = stablehlo.broadcast_in_dim %scale, dims = [0] : (tensor<6xf32>) -> !x
  %normed = stablehlo.multiply %x, %scales : !x
  return %normed : !x
}

func.func @main(%x: !x, %wq: !narrow, %wk: !narrow, %wv: !narrow, %wo: !narrow, %up: !wide, %down: !wide) -> !x {
  %n = call @norm(%x) : (!x) -> !x
  %q = stablehlo.dot_general %n, %wq, contracting_dims = [1] x [2] : (!x, !narrow) -> !heads
  %k = stablehlo.dot_general %n, %wk, contracting_dims = [1] x [2] : (!x, !narrow) -> !heads
  %v = stablehlo.dot_general %n, %wv, contracting_dims = [1] x [2] : (!x, !narrow) -> !heads
  %scores = stablehlo.dot_general %q, %k, batching_dims = [1] x [1], contracting_dims = [2] x [2] : (!heads, !heads) -> !scores
  %room = tensor.empty() : !scores
  %weights = linalg.softmax dimension(2) ins(%scores : !scores) outs(%room : !scores) -> !scores
  %mixed = stablehlo.dot_general %weights, %v, batching_dims = [0] x [1], contracting_dims = [2] x [0] : (!scores, !heads) -> tensor<HEADSx6x8xf32>
  %own_heads = stablehlo.dot_general %mixed, %wo, contracting_dims = [0, 2] x [0, 1] : (tensor<HEADSx6x8xf32>, !narrow) -> !x
  %attended = call @sum_over_ranks(%own_heads) : (!x) -> !x
  %middle = stablehlo.add %x, %attended : !x

  %m = call @norm(%middle) : (!x) -> !x
  %hidden = stablehlo.dot_general %m, %up, contracting_dims = [1] x [2] : (!x, !wide) -> !hidden
  %gate = stablehlo.logistic %hidden : !hidden
  %active = stablehlo.multiply %hidden, %gate : !hidden
  %own_units = stablehlo.dot_general %active, %down, contracting_dims = [1, 2] x [0, 1] : (!hidden, !wide) -> !x
  %fed = call @sum_over_ranks(%own_units) : (!x) -> !x
  %y = stablehlo.add %middle, %fed : !x
  return %y : !x
}
