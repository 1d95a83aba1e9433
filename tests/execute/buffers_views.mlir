// Views of one buffer see each other's writes.

// CALL: views --input="2x4xi32=0 1 2 3 4 5 6 7" --input=1 --expected_output="8xi32=0 9 2 9 -4 -9 -6 -9" --expected_output="4x2xi32=0 -4 9 -9 2 -6 9 -9"
func.func @views(%m: memref<2x4xi32>, %i: index) -> (memref<8xi32>, memref<4x2xi32, strided<[1, 4]>>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x4xi32> into memref<8xi32>
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<2x4xi32> to memref<4x2xi32, strided<[1, 4]>>
  %odd = memref.subview %flat[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  %nine = arith.constant 9 : i32
  linalg.fill ins(%nine : i32) outs(%odd : memref<4xi32, strided<[2], offset: 1>>)
  %column = memref.subview %turned[0, %i] [4, 1] [1, 1] : memref<4x2xi32, strided<[1, 4]>> to memref<4xi32, strided<[1], offset: ?>>
  linalg.map ins(%column : memref<4xi32, strided<[1], offset: ?>>) outs(%column : memref<4xi32, strided<[1], offset: ?>>) (%in: i32, %out: i32) {
    %zero = arith.constant 0 : i32
    %negated = arith.subi %zero, %in : i32
    linalg.yield %negated : i32
  }
  return %flat, %turned : memref<8xi32>, memref<4x2xi32, strided<[1, 4]>>
}

// CALL: reshaped --input="6xf32=1 2 3 4 5 6" --input=3 --expected_output="6xf32=1 2 3 6 5 6" --expected_output="6xf32=1 2 3 4 5 6"
func.func @reshaped(%m: memref<?xf32>, %rows: index) -> (memref<?xf32>, memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %before = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  %pairs = memref.expand_shape %m [[0, 1]] output_shape [%rows, 2] : memref<?xf32> into memref<?x2xf32>
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %rows, %shape[%c1] : memref<2xindex>
  %halves = memref.reshape %m(%shape) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  %last = memref.load %halves[%c1, %c2] : memref<?x?xf32>
  memref.store %last, %pairs[%c1, %c1] : memref<?x2xf32>
  return %m, %before : memref<?xf32>, memref<?xf32>
}

// A tensor keeps what its buffer held.
// CALL: snapshot --input="2xi32=1 2" --expected_output="2xi32=1 2" --expected_output="2xi32=2 4"
func.func @snapshot(%t: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %m = memref.alloc() : memref<2xi32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %old = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  linalg.add ins(%m, %m : memref<2xi32>, memref<2xi32>) outs(%m : memref<2xi32>)
  %new = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  memref.dealloc %m : memref<2xi32>
  return %old, %new : tensor<2xi32>, tensor<2xi32>
}

// A function without results gives back the arguments that it writes.
// CALL: product --input="2x2xf32=1 2 3 4" --input="2x2xf32=1 1 1 1" --expected_output="2x2xf32=8 11 16 23"
func.func @product(%a: memref<?x?xf32>, %sum: memref<?x?xf32>) {
  linalg.matmul ins(%a, %a : memref<?x?xf32>, memref<?x?xf32>) outs(%sum : memref<?x?xf32>)
  return
}

// CALL: marked --input="2xf32=0 0" --input="2xf32=7 7" --expected_output=2 --expected_output="2xf32=0.5 0.5"
func.func @marked(%a: memref<?xf32>, %out: memref<?xf32> {bufferize.result}) -> index {
  linalg.softmax dimension(0) ins(%a : memref<?xf32>) outs(%out : memref<?xf32>)
  %c0 = arith.constant 0 : index
  %size = memref.dim %out, %c0 : memref<?xf32>
  return %size : index
}

// CALL: copy --input="2xui8=200 2" --input="2xui8=0 0" --expected_output="2xui8=200 2"
// FAILS: "differ in size" copy --input="2xui8=1 2" --input="1xui8=0"
func.func @copy(%from: memref<?xui8>, %to: memref<?xui8>) {
  memref.copy %from, %to : memref<?xui8> to memref<?xui8>
  return
}

// Windows that are apart, or the same, may be an op's input and output.
// CALL: shift --input="4xi32=1 2 3 4" --input=2 --expected_output="4xi32=1 2 2 4"
// CALL: shift --input="4xi32=1 2 3 4" --input=0 --expected_output="4xi32=2 4 3 4"
// FAILS: "may overlap" shift --input="4xi32=1 2 3 4" --input=1
// FAILS: "the slice leaves its tensor" shift --input="4xi32=1 2 3 4" --input=3
func.func @shift(%m: memref<4xi32>, %by: index) {
  %from = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  %to = memref.subview %m[%by] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: ?>>
  linalg.add ins(%from, %from : memref<2xi32, strided<[1]>>, memref<2xi32, strided<[1]>>) outs(%to : memref<2xi32, strided<[1], offset: ?>>)
  return
}

// CALL: interleaved --input="4xi32=1 2 3 4" --expected_output="4xi32=1 1 3 3"
func.func @interleaved(%m: memref<4xi32>) {
  %even = memref.subview %m[0] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2]>>
  %odd = memref.subview %m[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  linalg.copy ins(%even : memref<2xi32, strided<[2]>>) outs(%odd : memref<2xi32, strided<[2], offset: 1>>)
  return
}
