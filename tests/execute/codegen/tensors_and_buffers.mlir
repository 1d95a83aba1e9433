// Kernels that mix tensors with buffers.
// COMPILE: --compile-from=stream --verify-each
// COMPILE: --compile-from=stream --target=vmvx

// Tensor ops between a load and a store.
stream.executable private @tensors_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%n: index, %from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<?x3xf32>{%n}
      %out = stream.binding.subspan %to : !stream.binding -> memref<?x3xf32>{%n}
      %x = iree_codegen.load_from_buffer %in : memref<?x3xf32> -> tensor<?x3xf32>
      %left = tensor.extract_slice %x[0, 0] [%n, 2] [1, 1] : tensor<?x3xf32> to tensor<?x2xf32>
      %factors = arith.constant dense<[10.0, 20.0]> : tensor<2xf32>
      %scaled = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
          ins(%factors : tensor<2xf32>) outs(%left : tensor<?x2xf32>) {
      ^bb0(%factor: f32, %old: f32):
        %new = arith.mulf %factor, %old : f32
        linalg.yield %new : f32
      } -> tensor<?x2xf32>
      %zero = arith.constant 0.0 : f32
      %padded = tensor.pad %scaled low[0, 1] high[0, 0] {
      ^bb0(%i: index, %j: index):
        tensor.yield %zero : f32
      } : tensor<?x2xf32> to tensor<?x3xf32>
      iree_codegen.store_to_buffer %padded, %out : tensor<?x3xf32> into memref<?x3xf32>
      return
    }
  }
}
// CALL: tensors --input="1x3xf32=1 2 3" --expected_output="1x3xf32=0 10 40"
// CALL: tensors --input="3x3xf32=1 2 3 4 5 6 7 8 9" --expected_output="3x3xf32=0 10 40 0 40 100 0 70 160"
func.func @tensors(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %row = arith.constant 12 : index
  %bytes = arith.muli %n, %row : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<?x3xf32>{%n}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @tensors_kernel::@main(%n : index) {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<?x3xf32>{%n} in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A tensor keeps its value when its buffer is written.
stream.executable private @overwritten_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<3x3xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<3x3xf32>
      %c0 = arith.constant 0 : index
      memref.copy %in, %out : memref<3x3xf32> to memref<3x3xf32>
      %x = iree_codegen.load_from_buffer %out : memref<3x3xf32> -> tensor<3x3xf32>
      %zero = arith.constant 0.0 : f32
      memref.store %zero, %out[%c0, %c0] : memref<3x3xf32>
      %empty = tensor.empty() : tensor<3x3xf32>
      %turned = linalg.transpose ins(%x : tensor<3x3xf32>) outs(%empty : tensor<3x3xf32>) permutation = [1, 0]
      iree_codegen.store_to_buffer %turned, %out : tensor<3x3xf32> into memref<3x3xf32>
      return
    }
  }
}
// CALL: overwritten --input="3x3xf32=1 2 3 4 5 6 7 8 9" --expected_output="3x3xf32=1 4 7 2 5 8 3 6 9"
func.func @overwritten(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 36 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<3x3xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @overwritten_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<3x3xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Each trip makes a new tensor from the last one.
stream.executable private @carried_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<3x3xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<3x3xf32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %local = memref.alloc() : memref<3x3xf32>
      memref.copy %in, %local : memref<3x3xf32> to memref<3x3xf32>
      %x = iree_codegen.load_from_buffer %local : memref<3x3xf32> -> tensor<3x3xf32>
      %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %x) -> tensor<3x3xf32> {
        %empty = tensor.empty() : tensor<3x3xf32>
        %turned = linalg.transpose ins(%old : tensor<3x3xf32>) outs(%empty : tensor<3x3xf32>) permutation = [1, 0]
        %new = linalg.add ins(%turned, %x : tensor<3x3xf32>, tensor<3x3xf32>) outs(%turned : tensor<3x3xf32>) -> tensor<3x3xf32>
        scf.yield %new : tensor<3x3xf32>
      }
      iree_codegen.store_to_buffer %last, %out : tensor<3x3xf32> into memref<3x3xf32>
      return
    }
  }
}
// CALL: carried --input="3x3xf32=1 2 3 4 5 6 7 8 9" --expected_output="3x3xf32=4 12 20 12 20 28 20 28 36"
func.func @carried(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 36 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<3x3xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @carried_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<3x3xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Transfers on tensors, as vectorisation by hand leaves them.
stream.executable private @vectors_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%n: index, %from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<?xf32>{%n}
      %out = stream.binding.subspan %to : !stream.binding -> memref<?xf32>{%n}
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %x = iree_codegen.load_from_buffer %in : memref<?xf32> -> tensor<?xf32>
      %empty = tensor.empty(%n) : tensor<?xf32>
      %pad = arith.constant 0.0 : f32
      %squares = scf.for %i = %c0 to %n step %c4 iter_args(%done = %empty) -> tensor<?xf32> {
        %lanes = vector.transfer_read %x[%i], %pad : tensor<?xf32>, vector<4xf32>
        %square = arith.mulf %lanes, %lanes : vector<4xf32>
        %next = vector.transfer_write %square, %done[%i] : vector<4xf32>, tensor<?xf32>
        scf.yield %next : tensor<?xf32>
      }
      iree_codegen.store_to_buffer %squares, %out : tensor<?xf32> into memref<?xf32>
      return
    }
  }
}
// CALL: vectors --input="3xf32=1 2 3" --expected_output="3xf32=1 4 9"
// CALL: vectors --input="10xf32=1 2 3 4 5 6 7 8 9 10" --expected_output="10xf32=1 4 9 16 25 36 49 64 81 100"
func.func @vectors(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %row = arith.constant 4 : index
  %bytes = arith.muli %n, %row : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<?xf32>{%n}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @vectors_kernel::@main(%n : index) {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<?xf32>{%n} in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Buffers that are only loaded and stored, here in place and through two subviews.
stream.executable private @raised_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<4x4xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<4x4xf32>
      %x = iree_codegen.load_from_buffer %in : memref<4x4xf32> -> tensor<4x4xf32>
      %square = linalg.matmul ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
      iree_codegen.store_to_buffer %square, %out : tensor<4x4xf32> into memref<4x4xf32>
      %even = memref.subview %out[0, 0] [2, 4] [2, 1] : memref<4x4xf32> to memref<2x4xf32, strided<[8, 1]>>
      %third = memref.subview %even[1, 0] [1, 4] [1, 1] : memref<2x4xf32, strided<[8, 1]>> to memref<4xf32, strided<[1], offset: 8>>
      %row = iree_codegen.load_from_buffer %third : memref<4xf32, strided<[1], offset: 8>> -> tensor<4xf32>
      %column = memref.subview %out[0, 3] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[4], offset: 3>>
      iree_codegen.store_to_buffer %row, %column : tensor<4xf32> into memref<4xf32, strided<[4], offset: 3>>
      return
    }
  }
}
// CALL: raised --input="4x4xf32=1 2 3 4 0 1 2 3 4 0 1 2 3 4 0 1" --expected_output="4x4xf32=26 22 13 18 17 14 6 16 18 16 14 14 9 18 17 22"
func.func @raised(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 64 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<4x4xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @raised_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<4x4xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A kernel that only copies.
stream.executable private @halves_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>} {
      %in = stream.binding.subspan %from : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xf32>>
      %out = stream.binding.subspan %to : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6xf32>>
      %even = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [3], strides = [2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xf32>> -> tensor<3xf32>
      %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [6], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xf32>> -> tensor<6xf32>
      %end = tensor.extract_slice %all[3] [3] [1] : tensor<6xf32> to tensor<3xf32>
      iree_tensor_ext.dispatch.tensor.store %end, %out, offsets = [0], sizes = [3], strides = [1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6xf32>>
      iree_tensor_ext.dispatch.tensor.store %even, %out, offsets = [3], sizes = [3], strides = [1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6xf32>>
      return
    }
  }
}
// CALL: halves --input="6xf32=1 2 3 4 5 6" --expected_output="6xf32=4 5 6 1 3 5"
func.func @halves(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 24 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<6xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @halves_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<6xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
