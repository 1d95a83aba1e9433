// Flow's tensor ops in a program that resumes after the phase 'dispatch-creation'.
// PARAMETERS: "table=2xi32=10 20"
module attributes {tilery.phase = "dispatch-creation"} {
  // CALL: cube --input="2x2x3xi8=0 1 2 3 4 5 6 7 8 9 10 11" --input=1 --expected_output="2x2x3xi8=0 1 2 4 5 5 6 7 8 10 11 -1"
  // FAILS: "leaves its tensor along axis 2" cube --input=2x2x3xi8=0 --input=2
  // FAILS: "outside axis 0" cube --input=1x2x3xi8=0 --input=1
  func.func @cube(%view: !hal.buffer_view, %at: index) -> !hal.buffer_view {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
    %x = hal.tensor.import %view : !hal.buffer_view -> tensor<?x2x3xi8>{%n}
    %part = flow.tensor.slice %x[%c0, %c1, %at for %n, %c1, %c2] : tensor<?x2x3xi8>{%n} -> tensor<?x1x2xi8>{%n}
    %moved = flow.tensor.update %part, %x[%c0, %c1, %c0] : tensor<?x1x2xi8>{%n} -> %x as tensor<?x2x3xi8>{%n}
    %mark = arith.constant -1 : i8
    %y = flow.tensor.store %mark, %moved[%at, %c1, %c2] : tensor<?x2x3xi8>{%n}
    %rows = tensor.dim %y, %c0 : tensor<?x2x3xi8>
    %result = hal.tensor.export %y : tensor<?x2x3xi8>{%rows} -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // An index that is outside its axis, though inside the tensor's bytes.
  // CALL: element --input=1 --expected_output=i32=2
  // FAILS: "outside axis 1" element --input=2
  func.func @element(%at: index) -> i32 {
    %c0 = arith.constant 0 : index
    %x = flow.tensor.dynamic_constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> -> tensor<?x2xi32>
    %n = tensor.dim %x, %c0 : tensor<?x2xi32>
    %y = flow.tensor.load %x[%c0, %at] : tensor<?x2xi32>{%n}
    return %y : i32
  }

  // CALL: scratch --input=1 --expected_output="3xi32=10 10 20"
  func.func @scratch(%at: index) -> !hal.buffer_view {
    %c0 = arith.constant 0 : index
    %table = flow.tensor.constant #flow.parameter.named<"table"> : tensor<2xi32>
    %memory = flow.tensor.alloca : tensor<3xi32>
    %once = flow.tensor.update %table, %memory[%c0] : tensor<2xi32> -> tensor<3xi32>
    %twice = flow.tensor.update %table, %once[%at] : tensor<2xi32> -> tensor<3xi32>
    %result = hal.tensor.export %twice : tensor<3xi32> -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // Drops the lowest four bits, and the highest.
  // CALL: nibbles --input="1xi32=1985229328" --input=8 --expected_output="3xi8=33 67 101"
  // FAILS: "number of bits" nibbles --input=1xi32=0 --input=9
  func.func @nibbles(%view: !hal.buffer_view, %count: index) -> !hal.buffer_view {
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %words = hal.tensor.import %view : !hal.buffer_view -> tensor<1xi32>
    %floats = flow.tensor.bitcast %words : tensor<1xi32> -> tensor<2xf16>
    %all = flow.tensor.bitcast %floats : tensor<2xf16> -> tensor<?xi4>{%count}
    %inner = flow.tensor.slice %all[%c1 for %c6] : tensor<?xi4>{%count} -> tensor<6xi4>
    %bytes = flow.tensor.bitcast %inner : tensor<6xi4> -> tensor<3xi8>
    %result = hal.tensor.export %bytes : tensor<3xi8> -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // CALL: splat --input=0.1 --input=2 --input=1 --expected_output=2x1xf64=0.1 --rtol=0 --atol=0
  // FAILS: "too large" splat --input=1.0 --input=4294967296 --input=4294967296
  func.func @splat(%value: f64, %rows: index, %columns: index) -> !hal.buffer_view {
    %x = flow.tensor.splat %value : tensor<?x?xf64>{%rows, %columns}
    %result = hal.tensor.export %x : tensor<?x?xf64>{%rows, %columns} -> !hal.buffer_view
    return %result : !hal.buffer_view
  }
}
