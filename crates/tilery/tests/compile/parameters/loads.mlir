func.func @part(%offset: i64, %count: index) -> tensor<?xf32> {
  %scope = util.buffer.constant : !util.buffer = "other"
  %key = util.buffer.constant : !util.buffer = "floats"
  %part = flow.parameter.load %scope::%key[%offset] : tensor<?xf32>{%count}
  return %part : tensor<?xf32>
}

func.func @first_row() -> tensor<2xf32> {
  %key = util.buffer.constant : !util.buffer = "floats"
  %start = arith.constant 0 : i64
  %row = flow.parameter.load %key[%start] : tensor<2xf32>
  return %row : tensor<2xf32>
}

func.func @sum_layers(%from: index, %to: index) -> tensor<2xi32> {
  %step = arith.constant 1 : index
  %start = arith.constant 0 : i64
  %name = util.buffer.constant : !util.buffer = "bias"
  %zeros = arith.constant dense<0> : tensor<2xi32>
  %total = scf.for %layer = %from to %to step %step iter_args(%sum = %zeros) -> tensor<2xi32> {
    %key = util.string.format "{{{1}}}.{0}"(%name, %layer) : (!util.buffer, index) -> !util.buffer
    %bias = flow.parameter.load %key[%start] : tensor<2xi32>
    %next = arith.addi %sum, %bias : tensor<2xi32>
    scf.yield %next : tensor<2xi32>
  }
  return %total : tensor<2xi32>
}

func.func @numbered(%number: i32) -> tensor<i32> {
  %start = arith.constant 0 : i64
  %key = util.string.itoa %number : i32 -> !util.buffer
  %value = flow.parameter.load %key[%start] : tensor<i32>
  return %value : tensor<i32>
}

func.func @retyped(%count: index) -> (tensor<?xi32>, tensor<?xf32>) {
  %start = arith.constant 0 : i64
  %nibbles_key = util.buffer.constant : !util.buffer = "nibbles"
  %nibbles = flow.parameter.load %nibbles_key[%start] : tensor<?xi4>{%count}
  %signed = arith.extsi %nibbles : tensor<?xi4> to tensor<?xi32>
  %complex_key = util.buffer.constant : !util.buffer = "complex"
  %complex = flow.parameter.load %complex_key[%start] : tensor<?xcomplex<f32>>{%count}
  %empty = tensor.empty(%count) : tensor<?xf32>
  %lengths = linalg.map { complex.abs } ins(%complex : tensor<?xcomplex<f32>>) outs(%empty : tensor<?xf32>)
  return %signed, %lengths : tensor<?xi32>, tensor<?xf32>
}
