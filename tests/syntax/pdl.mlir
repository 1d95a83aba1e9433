// RUN: opt

pdl.pattern @add_zero : benefit(2) {
  %type = pdl.type : i32
  %x = pdl.operand : %type
  %zero = pdl.attribute = 0 : i32
  %constant = pdl.operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %value = pdl.result 0 of %constant
  %root = pdl.operation "arith.addi"(%x, %value : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %root {
    pdl.replace %root with(%x : !pdl.value)
  }
}

pdl.pattern : benefit(0) {
  %types = pdl.types
  %fixed = pdl.types : [i32, f32]
  %operands = pdl.operands : %fixed
  %type = pdl.type
  %any = pdl.attribute : %type
  %name = pdl.attribute = "seen"
  %root = pdl.operation(%operands : !pdl.range<value>) {"a" = %any, "b c" = %name} -> (%types : !pdl.range<type>)
  %all = pdl.results of %root
  %first = pdl.results 0 of %root -> !pdl.value
  pdl.apply_native_constraint "hasAttr"(%root, %name : !pdl.operation, !pdl.attribute) is_negated = true
  %found = pdl.apply_native_constraint "find"(%all, %first : !pdl.range<value>, !pdl.value) : !pdl.attribute
  pdl.rewrite {
    %both = pdl.range %first, %operands : !pdl.value, !pdl.range<value>
    %none = pdl.range : !pdl.range<type>
    %new = pdl.operation "test.other"(%both : !pdl.range<value>) -> (%types, %none : !pdl.range<type>, !pdl.range<type>)
    pdl.apply_native_rewrite "annotateOperation"(%new, %name, %found : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %made = pdl.apply_native_rewrite "make" : !pdl.operation
    pdl.replace %root with %new
    pdl.erase %made
  }
}

pdl.pattern @external : benefit(1) {
  %name = pdl.attribute = "seen"
  %root = pdl.operation "test.op"
  pdl.rewrite %root with "annotateOperation"(%name, %name : !pdl.attribute, !pdl.attribute)
}

// EXPECTED:
// module {
//   pdl.pattern @add_zero : benefit(2) {
//     %0 = type : i32
//     %1 = operand : %0
//     %2 = attribute = 0 : i32
//     %3 = operation "arith.constant" {"value" = %2} -> (%0 : !pdl.type)
//     %4 = result 0 of %3
//     %5 = operation "arith.addi"(%1, %4 : !pdl.value, !pdl.value) -> (%0 : !pdl.type)
//     rewrite %5 {
//       replace %5 with(%1 : !pdl.value)
//     }
//   }
//   pdl.pattern : benefit(0) {
//     %0 = types
//     %1 = types : [i32, f32]
//     %2 = operands : %1
//     %3 = type
//     %4 = attribute : %3
//     %5 = attribute = "seen"
//     %6 = operation(%2 : !pdl.range<value>) {"a" = %4, "b c" = %5} -> (%0 : !pdl.range<type>)
//     %7 = results of %6
//     %8 = results 0 of %6 -> !pdl.value
//     apply_native_constraint "hasAttr"(%6, %5 : !pdl.operation, !pdl.attribute) is_negated = true
//     %9 = apply_native_constraint "find"(%7, %8 : !pdl.range<value>, !pdl.value) : !pdl.attribute
//     rewrite {
//       %10 = range %8, %2 : !pdl.value, !pdl.range<value>
//       %11 = range : !pdl.range<type>
//       %12 = operation "test.other"(%10 : !pdl.range<value>) -> (%0, %11 : !pdl.range<type>, !pdl.range<type>)
//       apply_native_rewrite "annotateOperation"(%12, %5, %9 : !pdl.operation, !pdl.attribute, !pdl.attribute)
//       %13 = apply_native_rewrite "make" : !pdl.operation
//       replace %6 with %12
//       erase %13
//     }
//   }
//   pdl.pattern @external : benefit(1) {
//     %0 = attribute = "seen"
//     %1 = operation "test.op"
//     rewrite %1 with "annotateOperation"(%0, %0 : !pdl.attribute, !pdl.attribute)
//   }
// }
