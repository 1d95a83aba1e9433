#a = #hal.device.affinity<@a>
#b = #hal.device.affinity<@b>
util.global private @a = #hal.device.target<"local"> : !hal.device
util.global private @b = #hal.device.target<"local"> : !hal.device
util.global private @scales {stream.affinity = #a} : tensor<2xf32>
util.initializer {
  %0 = util.unfoldable_constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = math.exp %0 : tensor<2xf32>
  util.global.store %1, @scales : tensor<2xf32>
  util.return
}

func.func @transfers(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = arith.addf %x, %x : tensor<2xf32>
  %1 = flow.tensor.transfer %0 : tensor<2xf32> to #b
  %2 = arith.addf %1, %1 : tensor<2xf32>
  %3 = flow.tensor.transfer %2 : tensor<2xf32> to #a
  %4 = arith.addf %3, %3 : tensor<2xf32>
  return %4 : tensor<2xf32>
}

func.func @barrier(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = arith.addf %x, %x : tensor<2xf32>
  %1 = flow.tensor.barrier %0 : tensor<2xf32> on #a
  %2 = arith.mulf %1, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

func.func @affinities(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = arith.addf %x, %x {stream.affinity = #b} : tensor<2xf32>
  %1 = arith.mulf %0, %0 {stream.affinity = #b} : tensor<2xf32>
  %2 = arith.subf %1, %x {stream.affinity = #a} : tensor<2xf32>
  return %2 : tensor<2xf32>
}

func.func @whole(%x: tensor<2xf32>) -> tensor<2xf32> attributes {stream.affinity = #b} {
  %0 = arith.addf %x, %x : tensor<2xf32>
  %1 = arith.mulf %0, %x : tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @weights(%x: tensor<2xf32>) -> tensor<2xf32> {
  %scales = util.global.load @scales : tensor<2xf32>
  %0 = arith.mulf %x, %scales : tensor<2xf32>
  %1 = flow.tensor.transfer %0 : tensor<2xf32> to #b
  %2 = arith.mulf %scales, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}
