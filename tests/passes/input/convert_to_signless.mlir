// RUN: opt --tilery-convert-to-signless
func.func @main(%a: tensor<2xui8>, %b: si32) -> (tensor<2xui8>, tensor<2xsi16>, si32) {
  %plain = builtin.unrealized_conversion_cast %a : tensor<2xui8> to tensor<2xi8>
  %sum = arith.addi %plain, %plain : tensor<2xi8>
  %unsigned = builtin.unrealized_conversion_cast %sum : tensor<2xi8> to tensor<2xui8>
  %constant = arith.constant dense<[-1, 2]> : tensor<2xsi16>
  return %unsigned, %constant, %b : tensor<2xui8>, tensor<2xsi16>, si32
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<2xi8> {iree.abi.encoding = tensor<2xui8>}, %arg1: i32 {iree.abi.encoding = si32}) -> (tensor<2xi8> {iree.abi.encoding = tensor<2xui8>}, tensor<2xi16> {iree.abi.encoding = tensor<2xsi16>}, i32 {iree.abi.encoding = si32}) {
//     %0 = arith.addi %arg0, %arg0 : tensor<2xi8>
//     %cst = arith.constant dense<[-1, 2]> : tensor<2xi16>
//     return %0, %cst, %arg1 : tensor<2xi8>, tensor<2xi16>, i32
//   }
// }
