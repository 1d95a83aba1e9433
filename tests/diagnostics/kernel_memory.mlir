// RUN: opt --iree-llvmcpu-lower-executable-target --split-input-file --verify-diagnostics

func.func @f(%buffer: memref<5xf32>) {
  // expected-error @below {{needs memref<5xf32> and tensor<4xf32> to have one shape and element}}
  %x = iree_codegen.load_from_buffer %buffer : memref<5xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf16>, %buffer: memref<4xf32>) {
  // expected-error @below {{to have one shape and element}}
  iree_codegen.store_to_buffer %x, %buffer : tensor<4xf16> into memref<4xf32>
  return
}

// -----

func.func @f(%buffer: memref<4xf32>) {
  // expected-error @below {{must give memref<f32> and 3 indices}}
  %base, %offset = iree_codegen.extract_strided_metadata %buffer : memref<4xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%buffer: memref<4xf32>) {
  // expected-error @below {{states other strides than memref<2xf32> has}}
  %other = memref.reinterpret_cast %buffer to offset: [0], sizes: [2], strides: [2] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%buffer: memref<4x4xf32>, %x: vector<4xf32>, %i: index) {
  // expected-error @below {{needs a permutation_map from the axes of memref<4x4xf32> to one of them}}
  vector.transfer_write %x, %buffer[%i, %i] {permutation_map = affine_map<(i, j) -> (0)>} : vector<4xf32>, memref<4x4xf32>
  return
}

// -----

func.func @f(%x: vector<4xf32>, %mask: vector<4xi1>) {
  // expected-error @below {{can mask a transfer or a reduction, but not arith.negf}}
  %y = vector.mask %mask { arith.negf %x : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%i: index) -> vector<2xf32> {
  %all = hal.interface.binding.subspan binding(0) : memref<8xf32>
  %even = memref.subview %all[0] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2]>>
  // expected-error @below {{needs a buffer whose last axis has the stride 1}}
  %x = vector.load %even[%i] : memref<4xf32, strided<[2]>>, vector<2xf32>
  return %x : vector<2xf32>
}

// -----

func.func @f(%i: index, %n: index) {
  %first = hal.interface.binding.subspan binding(0) : memref<8xf32>
  %last = scf.for %trip = %i to %n step %i iter_args(%old = %first) -> memref<8xf32> {
    // expected-error @below {{a loop in a kernel cannot hand new memory to its next trip}}
    %new = memref.alloc() : memref<8xf32>
    %x = memref.load %old[%i] : memref<8xf32>
    memref.store %x, %new[%trip] : memref<8xf32>
    scf.yield %new : memref<8xf32>
  }
  return
}
