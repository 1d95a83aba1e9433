// Flow's tensor ops in a source program: fused with their neighbours, and then each as a dispatch of its own.
// COMPILE:
// COMPILE: --enable-pass=iree-flow-convert-to-flow

// CALL: window --input="3x4xi32=0 1 2 3 4 5 6 7 8 9 10 11" --input=1 --input=1 --input=2 --expected_output="2x2xi32=5 6 9 10"
// CALL: window --input="3x4xi32=0 1 2 3 4 5 6 7 8 9 10 11" --input=3 --input=2 --input=0 --expected_output=0x2xi32=
// CALL: window --input=0x4xi32= --input=0 --input=0 --input=0 --expected_output=0x2xi32=
// FAILS: "leaves its tensor along axis 0" window --input=3x4xi32=1 --input=2 --input=0 --input=2
// FAILS: "leaves its tensor along axis 1" window --input=3x4xi32=1 --input=0 --input=3 --input=1
// FAILS: "leaves its tensor along axis 1" window --input=3x4xi32=1 --input=0 --input=-1 --input=1
// FAILS: "leaves its tensor along axis 0" window --input=3x4xi32=1 --input=0 --input=0 --input=-1
// FAILS: "leaves its tensor along axis 0" window --input=3x4xi32=1 --input=9223372036854775807 --input=0 --input=2
func.func @window(%x: tensor<?x4xi32>, %row: index, %column: index, %rows: index) -> tensor<?x2xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xi32>
  %y = flow.tensor.slice %x[%row, %column for %rows, %c2] : tensor<?x4xi32>{%n} -> tensor<?x2xi32>{%rows}
  return %y : tensor<?x2xi32>
}

// The input and the first update are both read after they are updated.
// CALL: values_stay --input="2x3xf32=1 2 3 4 5 6" --input=1 --expected_output="2x3xf32=1 2 3 4 5 6" --expected_output="2x3xf32=1 1 2 4 4 5" --expected_output="2x3xf32=2 3 5 8 2 11"
// FAILS: "leaves its tensor along axis 1" values_stay --input=2x3xf32=1 --input=2
func.func @values_stay(%x: tensor<2x3xf32>, %at: index) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %left = flow.tensor.slice %x[%c0, %c0 for %c2, %c2] : tensor<2x3xf32> -> tensor<2x2xf32>
  %shifted = flow.tensor.update %left, %x[%c0, %at] : tensor<2x2xf32> -> %x as tensor<2x3xf32>
  %minus = arith.constant -3.0 : f32
  %stored = flow.tensor.store %minus, %shifted[%c1, %c1] : tensor<2x3xf32>
  %sum = stablehlo.add %stored, %x : tensor<2x3xf32>
  %copy = flow.tensor.clone %x : tensor<2x3xf32>
  return %copy, %shifted, %sum : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// CALL: fibonacci --input=7 --expected_output="7xi64=4294967297 4294967297 8589934594 12884901891 21474836485 34359738376 55834574861"
// CALL: fibonacci --input=0 --expected_output=0xi64=
// FAILS: "negative" fibonacci --input=-1
func.func @fibonacci(%n: index) -> tensor<?xi64> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first = arith.constant 0x100000001 : i64
  %ones = flow.tensor.splat %first : tensor<?xi64>{%n}
  %all = scf.for %i = %c2 to %n step %c1 iter_args(%known = %ones) -> tensor<?xi64> {
    %j = arith.subi %i, %c1 : index
    %k = arith.subi %i, %c2 : index
    %a = flow.tensor.load %known[%j] : tensor<?xi64>{%n}
    %b = flow.tensor.load %known[%k] : tensor<?xi64>{%n}
    %sum = arith.addi %a, %b : i64
    %more = flow.tensor.store %sum, %known[%i] : tensor<?xi64>{%n}
    scf.yield %more : tensor<?xi64>
  }
  return %all : tensor<?xi64>
}

util.global private mutable @rows = dense<1> : tensor<3x2xi16>

// CALL: on_a_global --input=2 --input=1 --expected_output="3x2xi16=1 1 1 1 7 7" --expected_output=3x2xi16=1
// CALL: on_a_global --input=5 --input=0 --expected_output=3x2xi16=1 --expected_output=3x2xi16=1
// FAILS: "leaves its tensor along axis 0" on_a_global --input=3 --input=1
func.func @on_a_global(%row: index, %writes: i1) -> (tensor<3x2xi16>, tensor<3x2xi16>) {
  %c0 = arith.constant 0 : index
  %old = util.global.load @rows : tensor<3x2xi16>
  scf.if %writes {
    %sevens = flow.tensor.constant dense<7> : tensor<1x2xi16>
    %new = flow.tensor.update %sevens, %old[%row, %c0] : tensor<1x2xi16> -> tensor<3x2xi16>
    util.global.store %new, @rows : tensor<3x2xi16>
  }
  %now = util.global.load @rows : tensor<3x2xi16>
  return %now, %old : tensor<3x2xi16>, tensor<3x2xi16>
}

// CALL: narrow --input="5xi4=1 -2 3 -4 5" --input="3xf8E4M3FN=0.5 2 -3" --input=1 --expected_output="3xi4=-2 -8 -4" --expected_output="3xi1=1 0 1" --expected_output="3xf8E4M3FN=0.5 -3 -3"
func.func @narrow(%x: tensor<5xi4>, %floats: tensor<3xf8E4M3FN>, %at: index) -> (tensor<3xi4>, tensor<3xi1>, tensor<3xf8E4M3FN>) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %least = arith.constant -8 : i4
  %part = flow.tensor.slice %x[%at for %c3] : tensor<5xi4> -> tensor<3xi4>
  %nibbles = flow.tensor.store %least, %part[%at] : tensor<3xi4>
  %true = arith.constant true
  %false = arith.constant false
  %set = flow.tensor.splat %true : tensor<3xi1>
  %flags = flow.tensor.store %false, %set[%at] : tensor<3xi1>
  %last = flow.tensor.load %floats[%c2] : tensor<3xf8E4M3FN>
  %bytes = flow.tensor.store %last, %floats[%at] : tensor<3xf8E4M3FN>
  return %nibbles, %flags, %bytes : tensor<3xi4>, tensor<3xi1>, tensor<3xf8E4M3FN>
}

// CALL: complex --input="3xcomplex<f32>=1 2 3 4 5 6" --input=1 --expected_output="4xcomplex<f32>=3 4 3 4 5 6 3 4" --expected_output="2x4xf32=3 4 3 4 5 6 3 4"
func.func @complex(%x: tensor<3xcomplex<f32>>, %at: index) -> (tensor<4xcomplex<f32>>, tensor<2x4xf32>) {
  %c2 = arith.constant 2 : index
  %number = flow.tensor.load %x[%at] : tensor<3xcomplex<f32>>
  %all = flow.tensor.splat %number : tensor<4xcomplex<f32>>
  %part = flow.tensor.slice %x[%at for %c2] : tensor<3xcomplex<f32>> -> tensor<2xcomplex<f32>>
  %mixed = flow.tensor.update %part, %all[%at] : tensor<2xcomplex<f32>> -> tensor<4xcomplex<f32>>
  %floats = flow.tensor.bitcast %mixed : tensor<4xcomplex<f32>> -> tensor<2x4xf32>
  return %mixed, %floats : tensor<4xcomplex<f32>>, tensor<2x4xf32>
}

// CALL: no_axes --input=f64=2.5 --expected_output=f64=5
func.func @no_axes(%x: tensor<f64>) -> tensor<f64> {
  %same = flow.tensor.slice %x[for] : tensor<f64> -> tensor<f64>
  %value = flow.tensor.load %same : tensor<f64>
  %twice = arith.addf %value, %value : f64
  %scratch = flow.tensor.alloca : tensor<f64>
  %stored = flow.tensor.store %twice, %scratch : tensor<f64>
  %y = flow.tensor.update %stored, %x[] : tensor<f64> -> tensor<f64>
  return %y : tensor<f64>
}

// CALL: stated --input="2xi32=4 5" --input=2 --input=2 --input=1 --expected_output=1xi32=5
// FAILS: "does not have the size that is stated" stated --input=2xi32=4 --input=9 --input=2 --input=1
// FAILS: "does not have the size that is stated" stated --input=2xi32=4 --input=2 --input=9 --input=1
// FAILS: "not its result's size" stated --input=2xi32=4 --input=2 --input=2 --input=0
func.func @stated(%x: tensor<?xi32>, %tied: index, %size: index, %length: index) -> tensor<1xi32> {
  %c1 = arith.constant 1 : index
  %y = flow.tensor.tie_shape %x : tensor<?xi32>{%tied}
  %z = flow.tensor.slice %y[%c1 for %length] : tensor<?xi32>{%size} -> tensor<1xi32>
  return %z : tensor<1xi32>
}

// CALL: other_tensor_ops --input="2x2xi32=1 2 3 4" --input=9 --expected_output="3x2xi32=1 2 3 4 9 0" --expected_output="2xi32=1 9"
func.func @other_tensor_ops(%x: tensor<?x2xi32>, %value: i32) -> (tensor<?x2xi32>, tensor<2xi32>) {
  %zero = arith.constant 0 : i32
  %row = tensor.from_elements %value, %zero : tensor<1x2xi32>
  %joined = tensor.concat dim(0) %x, %row : (tensor<?x2xi32>, tensor<1x2xi32>) -> tensor<?x2xi32>
  %ends = tensor.extract_slice %joined[0, 0] [2, 1] [2, 1] : tensor<?x2xi32> to tensor<2xi32>
  return %joined, %ends : tensor<?x2xi32>, tensor<2xi32>
}
