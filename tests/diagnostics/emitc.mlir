// RUN: opt --split-input-file --verify-diagnostics
// expected-error @below {{at most one result}}
emitc.func private @f() -> (i32, i32)

// -----
// expected-error @below {{both extern and static}}
emitc.global extern static @g : i32

// -----
// expected-error @below {{a length above zero}}
emitc.global @g : !emitc.array<-1xi32>

// -----
emitc.global @g : i32
emitc.func @f(%p: !emitc.ptr<i32>) {
  // expected-error @below {{does not name an emitc.global}}
  %g = emitc.get_global @g : !emitc.lvalue<f32>
  emitc.return
}

// -----
emitc.func @f(%p: !emitc.ptr<i32>, %i: i32) {
  // expected-error @below {{cannot give}}
  %place = emitc.subscript %p[%i] : (!emitc.ptr<i32>, i32) -> !emitc.lvalue<f32>
  emitc.return
}
