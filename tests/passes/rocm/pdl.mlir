// RUN: opt --tilery-apply-pdl-patterns --split-input-file
// The higher benefit goes first, what one rewrite makes is matched again, and a handle that is used twice is one value.
pdl.pattern @double : benefit(1) {
  %type = pdl.type
  %x = pdl.operand : %type
  %sum = pdl.operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %sum {
    %value = pdl.attribute = 2 : i32
    %constant = pdl.operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)
    %two = pdl.result 0 of %constant
    %both = pdl.range %x, %two : !pdl.value, !pdl.value
    %product = pdl.operation "arith.muli"(%both : !pdl.range<value>)
    pdl.replace %sum with %product
  }
}
pdl.pattern @add_zero : benefit(2) {
  %type = pdl.type : i32
  %x = pdl.operand
  %zero = pdl.attribute = 0 : i32
  %constant = pdl.operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %value = pdl.result 0 of %constant
  %sum = pdl.operation "arith.addi"(%x, %value : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite {
    pdl.replace %sum with(%x : !pdl.value)
  }
}
func.func @f(%x: i32, %y: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %twice = arith.addi %same, %x : i32
  %nothing = arith.addi %zero, %zero : i32
  %other = arith.addi %x, %y : i32
  return %twice, %nothing, %other : i32, i32, i32
}

// -----

// An op that the root does not lead to is found among the users of its values.
pdl.pattern : benefit(1) {
  %types = pdl.types
  %x = pdl.operand
  %rest = pdl.operands
  %product = pdl.operation "arith.muli"(%x, %rest : !pdl.value, !pdl.range<value>) -> (%types : !pdl.range<type>)
  %results = pdl.results of %product
  %message = pdl.attribute
  %check = pdl.operation "cf.assert"(%results : !pdl.range<value>) {"msg" = %message}
  %key = pdl.attribute = "keep"
  pdl.apply_native_constraint "hasAttr"(%check, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.rewrite %product {
    %name = pdl.attribute = "assumed"
    pdl.apply_native_rewrite "annotateOperation"(%product, %name, %message : !pdl.operation, !pdl.attribute, !pdl.attribute)
    pdl.erase %check
  }
}
func.func @f(%x: i1, %y: i1) -> i1 {
  %both = arith.muli %x, %y : i1
  cf.assert %both, "first" {keep}
  cf.assert %both, "second"
  cf.assert %x, "third"
  return %both : i1
}

// -----

// Upper bounds hold only for sizes that are known to keep them.
pdl.pattern : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %root = pdl.operation "math.exp"(%x : !pdl.value) -> (%type : !pdl.type)
  %key = pdl.attribute = "small"
  %first = pdl.attribute = 0
  %second = pdl.attribute = 1
  %most = pdl.attribute = 12
  %none = pdl.attribute = {}
  pdl.apply_native_constraint "hasAttr"(%root, %key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "dimsMultipliedIsBound"(%x, %first, %second, %none, %most
    : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute)
  pdl.rewrite %root with "annotateOperation"(%key, %most : !pdl.attribute, !pdl.attribute)
}
func.func @f(%a: tensor<3x4xf32>, %b: tensor<3x5xf32>, %c: tensor<?x1xf32>, %d: tensor<3xf32>)
    -> (tensor<3x4xf32>, tensor<3x5xf32>, tensor<?x1xf32>, tensor<3xf32>) {
  %0 = math.exp %a : tensor<3x4xf32>
  %1 = math.exp %b : tensor<3x5xf32>
  %2 = math.exp %c : tensor<?x1xf32>
  %3 = math.exp %d : tensor<3xf32>
  return %0, %1, %2, %3 : tensor<3x4xf32>, tensor<3x5xf32>, tensor<?x1xf32>, tensor<3xf32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: i32, %arg1: i32) -> (i32, i32, i32) {
//     %c0_i32 = arith.constant 0 : i32
//     %c2_i32 = arith.constant 2 : i32
//     %0 = arith.muli %arg0, %c2_i32 : i32
//     %1 = arith.addi %arg0, %arg1 : i32
//     return %0, %c0_i32, %1 : i32, i32, i32
//   }
// }
//
// // -----
// module {
//   func.func @f(%arg0: i1, %arg1: i1) -> i1 {
//     %0 = arith.muli %arg0, %arg1 {assumed = "second"} : i1
//     cf.assert %0, "first" {keep}
//     cf.assert %arg0, "third"
//     return %0 : i1
//   }
// }
//
// // -----
// module {
//   func.func @f(%arg0: tensor<3x4xf32>, %arg1: tensor<3x5xf32>, %arg2: tensor<?x1xf32>, %arg3: tensor<3xf32>) -> (tensor<3x4xf32>, tensor<3x5xf32>, tensor<?x1xf32>, tensor<3xf32>) {
//     %0 = math.exp %arg0 {small = 12 : i64} : tensor<3x4xf32>
//     %1 = math.exp %arg1 : tensor<3x5xf32>
//     %2 = math.exp %arg2 : tensor<?x1xf32>
//     %3 = math.exp %arg3 : tensor<3xf32>
//     return %0, %1, %2, %3 : tensor<3x4xf32>, tensor<3x5xf32>, tensor<?x1xf32>, tensor<3xf32>
//   }
// }
