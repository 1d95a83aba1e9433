// RUN: opt --tilery-expand-imports
// A fallback may itself be an optional import.
func.func private @new.size(index) -> index attributes {vm.fallback = @old.size}
func.func private @old.size(index) -> index attributes {vm.fallback = @same, vm.signature = (i32) -> i32}

func.func private @same(%x: index) -> index {
  return %x : index
}

func.func @main(%x: index) -> index {
  %y = call @new.size(%x) : (index) -> index
  return %y : index
}

// EXPECTED:
// module {
//   func.func private @_new_size(%arg0: index) -> index {
//     %0 = call @new.size.resolved() : () -> i1
//     cf.cond_br %0, ^bb1, ^bb2
//   ^bb1:
//     %1 = call @new.size(%arg0) : (index) -> index
//     return %1 : index
//   ^bb2:
//     %2 = call @_old_size(%arg0) : (index) -> index
//     return %2 : index
//   }
//   func.func private @new.size.resolved() -> i1 attributes {tilery.resolves = @new.size}
//   func.func private @new.size(index) -> index attributes {tilery.optional}
//   func.func private @_old_size(%arg0: index) -> index {
//     %0 = call @old.size.resolved() : () -> i1
//     cf.cond_br %0, ^bb1, ^bb2
//   ^bb1:
//     %1 = arith.index_cast %arg0 : index to i32
//     %2 = call @old.size(%1) : (i32) -> i32
//     %3 = arith.index_cast %2 : i32 to index
//     return %3 : index
//   ^bb2:
//     %4 = call @same(%arg0) : (index) -> index
//     return %4 : index
//   }
//   func.func private @old.size.resolved() -> i1 attributes {tilery.resolves = @old.size}
//   func.func private @old.size(i32) -> i32 attributes {tilery.optional}
//   func.func private @same(%arg0: index) -> index {
//     return %arg0 : index
//   }
//   func.func @main(%arg0: index) -> index {
//     %0 = call @_new_size(%arg0) : (index) -> index
//     return %0 : index
//   }
// }
