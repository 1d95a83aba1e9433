// The phase 'stream' gets these ops as they stand: no earlier one raises, folds or retypes them.
module attributes {tilery.phase = "flow"} {
  // CALL: empty --input=2 --expected_output=i32=7
  // FAILS: "outside axis 0" empty --input=1
  func.func @empty(%n: index) -> i32 {
    %c1 = arith.constant 1 : index
    %seven = arith.constant 7 : i32
    %memory = tensor.empty(%n) : tensor<?xi32>
    %set = flow.tensor.store %seven, %memory[%c1] : tensor<?xi32>{%n}
    %got = flow.tensor.load %set[%c1] : tensor<?xi32>{%n}
    return %got : i32
  }

  // CALL: constant --expected_output="2xi32=1 2"
  func.func @constant() -> !hal.buffer_view {
    %x = flow.tensor.constant dense<[1, 2]> : tensor<2xi32>
    %result = hal.tensor.export %x : tensor<2xi32> -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // A splat, a slice, an update and a bitcast of no elements. An empty window may lie anywhere.
  // CALL: nothing --input="3xi32=1 2 3" --input=2 --expected_output=2x0xi32= --expected_output=0xi32= --expected_output="3xi32=1 2 3" --expected_output=0xi8=
  // CALL: nothing --input="3xi32=1 2 3" --input=9 --expected_output=9x0xi32= --expected_output=0xi32= --expected_output="3xi32=1 2 3" --expected_output=0xi8=
  func.func @nothing(%view: !hal.buffer_view, %at: index) -> (!hal.buffer_view, !hal.buffer_view, !hal.buffer_view, !hal.buffer_view) {
    %c0 = arith.constant 0 : index
    %seven = arith.constant 7 : i32
    %x = hal.tensor.import %view : !hal.buffer_view -> tensor<3xi32>
    %filled = flow.tensor.splat %seven : tensor<?x0xi32>{%at}
    %part = flow.tensor.slice %x[%at for %c0] : tensor<3xi32> -> tensor<0xi32>
    %same = flow.tensor.update %part, %x[%at] : tensor<0xi32> -> %x as tensor<3xi32>
    %bytes = flow.tensor.bitcast %part : tensor<0xi32> -> tensor<0xi8>
    %0 = hal.tensor.export %filled : tensor<?x0xi32>{%at} -> !hal.buffer_view
    %1 = hal.tensor.export %part : tensor<0xi32> -> !hal.buffer_view
    %2 = hal.tensor.export %same : tensor<3xi32> -> !hal.buffer_view
    %3 = hal.tensor.export %bytes : tensor<0xi8> -> !hal.buffer_view
    return %0, %1, %2, %3 : !hal.buffer_view, !hal.buffer_view, !hal.buffer_view, !hal.buffer_view
  }

  // Constant sizes that cannot agree.
  // FAILS: "number of bits" other_bits --input=2xi32=1
  func.func @other_bits(%view: !hal.buffer_view) -> !hal.buffer_view {
    %c3 = arith.constant 3 : index
    %x = hal.tensor.import %view : !hal.buffer_view -> tensor<2xi32>
    %y = flow.tensor.bitcast %x : tensor<2xi32> -> tensor<?xi8>{%c3}
    %result = hal.tensor.export %y : tensor<?xi8>{%c3} -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // The host holds a small float as its bits.
  // CALL: small_floats --input=1 --expected_output="3xi8=56 64 56"
  func.func @small_floats(%at: index) -> !hal.buffer_view {
    %one = arith.constant 1.0 : f8E4M3FN
    %two = arith.constant 2.0 : f8E4M3FN
    %ones = flow.tensor.splat %one : tensor<3xf8E4M3FN>
    %set = flow.tensor.store %two, %ones[%at] : tensor<3xf8E4M3FN>
    %bytes = flow.tensor.bitcast %set : tensor<3xf8E4M3FN> -> tensor<3xi8>
    %result = hal.tensor.export %bytes : tensor<3xi8> -> !hal.buffer_view
    return %result : !hal.buffer_view
  }

  // Elements wider than any integer of a kernel.
  // CALL: wide --input="6xf64=1 2 3 4 5 6" --input=2 --expected_output="6xf64=5 6 3 4 5 6"
  func.func @wide(%view: !hal.buffer_view, %at: index) -> !hal.buffer_view {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %parts = hal.tensor.import %view : !hal.buffer_view -> tensor<6xf64>
    %x = flow.tensor.bitcast %parts : tensor<6xf64> -> tensor<3xcomplex<f64>>
    %one = flow.tensor.slice %x[%at for %c1] : tensor<3xcomplex<f64>> -> tensor<1xcomplex<f64>>
    %y = flow.tensor.update %one, %x[%c0] : tensor<1xcomplex<f64>> -> %x as tensor<3xcomplex<f64>>
    %again = flow.tensor.bitcast %y : tensor<3xcomplex<f64>> -> tensor<6xf64>
    %result = hal.tensor.export %again : tensor<6xf64> -> !hal.buffer_view
    return %result : !hal.buffer_view
  }
}
