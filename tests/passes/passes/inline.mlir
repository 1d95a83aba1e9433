// RUN: opt --split-input-file --inline --symbol-dce
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
func.func private @fourth(%x: i32) -> i32 {
  %0 = call @square(%x) : (i32) -> i32
  %1 = call @square(%0) : (i32) -> i32
  return %1 : i32
}
func.func @nested_calls(%x: i32) -> i32 {
  %0 = call @fourth(%x) : (i32) -> i32
  return %0 : i32
}

// -----

func.func private @either(%flag: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %flag, ^first, ^second
^first:
  return %a : i32
^second:
  return %b : i32
}
func.func @many_blocks(%flag: i1, %a: i32, %b: i32) -> i32 {
  %0 = call @either(%flag, %a, %b) : (i1, i32, i32) -> i32
  %1 = scf.if %flag -> i32 {
    %2 = func.call @either(%flag, %b, %0) : (i1, i32, i32) -> i32
    scf.yield %2 : i32
  } else {
    scf.yield %0 : i32
  }
  return %1 : i32
}

// -----

// One function of a cycle stays, and so does a call of a declaration.
func.func private @outside(i32) -> i32
func.func private @ping(%x: i32) -> i32 {
  %0 = call @pong(%x) : (i32) -> i32
  return %0 : i32
}
func.func private @pong(%x: i32) -> i32 {
  %0 = call @outside(%x) : (i32) -> i32
  %1 = call @ping(%0) : (i32) -> i32
  return %1 : i32
}
func.func @recursion(%x: i32) -> i32 {
  %0 = call @ping(%x) : (i32) -> i32
  return %0 : i32
}

// EXPECTED:
// module {
//   func.func @nested_calls(%arg0: i32) -> i32 {
//     %0 = arith.muli %arg0, %arg0 : i32
//     %1 = arith.muli %0, %0 : i32
//     return %1 : i32
//   }
// }
//
// // -----
// module {
//   func.func @many_blocks(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
//     cf.cond_br %arg0, ^bb1, ^bb2
//   ^bb1:
//     cf.br ^bb3(%arg1 : i32)
//   ^bb2:
//     cf.br ^bb3(%arg2 : i32)
//   ^bb3(%arg3: i32):
//     %0 = scf.if %arg0 -> (i32) {
//       %1 = scf.execute_region -> (i32) {
//         cf.cond_br %arg0, ^bb1, ^bb2
//       ^bb1:
//         scf.yield %arg2 : i32
//       ^bb2:
//         scf.yield %arg3 : i32
//       }
//       scf.yield %1 : i32
//     } else {
//       scf.yield %arg3 : i32
//     }
//     return %0 : i32
//   }
// }
//
// // -----
// module {
//   func.func private @outside(i32) -> i32
//   func.func private @ping(%arg0: i32) -> i32 {
//     %0 = call @outside(%arg0) : (i32) -> i32
//     %1 = call @ping(%0) : (i32) -> i32
//     return %1 : i32
//   }
//   func.func @recursion(%arg0: i32) -> i32 {
//     %0 = call @ping(%arg0) : (i32) -> i32
//     return %0 : i32
//   }
// }
