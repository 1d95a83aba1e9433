// RUN: opt --tilery-stream-mark-shared-initializers
// Only the initializers of @computed and @derived are marked.

util.global private @pool : !stream.resource
util.global private @computed : !stream.resource
util.global private @computed_size : index
util.global private @derived : !stream.resource
util.global private @beside_state : !stream.resource
util.global private @from_state : !stream.resource
util.global private @counted : !stream.resource
util.global private @foreign : !stream.resource
util.global private @twice : !stream.resource
util.global private mutable @state : !stream.resource
util.global private mutable @count : index

func.func private @make() -> !stream.resource {
  %size = arith.constant 64 : index
  %new = stream.resource.alloc : !stream.resource{%size}
  return %new : !stream.resource
}
func.func private @make_and_count() -> !stream.resource {
  %one = arith.constant 1 : index
  util.global.store %one, @count : index
  %new = func.call @make() : () -> !stream.resource
  return %new : !stream.resource
}
func.func private @other.make() -> !stream.resource

util.initializer {
  %0 = stream.resource.constant [dense<[1, 2]> : tensor<2xi8>] : !stream.resource
  util.global.store %0, @pool : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @make() : () -> !stream.resource
  %size = stream.resource.size %0 : !stream.resource
  util.global.store %0, @computed : !stream.resource
  util.global.store %size, @computed_size : index
  util.return
}
util.initializer {
  %0 = util.global.load @computed : !stream.resource
  util.global.store %0, @derived : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @make() : () -> !stream.resource
  %1 = func.call @make() : () -> !stream.resource
  util.global.store %0, @beside_state : !stream.resource
  util.global.store %1, @state : !stream.resource
  util.return
}
util.initializer {
  %0 = util.global.load @state : !stream.resource
  util.global.store %0, @from_state : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @make_and_count() : () -> !stream.resource
  util.global.store %0, @counted : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @other.make() : () -> !stream.resource
  util.global.store %0, @foreign : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @make() : () -> !stream.resource
  util.global.store %0, @twice : !stream.resource
  util.return
}
util.initializer {
  %0 = func.call @make() : () -> !stream.resource
  util.global.store %0, @twice : !stream.resource
  util.return
}

// EXPECTED:
// module {
//   util.global private @pool : !stream.resource
//   util.global private @computed : !stream.resource
//   util.global private @computed_size : index
//   util.global private @derived : !stream.resource
//   util.global private @beside_state : !stream.resource
//   util.global private @from_state : !stream.resource
//   util.global private @counted : !stream.resource
//   util.global private @foreign : !stream.resource
//   util.global private @twice : !stream.resource
//   util.global private mutable @state : !stream.resource
//   util.global private mutable @count : index
//   func.func private @make() -> !stream.resource {
//     %c64 = arith.constant 64 : index
//     %0 = stream.resource.alloc : !stream.resource{%c64}
//     return %0 : !stream.resource
//   }
//   func.func private @make_and_count() -> !stream.resource {
//     %c1 = arith.constant 1 : index
//     util.global.store %c1, @count : index
//     %0 = call @make() : () -> !stream.resource
//     return %0 : !stream.resource
//   }
//   func.func private @other.make() -> !stream.resource
//   util.initializer {
//     %0 = stream.resource.constant [dense<[1, 2]> : tensor<2xi8>] : !stream.resource
//     util.global.store %0, @pool : !stream.resource
//     util.return
//   }
//   util.initializer attributes {tilery.shared} {
//     %0 = func.call @make() : () -> !stream.resource
//     %1 = stream.resource.size %0 : !stream.resource
//     util.global.store %0, @computed : !stream.resource
//     util.global.store %1, @computed_size : index
//     util.return
//   }
//   util.initializer attributes {tilery.shared} {
//     %0 = util.global.load @computed : !stream.resource
//     util.global.store %0, @derived : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = func.call @make() : () -> !stream.resource
//     %1 = func.call @make() : () -> !stream.resource
//     util.global.store %0, @beside_state : !stream.resource
//     util.global.store %1, @state : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = util.global.load @state : !stream.resource
//     util.global.store %0, @from_state : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = func.call @make_and_count() : () -> !stream.resource
//     util.global.store %0, @counted : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = func.call @other.make() : () -> !stream.resource
//     util.global.store %0, @foreign : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = func.call @make() : () -> !stream.resource
//     util.global.store %0, @twice : !stream.resource
//     util.return
//   }
//   util.initializer {
//     %0 = func.call @make() : () -> !stream.resource
//     util.global.store %0, @twice : !stream.resource
//     util.return
//   }
// }
