// RUN: opt --loop-invariant-code-motion
util.global private mutable @state = 0 : index

// The square leaves both loops and the row one. The division may fail, and the load has an effect.
func.func @nest(%n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    scf.for %j = %step to %n step %step {
      %square = arith.muli %n, %n : index
      %row = arith.muli %i, %square : index
      %quotient = arith.divui %row, %n : index
      %old = util.global.load @state : index
      %sum = arith.addi %old, %quotient : index
      util.global.store %sum, @state : index
    }
  }
  return
}

// EXPECTED:
// module {
//   util.global private mutable @state = 0 : index
//   func.func @nest(%arg0: index, %arg1: index) {
//     %0 = arith.muli %arg0, %arg0 : index
//     scf.for %arg2 = %arg1 to %arg0 step %arg1 {
//       %1 = arith.muli %arg2, %0 : index
//       scf.for %arg3 = %arg1 to %arg0 step %arg1 {
//         %2 = arith.divui %1, %arg0 : index
//         %3 = util.global.load @state : index
//         %4 = arith.addi %3, %2 : index
//         util.global.store %4, @state : index
//       }
//     }
//     return
//   }
// }
