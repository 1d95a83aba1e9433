// Integers of any width, and bitcasts between widths.

// CALL: nibbles --input="1x3xi4=7 -8 3" --expected_output="1x3xi4=1 0 -7" --expected_output="1x3xi32=7 -8 3"
// CALL: nibbles --input="2x3xi4=1 2 3 -1 -2 -3" --expected_output="2x3xi4=1 4 -7 1 4 -7" --expected_output="2x3xi32=1 2 3 -1 -2 -3"
// CALL: nibbles --input=0x3xi4= --expected_output=0x3xi4= --expected_output=0x3xi32=
// FAILS: "must be ?x3xi4" nibbles --input=1x3xi8=1
func.func @nibbles(%x: tensor<?x3xi4>) -> (tensor<?x3xi4>, tensor<?x3xi32>) {
  %squares = arith.muli %x, %x : tensor<?x3xi4>
  %wide = arith.extsi %x : tensor<?x3xi4> to tensor<?x3xi32>
  return %squares, %wide : tensor<?x3xi4>, tensor<?x3xi32>
}

// CALL: passed_on --input="5xui2=3 0 1 2 3" --input=si4=-5 --expected_output="5xui2=3 0 1 2 3" --expected_output=si4=-5
func.func @passed_on(%x: tensor<5xui2>, %y: tensor<si4>) -> (tensor<5xui2>, tensor<si4>) {
  return %x, %y : tensor<5xui2>, tensor<si4>
}

// CALL: wraps --input="2xi48=140737488355327 -7" --input="2xi3=3 -4" --expected_output="2xi48=-2 -14" --expected_output="2xi64=-2 -14" --expected_output="2xi3=1 -2"
func.func @wraps(%x: tensor<2xi48>, %y: tensor<2xi3>) -> (tensor<2xi48>, tensor<2xi64>, tensor<2xi3>) {
  %twice = arith.addi %x, %x : tensor<2xi48>
  %wide = arith.extsi %twice : tensor<2xi48> to tensor<2xi64>
  %two = arith.constant dense<2> : tensor<2xi3>
  %half = arith.divsi %y, %two : tensor<2xi3>
  return %twice, %wide, %half : tensor<2xi48>, tensor<2xi64>, tensor<2xi3>
}

// MLIR writes as few bytes as hold an element, and a resource may hold several in one.
// CALL: raw_constants --expected_output="2xi24=197121 -1" --expected_output="3xi4=1 2 -1" --expected_output="3xi4=1 2 -1"
func.func @raw_constants() -> (tensor<2xi24>, tensor<3xi4>, tensor<3xi4>) {
  %a = arith.constant dense<"0x010203FFFFFF"> : tensor<2xi24>
  %b = arith.constant dense<"0x0102FF"> : tensor<3xi4>
  %c = arith.constant dense_resource<nibbles> : tensor<3xi4>
  return %a, %b, %c : tensor<2xi24>, tensor<3xi4>, tensor<3xi4>
}

// CALL: bitcasts --input="4xi8=0 0 -63 63" --expected_output=f32=1.5078125 --expected_output="2x4xi4=0 0 0 0 1 -4 -1 3" --expected_output="8xf4E2M1FN=0 0 0 0 0.5 -2 -6 1.5" --expected_output="4xi1=0 0 1 1"
func.func @bitcasts(%x: tensor<4xi8>) -> (tensor<f32>, tensor<2x4xi4>, tensor<8xf4E2M1FN>, tensor<4xi1>) {
  %a = flow.tensor.bitcast %x : tensor<4xi8> -> tensor<f32>
  %b = iree_tensor_ext.bitcast %a : tensor<f32> -> tensor<2x4xi4>
  %c = flow.tensor.bitcast %b : tensor<2x4xi4> -> tensor<8xf4E2M1FN>
  %d = flow.tensor.bitcast %x : tensor<4xi8> -> tensor<4xi1>
  return %a, %b, %c, %d : tensor<f32>, tensor<2x4xi4>, tensor<8xf4E2M1FN>, tensor<4xi1>
}

// CALL: across_bytes --input="4xi6=1 2 3 -1" --input="8xi1=1 0 1 0 0 0 0 1" --expected_output="3xi8=-127 48 -4" --expected_output="1xi8=-123"
func.func @across_bytes(%x: tensor<4xi6>, %flags: tensor<8xi1>) -> (tensor<3xi8>, tensor<1xi8>) {
  %a = flow.tensor.bitcast %x : tensor<4xi6> -> tensor<3xi8>
  %b = flow.tensor.bitcast %flags : tensor<8xi1> -> tensor<1xi8>
  return %a, %b : tensor<3xi8>, tensor<1xi8>
}

// CALL: dynamic_bitcast --input="4xi16=1 2 -1 0" --input=2 --expected_output="2xi32=131073 65535"
// CALL: dynamic_bitcast --input=0xi16= --input=0 --expected_output=0xi32=
// FAILS: "number of bits" dynamic_bitcast --input="3xi16=1 2 3" --input=2
func.func @dynamic_bitcast(%x: tensor<?xi16>, %count: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xi16>
  %y = flow.tensor.bitcast %x : tensor<?xi16>{%size} -> tensor<?xi32>{%count}
  return %y : tensor<?xi32>
}

{-#
  dialect_resources: {
    builtin: {
      nibbles: "0x01000000210F"
    }
  }
#-}
