// RUN: opt
func.func private @declared(i32, tensor<?xf32> {some.name = "x"}) -> (i1, f32)

func.func @calls(%a: i32, %t: tensor<?xf32> {some.flag}) -> (f32 {some.name = "y"}) attributes {some.cost = 3 : i32} {
  %0:2 = call @declared(%a, %t) : (i32, tensor<?xf32>) -> (i1, f32)
  func.call @"a name with spaces"() : () -> ()
  return %0#1 : f32
}

func.func private @"a name with spaces"() {
  return
}

func.func @branches(%flag: i1, %a: i32) -> i32 {
  cf.assert %flag, "a \"quoted\" message"
  cf.cond_br %flag, ^choose, ^done(%a : i32)
^choose:
  cf.switch %a : i32, [
    default: ^again,
    -1: ^done(%a : i32),
    7: ^choose
  ]
^again:
  cf.switch %a : i32, [
    default: ^last(%a, %flag : i32, i1)
  ]
^last(%b: i32, %unused: i1):
  cf.br ^done(%b : i32)
^done(%result: i32):
  return %result : i32
}

// EXPECTED:
// module {
//   func.func private @declared(i32, tensor<?xf32> {some.name = "x"}) -> (i1, f32)
//   func.func @calls(%arg0: i32, %arg1: tensor<?xf32> {some.flag}) -> (f32 {some.name = "y"}) attributes {some.cost = 3 : i32} {
//     %0:2 = call @declared(%arg0, %arg1) : (i32, tensor<?xf32>) -> (i1, f32)
//     call @"a name with spaces"() : () -> ()
//     return %0#1 : f32
//   }
//   func.func private @"a name with spaces"() {
//     return
//   }
//   func.func @branches(%arg0: i1, %arg1: i32) -> i32 {
//     cf.assert %arg0, "a \22quoted\22 message"
//     cf.cond_br %arg0, ^bb1, ^bb4(%arg1 : i32)
//   ^bb1:
//     cf.switch %arg1 : i32, [
//       default: ^bb2,
//       -1: ^bb4(%arg1 : i32),
//       7: ^bb1
//     ]
//   ^bb2:
//     cf.switch %arg1 : i32, [
//       default: ^bb3(%arg1, %arg0 : i32, i1)
//     ]
//   ^bb3(%arg2: i32, %arg3: i1):
//     cf.br ^bb4(%arg2 : i32)
//   ^bb4(%arg4: i32):
//     return %arg4 : i32
//   }
// }
