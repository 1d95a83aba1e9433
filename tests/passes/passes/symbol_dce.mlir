// RUN: opt --symbol-dce
util.global private @read = 1 : i32
util.global private @read_by_dead_code = 2 : i32
util.global public @exported = 3 : i32

func.func private @calls_only_itself() -> i32 {
  %0 = util.global.load @read_by_dead_code : i32
  %1 = call @calls_only_itself() : () -> i32
  return %0 : i32
}
func.func private @called() -> i32 {
  %0 = util.global.load @read : i32
  return %0 : i32
}
func.func @main() -> i32 {
  %0 = call @called() : () -> i32
  return %0 : i32
}

// EXPECTED:
// module {
//   util.global private @read = 1 : i32
//   util.global public @exported = 3 : i32
//   func.func private @called() -> i32 {
//     %0 = util.global.load @read : i32
//     return %0 : i32
//   }
//   func.func @main() -> i32 {
//     %0 = call @called() : () -> i32
//     return %0 : i32
//   }
// }
