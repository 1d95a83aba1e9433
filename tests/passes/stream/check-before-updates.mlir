// RUN: opt --tilery-stream-check-before-updates

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%bytes: !stream.binding) {
      return
    }
  }
}

util.global private mutable @table : !stream.resource

// The loop is run once more, for its first assertion alone. The second one needs the update.
func.func @f(%n: index, %trips: index) {
  %old = util.global.load @table : !stream.resource
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^test(%c0, %old : index, !stream.resource)
^test(%i: index, %table: !stream.resource):
  %goes_on = arith.cmpi slt, %i, %trips : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  %fits = arith.cmpi slt, %i, %n : index
  cf.assert %fits, "known beforehand"
  %new = stream.async.dispatch @e::@f(%table) : (!stream.resource{%n}) -> %table{%n}
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next, %new : index, !stream.resource)
^end:
  %is_fine = stream.resource.load %table[%c0] : i1
  cf.assert %is_fine, "known afterwards"
  util.global.store %table, @table : !stream.resource
  return
}

// EXPECTED:
// module {
//   stream.executable private @e {
//     stream.executable.export public @f
//     builtin.module {
//       func.func @f(%arg0: !stream.binding) {
//         return
//       }
//     }
//   }
//   util.global private mutable @table : !stream.resource
//   func.func @f(%arg0: index, %arg1: index) {
//     %0 = util.global.load @table : !stream.resource
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     cf.br ^bb1(%c0 : index)
//   ^bb1(%arg2: index):
//     %1 = arith.cmpi slt, %arg2, %arg1 : index
//     cf.cond_br %1, ^bb2, ^bb3
//   ^bb2:
//     %2 = arith.cmpi slt, %arg2, %arg0 : index
//     cf.assert %2, "known beforehand"
//     %3 = arith.addi %arg2, %c1 : index
//     cf.br ^bb1(%3 : index)
//   ^bb3:
//     %c0_1 = arith.constant 0 : index
//     %c1_1 = arith.constant 1 : index
//     cf.br ^bb4(%c0_1, %0 : index, !stream.resource)
//   ^bb4(%arg3: index, %arg4: !stream.resource):
//     %4 = arith.cmpi slt, %arg3, %arg1 : index
//     cf.cond_br %4, ^bb5, ^bb6
//   ^bb5:
//     %5 = arith.cmpi slt, %arg3, %arg0 : index
//     %6 = stream.async.dispatch @e::@f(%arg4) : (!stream.resource{%arg0}) -> %arg4{%arg0}
//     %7 = arith.addi %arg3, %c1_1 : index
//     cf.br ^bb4(%7, %6 : index, !stream.resource)
//   ^bb6:
//     %8 = stream.resource.load %arg4[%c0_1] : i1
//     cf.assert %8, "known afterwards"
//     util.global.store %arg4, @table : !stream.resource
//     return
//   }
// }
