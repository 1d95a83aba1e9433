// RUN: opt --split-input-file --verify-diagnostics
vm.module @m {
  // expected-error @below {{cannot hold i64}}
  vm.global.i32 @wide : i64
}

// -----

vm.module @m {
  vm.global.i32 @fixed : i32
  vm.func @f(%x: i32) {
    // expected-error @below {{writes a global that is not mutable}}
    vm.global.store.i32 %x, @fixed : i32
    vm.return
  }
}

// -----

vm.module @m {
  vm.global.i32 @narrow : i32
  vm.func @f() {
    // expected-error @below {{takes the global for i64, but it is i32}}
    %x = vm.global.load.i64 @narrow : i64
    vm.return
  }
}

// -----

vm.module @m {
  vm.import @other.sum(i32 ...)
  vm.func @f(%x: i32) {
    // expected-error @below {{needs vm.call.variadic}}
    vm.call @other.sum(%x) : (i32) -> ()
    vm.return
  }
}

// -----

vm.module @m {
  vm.rodata @text "a"
  // expected-error @below {{can only export a vm.func}}
  vm.export @text
}

// -----

vm.module @m {
  vm.func @f(%x: i32) {
    // expected-error @below {{cases count up from 0}}
    vm.br_table %x { default: ^done, 1: ^done }
  ^done:
    vm.return
  }
}

// -----

vm.module @m {
  vm.func @f(%list: !vm.list<i32>, %i: i32) {
    // expected-error @below {{uses a list of i32 for !vm.buffer}}
    %item = vm.list.get.ref %list, %i : (!vm.list<i32>, i32) -> !vm.buffer
    vm.return
  }
}

// -----

vm.module @m {
  vm.func @f(%list: !vm.list<i32>) {
    // expected-error @below {{to be a !vm.buffer}}
    %length = vm.buffer.length %list : !vm.list<i32> -> i64
    vm.return
  }
}

// -----

vm.module @m {
  vm.func @f(%address: !util.ptr<i32>) {
    // expected-error @below {{cannot reach i64 through !util.ptr<i32>}}
    %x = vm.global.load.indirect.i64 %address : !util.ptr<i32> -> i64
    vm.return
  }
}

// -----

vm.module @m {
  vm.import @other.get() -> i32
  vm.func @f() {
    // expected-error @below {{lists other results than the [i64] that its block takes}}
    vm.call.yieldable @other.get() : () -> ^done(i32)
  ^done(%x: i64):
    vm.return
  }
}
