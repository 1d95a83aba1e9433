// RUN: opt --tilery-raise-buffers --split-input-file --verify-diagnostics

func.func @written_under_another_name(%m: memref<i32>, %c: i1, %x: i32) -> i32 {
  %either = scf.if %c -> memref<i32> {
    scf.yield %m : memref<i32>
  } else {
    %new = memref.alloc() : memref<i32>
    scf.yield %new : memref<i32>
  }
  memref.store %x, %either[] : memref<i32>
  // expected-error @below {{'memref.load' needs argument 0, which may have been written under a name that a loop, a branch or a call gave it}}
  %y = memref.load %m[] : memref<i32>
  return %y : i32
}

// -----

memref.global "private" @g : memref<i32> = dense<0>
func.func @global_written_under_another_name(%c: i1, %x: i32) {
  %either = scf.if %c -> memref<i32> {
    %g = memref.get_global @g : memref<i32>
    scf.yield %g : memref<i32>
  } else {
    %new = memref.alloc() : memref<i32>
    scf.yield %new : memref<i32>
  }
  memref.store %x, %either[] : memref<i32>
  // expected-error @below {{'func.return' needs @g}}
  return
}

// -----

memref.global "private" constant @g : memref<i32> = dense<0>
func.func @constant_written(%x: i32) {
  %g = memref.get_global @g : memref<i32>
  // expected-error @below {{'memref.store' may write to a constant global}}
  memref.store %x, %g[] : memref<i32>
  return
}

// -----

func.func @transposed_in_place(%m: memref<2x2xf32>) {
  // expected-error @below {{an output of 'linalg.transpose' may overlap another of its buffers}}
  linalg.transpose ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>) permutation = [1, 0]
  return
}

// -----

func.func @store_in_a_body(%m: memref<2xf32>, %last: memref<f32>) {
  linalg.map outs(%m : memref<2xf32>) (%out: f32) {
    // expected-error @below {{'memref.store' cannot be compiled on a memref inside 'linalg.map'}}
    memref.store %out, %last[] : memref<f32>
    linalg.yield %out : f32
  }
  return
}

// -----

func.func private @recursive(%a: memref<i32>, %b: memref<i32>) {
  memref.copy %a, %b : memref<i32> to memref<i32>
  // expected-error @below {{'func.call' cannot be inlined, and its callee writes memory that it may also reach under another name}}
  call @recursive(%a, %a) : (memref<i32>, memref<i32>) -> ()
  return
}

// -----

// expected-error @below {{the type memref<memref<?xf32>> cannot be compiled}}
func.func @buffer_of_buffers(%m: memref<memref<?xf32>>) {
  return
}
