#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#nm = affine_map<(m, n, k) -> (n, m)>
#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
!matrix = tensor<?x?xf32>
!row = tensor<?xf32>

// CALL: remapped --input="1x2xf32=1 2" --input="3x2xf32=1 0 0 1 2 3" --input="1x3xf32=10 20 30" --expected_output="1x3xf32=11 22 38"
// CALL: remapped --input="1x0xf32=" --input="3x0xf32=" --input="1x3xf32=10 20 30" --expected_output="1x3xf32=10 20 30"
// FAILS: "does not fit the other operands" remapped --input="1x3xf32=1" --input="3x2xf32=1" --input="1x3xf32=0"
func.func @remapped(%a: !matrix, %b: !matrix, %c: !matrix) -> !matrix {
  %0 = linalg.matmul indexing_maps = [#mk, #nk, #mn] ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix
  return %0 : !matrix
}

// CALL: contract --input="1x2xi8=-1 2" --input="2x2xi8=1 0 -2 1" --input="2x1xi32=0" --expected_output="2x1xi32=255 64772"
func.func @contract(%a: tensor<1x2xi8>, %b: tensor<2x2xi8>, %c: tensor<2x1xi32>) -> tensor<2x1xi32> {
  %0 = linalg.contract indexing_maps = [#mk, #nk, #nm] {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<1x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x1xi32>) -> tensor<2x1xi32>
  return %0 : tensor<2x1xi32>
}

// CALL: window --input="4xf32=1 2 3 4" --input="2xf32=10 1" --input="3xf32=0" --expected_output="3xf32=12 23 34"
// CALL: window --input="1xf32=1" --input="2xf32=10 1" --input="0xf32=" --expected_output="0xf32="
// FAILS: "axis 0 of operand 0 does not fit" window --input="4xf32=1" --input="2xf32=1" --input="4xf32=0"
func.func @window(%a: !row, %taps: !row, %c: !row) -> !row {
  %0 = linalg.conv_1d ins(%a, %taps : !row, !row) outs(%c : !row) -> !row
  return %0 : !row
}

// CALL: stretch --input="2xf32=1 2" --input="5xf32=0" --expected_output="5xf32=1 1 1 2 2"
// FAILS: "axis 0 of operand 0 does not fit" stretch --input="2xf32=1 2" --input="7xf32=0"
func.func @stretch(%a: !row, %c: !row) -> !row {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : !row) outs(%c : !row) {
  ^body(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !row
  return %0 : !row
}

// CALL: transpose --input="1x2x3xi32=1 2 3 4 5 6" --expected_output="3x1x2xi32=1 4 2 5 3 6"
func.func @transpose(%a: tensor<1x2x3xi32>) -> tensor<3x1x2xi32> {
  %out = tensor.empty() : tensor<3x1x2xi32>
  %0 = linalg.transpose ins(%a : tensor<1x2x3xi32>) outs(%out : tensor<3x1x2xi32>) permutation = [2, 0, 1]
  return %0 : tensor<3x1x2xi32>
}

// CALL: broadcast --input="2xf32=1 2" --input="2x2xf32=10 20 30 40" --expected_output="2x2xf32=1 2 1 2" --expected_output="2x2xf32=9 19 28 38"
func.func @broadcast(%v: !row, %a: !matrix) -> (!matrix, !matrix) {
  %0 = linalg.broadcast ins(%v : !row) outs(%a : !matrix) dimensions = [0]
  %1 = linalg.elementwise <sub> indexing_maps = [#ij, #i, #ij] ins(%a, %v : !matrix, !row) outs(%a : !matrix) -> !matrix
  return %0, %1 : !matrix, !matrix
}

// CALL: map_and_reduce --input="2x3xf32=1 2 3 4 5 6" --input="3xf32=100 0 0" --expected_output="3xf32=117 29 45" --expected_output="3xf32=100 5 6"
func.func @map_and_reduce(%a: !matrix, %start: !row) -> (!row, !row) {
  %squares = linalg.map { arith.mulf } ins(%a, %a : !matrix, !matrix) outs(%a : !matrix)
  %0:2 = linalg.reduce ins(%squares, %a : !matrix, !matrix) outs(%start, %start : !row, !row) dimensions = [0]
    (%square: f32, %value: f32, %sum: f32, %largest: f32) {
      %added = arith.addf %square, %sum : f32
      %larger = arith.maximumf %value, %largest : f32
      linalg.yield %added, %larger : f32, f32
    }
  return %0#0, %0#1 : !row, !row
}

// The short form passes the running value first.
// CALL: subtract_all --input="3xi32=1 2 4" --input="i32=100" --expected_output="i32=93"
func.func @subtract_all(%a: tensor<3xi32>, %start: tensor<i32>) -> tensor<i32> {
  %0 = linalg.reduce { arith.subi } ins(%a : tensor<3xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %0 : tensor<i32>
}

// CALL: softmax --input="2x2xf32=1000 0 1000 1.0986123" --expected_output="2x2xf32=0.5 0.25 0.5 0.75" --expected_output="2x2xf32=1 0 1 0"
func.func @softmax(%a: !matrix) -> (!matrix, !matrix) {
  %0 = linalg.softmax dimension(0) ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  %1 = linalg.softmax dimension(1) ins(%a : !matrix) outs(%a : !matrix) -> !matrix
  return %0, %1 : !matrix, !matrix
}

// CALL: pack --input="2x3xf32=1 2 3 4 5 6" --input="2x2x2xf32=0" --expected_output="2x2x2xf32=1 2 4 5 3 -1 6 -1" --expected_output="2x3xf32=1 2 3 4 5 6"
// FAILS: "the tiles do not hold the source" pack --input="2x5xf32=1" --input="2x2x2xf32=0"
func.func @pack(%a: !matrix, %tiled: tensor<?x?x2xf32>) -> (tensor<?x?x2xf32>, !matrix) {
  %border = arith.constant -1.0 : f32
  %0 = linalg.pack %a padding_value(%border : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %tiled : !matrix -> tensor<?x?x2xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %a : tensor<?x?x2xf32> -> !matrix
  return %0, %1 : tensor<?x?x2xf32>, !matrix
}

// CALL: lookup --input="3xf32=1 2 3" --input="2xi64=2 0" --expected_output="2xf32=3 1"
// CALL: lookup --input="3xf32=1 2 3" --input="0xi64=" --expected_output="0xf32="
// FAILS: "the index is out of range" lookup --input="3xf32=1 2 3" --input="2xi64=2 -1"
func.func @lookup(%table: tensor<3xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %count = tensor.dim %at, %c0 : tensor<?xi64>
  %empty = tensor.empty(%count) : tensor<?xf32>
  %0 = linalg.map ins(%at : tensor<?xi64>) outs(%empty : tensor<?xf32>) (%wide: i64, %unused: f32) {
    %index = arith.index_cast %wide : i64 to index
    %fits = arith.cmpi ult, %index, %c3 : index
    cf.assert %fits, "the index is out of range"
    %found = tensor.extract %table[%index] : tensor<3xf32>
    linalg.yield %found : f32
  }
  return %0 : tensor<?xf32>
}

// CALL: by_position --input="4xf32=1 2 3 4" --expected_output="4xf32=2 2 -3 4"
func.func @by_position(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%value: f32, %unused: f32) {
    %position = linalg.index 0 : index
    %chosen = scf.index_switch %position -> f32
    case 2 {
      %negated = arith.negf %value : f32
      scf.yield %negated : f32
    }
    case 0 {
      %doubled = arith.addf %value, %value : f32
      scf.yield %doubled : f32
    }
    default {
      scf.yield %value : f32
    }
    linalg.yield %chosen : f32
  }
  return %0 : tensor<4xf32>
}
