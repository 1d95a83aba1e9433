// RUN: opt
func.func @counted(%n: index, %a: i32, %x: f32) -> f32 {
  scf.for %i = %n to %n step %n {
  }
  %0:2 = scf.for %i = %a to %a step %a iter_args(%sum = %x, %last = %a) -> (f32, i32) : i32 {
    %next = arith.addf %sum, %x : f32
    scf.yield %next, %i : f32, i32
  } {some.note}
  return %0#0 : f32
}

func.func @conditional(%flag: i1, %n: index, %x: f32) -> f32 {
  scf.if %flag {
    cf.assert %flag, "taken"
  }
  %0 = scf.if %flag -> f32 {
    scf.yield %x : f32
  } else {
    %negated = arith.negf %x : f32
    scf.yield %negated : f32
  }
  %1 = scf.index_switch %n -> f32
  case 2 {
    scf.yield %0 : f32
  }
  case 5 {
    scf.yield %x : f32
  }
  default {
    scf.yield %x : f32
  }
  return %1 : f32
}

func.func @open_ended(%a: i32, %x: f32) -> f32 {
  %0:2 = scf.while (%count = %a) : (i32) -> (i32, f32) {
    %more = arith.cmpi slt, %count, %a : i32
    scf.condition(%more) %count, %x : i32, f32
  } do {
  ^body(%count: i32, %unused: f32):
    scf.yield %count : i32
  }
  %1 = scf.execute_region -> f32 {
    cf.br ^next
  ^next:
    scf.yield %0#1 : f32
  }
  return %1 : f32
}

// EXPECTED:
// module {
//   func.func @counted(%arg0: index, %arg1: i32, %arg2: f32) -> f32 {
//     scf.for %arg3 = %arg0 to %arg0 step %arg0 {
//     }
//     %0:2 = scf.for %arg4 = %arg1 to %arg1 step %arg1 iter_args(%arg5 = %arg2, %arg6 = %arg1) -> (f32, i32) : i32 {
//       %1 = arith.addf %arg5, %arg2 : f32
//       scf.yield %1, %arg4 : f32, i32
//     } {some.note}
//     return %0#0 : f32
//   }
//   func.func @conditional(%arg0: i1, %arg1: index, %arg2: f32) -> f32 {
//     scf.if %arg0 {
//       cf.assert %arg0, "taken"
//     }
//     %0 = scf.if %arg0 -> (f32) {
//       scf.yield %arg2 : f32
//     } else {
//       %1 = arith.negf %arg2 : f32
//       scf.yield %1 : f32
//     }
//     %2 = scf.index_switch %arg1 -> f32
//     case 2 {
//       scf.yield %0 : f32
//     }
//     case 5 {
//       scf.yield %arg2 : f32
//     }
//     default {
//       scf.yield %arg2 : f32
//     }
//     return %2 : f32
//   }
//   func.func @open_ended(%arg0: i32, %arg1: f32) -> f32 {
//     %0:2 = scf.while (%arg2 = %arg0) : (i32) -> (i32, f32) {
//       %1 = arith.cmpi slt, %arg2, %arg0 : i32
//       scf.condition(%1) %arg2, %arg1 : i32, f32
//     } do {
//     ^bb0(%arg3: i32, %arg4: f32):
//       scf.yield %arg3 : i32
//     }
//     %2 = scf.execute_region -> (f32) {
//       cf.br ^bb1
//     ^bb1:
//       scf.yield %0#1 : f32
//     }
//     return %2 : f32
//   }
// }
