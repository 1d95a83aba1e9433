util.global private @floats = #flow.parameter.named<"floats"> : tensor<2x2xf32>
util.global private mutable @counter = #stream.parameter.named<"counts"> : tensor<3xi32>
util.global private @tail = #flow.parameter.named<"counts", {offset = 4 : i64, length = 8 : i64}> : tensor<2xi32>
util.global private @scoped = #flow.parameter.named<"other"::"floats"> : tensor<2xf32>
util.global private @untyped : tensor<2xui8> = #flow.parameter.named<"unsigned">
util.global private @scalar = #flow.parameter.named<"scalar"> : f32
util.global private @complex = #flow.parameter.named<"complex"> : tensor<2xcomplex<f32>>
util.global private @small = #flow.parameter.named<"small"> : tensor<2xf8E4M3FN>
util.global private @nibbles = #flow.parameter.named<"nibbles"> : tensor<3xi4>
util.global private mutable @changing_nibbles = #flow.parameter.named<"nibbles"> : tensor<3xi4>
util.global private @flags = #flow.parameter.named<"flags"> : tensor<3xi1>
util.global private @unused = #flow.parameter.named<"absent"> : tensor<3xf32>

func.func @plain() -> (tensor<2x2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2xui8>, f32) {
  %floats = util.global.load @floats : tensor<2x2xf32>
  %tail = util.global.load @tail : tensor<2xi32>
  %scoped = util.global.load @scoped : tensor<2xf32>
  %unsigned = util.global.load @untyped : tensor<2xui8>
  %scalar = util.global.load @scalar : f32
  return %floats, %tail, %scoped, %unsigned, %scalar : tensor<2x2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2xui8>, f32
}

func.func @constants() -> (tensor<2x2xf32>, tensor<?x2xf32>) {
  %first = flow.tensor.constant #flow.parameter.named<"floats"> : tensor<2x2xf32>
  %second = arith.constant #stream.parameter.named<"floats"> : tensor<2x2xf32>
  %third = util.unfoldable_constant #flow.parameter.named<"floats"> : tensor<2x2xf32>
  %fourth = flow.tensor.dynamic_constant #flow.parameter.named<"floats"> : tensor<2x2xf32> -> tensor<?x2xf32>
  %one = flow.tensor.constant dense<1.0> : tensor<2x2xf32>
  %product = arith.mulf %first, %second : tensor<2x2xf32>
  %sum = arith.addf %product, %third : tensor<2x2xf32>
  %result = arith.addf %sum, %one : tensor<2x2xf32>
  return %result, %fourth : tensor<2x2xf32>, tensor<?x2xf32>
}

// The second result shows that the parameter itself stays as it is.
func.func @double() -> (tensor<3xi32>, tensor<3xi32>) {
  %old = util.global.load @counter : tensor<3xi32>
  %new = arith.addi %old, %old : tensor<3xi32>
  util.global.store %new, @counter : tensor<3xi32>
  %original = flow.tensor.constant #flow.parameter.named<"counts"> : tensor<3xi32>
  return %new, %original : tensor<3xi32>, tensor<3xi32>
}

func.func @retyped() -> (tensor<2xf32>, tensor<2xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %complex = util.global.load @complex : tensor<2xcomplex<f32>>
  %empty = tensor.empty() : tensor<2xf32>
  %lengths = linalg.map { complex.abs } ins(%complex : tensor<2xcomplex<f32>>) outs(%empty : tensor<2xf32>)
  %small = util.global.load @small : tensor<2xf8E4M3FN>
  %wide = arith.extf %small : tensor<2xf8E4M3FN> to tensor<2xf32>
  %nibbles = util.global.load @nibbles : tensor<3xi4>
  %signed = arith.extsi %nibbles : tensor<3xi4> to tensor<3xi32>
  %old = util.global.load @changing_nibbles : tensor<3xi4>
  %new = arith.addi %old, %nibbles : tensor<3xi4>
  util.global.store %new, @changing_nibbles : tensor<3xi4>
  %twice = arith.extui %new : tensor<3xi4> to tensor<3xi32>
  %flags = util.global.load @flags : tensor<3xi1>
  %bits = arith.extui %flags : tensor<3xi1> to tensor<3xi32>
  return %lengths, %wide, %signed, %twice, %bits
      : tensor<2xf32>, tensor<2xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}
