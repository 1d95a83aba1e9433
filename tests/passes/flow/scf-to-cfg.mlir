// RUN: opt --iree-top-level-scf-to-cfg

func.func @nested(%n: index, %step: index, %flag: i1) -> index {
  %sum = scf.for %i = %step to %n step %step iter_args(%total = %n) -> (index) {
    %next = scf.if %flag -> (index) {
      %more = arith.addi %total, %i : index
      scf.yield %more : index
    } else {
      scf.yield %total : index
    }
    scf.yield %next : index
  }
  return %sum : index
}

func.func @doubling(%start: i32, %limit: i32) -> i32 {
  %last = scf.while (%x = %start) : (i32) -> i32 {
    %small = arith.cmpi slt, %x, %limit : i32
    scf.condition(%small) %x : i32
  } do {
  ^bb0(%x: i32):
    %twice = arith.addi %x, %x : i32
    scf.yield %twice : i32
  }
  return %last : i32
}

func.func @switch(%which: index, %a: i32, %b: i32) -> i32 {
  %chosen = scf.index_switch %which -> i32
  case 2 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %chosen : i32
}

func.func @without_else(%flag: i1, %holds: i1) {
  scf.if %flag {
    cf.assert %holds, "checked"
  }
  return
}

// EXPECTED:
// module {
//   func.func @nested(%arg0: index, %arg1: index, %arg2: i1) -> index {
//     cf.br ^bb1(%arg1, %arg0 : index, index)
//   ^bb1(%arg3: index, %arg4: index):
//     %0 = arith.cmpi slt, %arg3, %arg0 : index
//     cf.cond_br %0, ^bb2, ^bb6(%arg4 : index)
//   ^bb2:
//     cf.cond_br %arg2, ^bb3, ^bb4
//   ^bb3:
//     %1 = arith.addi %arg4, %arg3 : index
//     cf.br ^bb5(%1 : index)
//   ^bb4:
//     cf.br ^bb5(%arg4 : index)
//   ^bb5(%arg5: index):
//     %2 = arith.addi %arg3, %arg1 : index
//     cf.br ^bb1(%2, %arg5 : index, index)
//   ^bb6(%arg6: index):
//     return %arg6 : index
//   }
//   func.func @doubling(%arg0: i32, %arg1: i32) -> i32 {
//     cf.br ^bb1(%arg0 : i32)
//   ^bb1(%arg2: i32):
//     %0 = arith.cmpi slt, %arg2, %arg1 : i32
//     cf.cond_br %0, ^bb2(%arg2 : i32), ^bb3(%arg2 : i32)
//   ^bb2(%arg3: i32):
//     %1 = arith.addi %arg3, %arg3 : i32
//     cf.br ^bb1(%1 : i32)
//   ^bb3(%arg4: i32):
//     return %arg4 : i32
//   }
//   func.func @switch(%arg0: index, %arg1: i32, %arg2: i32) -> i32 {
//     %c2 = arith.constant 2 : index
//     %0 = arith.cmpi eq, %arg0, %c2 : index
//     cf.cond_br %0, ^bb1, ^bb2
//   ^bb1:
//     cf.br ^bb4(%arg1 : i32)
//   ^bb2:
//     cf.br ^bb3
//   ^bb3:
//     cf.br ^bb4(%arg2 : i32)
//   ^bb4(%arg3: i32):
//     return %arg3 : i32
//   }
//   func.func @without_else(%arg0: i1, %arg1: i1) {
//     cf.cond_br %arg0, ^bb1, ^bb2
//   ^bb1:
//     cf.assert %arg1, "checked"
//     cf.br ^bb2
//   ^bb2:
//     return
//   }
// }
