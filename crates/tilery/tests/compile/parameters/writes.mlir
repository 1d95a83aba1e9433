util.global private @at_first = #flow.parameter.named<"counts"> : tensor<3xi32>

// What was loaded before the write keeps its values, though it is used only afterwards.
func.func @main(%new: tensor<?xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<?xi32>) {
  %key = util.buffer.constant : !util.buffer = "counts"
  %start = arith.constant 0 : i64
  %second = arith.constant 4 : i64
  %axis = arith.constant 0 : index
  %count = tensor.dim %new, %axis : tensor<?xi32>
  %before = flow.parameter.load %key[%start] : tensor<3xi32>
  %twice = arith.addi %new, %new : tensor<?xi32>
  %written = flow.parameter.write %twice -> %key[%second] : tensor<?xi32>{%count}
  %after = flow.parameter.load %key[%start] : tensor<3xi32>
  %at_first = util.global.load @at_first : tensor<3xi32>
  return %at_first, %before, %after, %written : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<?xi32>
}

func.func @retyped() -> (tensor<3xi32>, tensor<2xf32>) {
  %start = arith.constant 0 : i64
  %nibbles_key = util.buffer.constant : !util.buffer = "nibbles"
  %pair = arith.constant dense<[5, -6]> : tensor<2xi4>
  %0 = flow.parameter.write %pair -> %nibbles_key[%start] : tensor<2xi4>
  %nibbles = flow.parameter.load %nibbles_key[%start] : tensor<3xi4>
  %signed = arith.extsi %nibbles : tensor<3xi4> to tensor<3xi32>
  %complex_key = util.buffer.constant : !util.buffer = "complex"
  %number = arith.constant dense<[(8.0, 15.0)]> : tensor<1xcomplex<f32>>
  %1 = flow.parameter.write %number -> %complex_key[%start] : tensor<1xcomplex<f32>>
  %complex = flow.parameter.load %complex_key[%start] : tensor<2xcomplex<f32>>
  %empty = tensor.empty() : tensor<2xf32>
  %lengths = linalg.map { complex.abs } ins(%complex : tensor<2xcomplex<f32>>) outs(%empty : tensor<2xf32>)
  return %signed, %lengths : tensor<3xi32>, tensor<2xf32>
}
