// Kernels that are written on buffers.
// COMPILE: --compile-from=stream --verify-each
// COMPILE: --compile-from=stream --target=vmvx

// Dense rows with a tail, and every second element.
stream.executable private @copies_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%n: index, %from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<?x21xf32>{%n}
      %out = stream.binding.subspan %to : !stream.binding -> memref<?x21xf32>{%n}
      %a = memref.subview %in[0, 2] [%n, 19] [1, 1] : memref<?x21xf32> to memref<?x19xf32, strided<[21, 1], offset: 2>>
      %b = memref.subview %out[0, 0] [%n, 19] [1, 1] : memref<?x21xf32> to memref<?x19xf32, strided<[21, 1]>>
      memref.copy %a, %b : memref<?x19xf32, strided<[21, 1], offset: 2>> to memref<?x19xf32, strided<[21, 1]>>
      %c = memref.subview %in[0, 0] [%n, 2] [1, 2] : memref<?x21xf32> to memref<?x2xf32, strided<[21, 2]>>
      %d = memref.subview %out[0, 19] [%n, 2] [1, 1] : memref<?x21xf32> to memref<?x2xf32, strided<[21, 1], offset: 19>>
      linalg.copy ins(%c : memref<?x2xf32, strided<[21, 2]>>) outs(%d : memref<?x2xf32, strided<[21, 1], offset: 19>>)
      return
    }
  }
}
// CALL: copies --input="2x21xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42" --expected_output="2x21xf32=3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 1 3 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 22 24"
// CALL: copies --input="1x21xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21" --expected_output="1x21xf32=3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 1 3"
func.func @copies(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %row = arith.constant 84 : index
  %bytes = arith.muli %n, %row : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<?x21xf32>{%n}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @copies_kernel::@main(%n : index) {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<?x21xf32>{%n} in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A copy of dynamic length through local memory, which is then read backwards.
stream.executable private @local_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%n: index, %from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<?xf32>{%n}
      %out = stream.binding.subspan %to : !stream.binding -> memref<?xf32>{%n}
      %c0 = arith.constant 0 : index
      %local = memref.alloc(%n) : memref<?xf32, #iree_codegen.workgroup_local>
      memref.copy %in, %local : memref<?xf32> to memref<?xf32, #iree_codegen.workgroup_local>
      %length = memref.dim %local, %c0 : memref<?xf32, #iree_codegen.workgroup_local>
      affine.for %i = 0 to %length {
        %x = affine.load %local[symbol(%n) - %i - 1] : memref<?xf32, #iree_codegen.workgroup_local>
        affine.store %x, %out[%i] : memref<?xf32>
      }
      memref.dealloc %local : memref<?xf32, #iree_codegen.workgroup_local>
      return
    }
  }
}
// CALL: local --input="3xf32=1 2 3" --expected_output="3xf32=3 2 1"
// CALL: local --input="19xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19" --expected_output="19xf32=19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1"
func.func @local(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %row = arith.constant 4 : index
  %bytes = arith.muli %n, %row : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<?xf32>{%n}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @local_kernel::@main(%n : index) {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<?xf32>{%n} in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Each workgroup multiplies two rows by the transpose, in local memory.
stream.executable private @product_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    stream.return %c2, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<4x4xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<4x4xf32>
      %id = stream.dispatch.workgroup.id[0] : index
      %row = affine.apply affine_map<(id) -> (id * 2)>(%id)
      %rows = memref.subview %in[%row, 0] [2, 4] [1, 1] : memref<4x4xf32> to memref<2x4xf32, strided<[4, 1], offset: ?>>
      %result = memref.subview %out[%row, 0] [2, 4] [1, 1] : memref<4x4xf32> to memref<2x4xf32, strided<[4, 1], offset: ?>>
      %columns = memref.transpose %in (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32, strided<[1, 4]>>
      %sums = memref.alloca() : memref<2x4xf32, #iree_codegen.workgroup_local>
      %one = arith.constant 1.0 : f32
      linalg.fill ins(%one : f32) outs(%sums : memref<2x4xf32, #iree_codegen.workgroup_local>)
      linalg.matmul ins(%rows, %columns : memref<2x4xf32, strided<[4, 1], offset: ?>>, memref<4x4xf32, strided<[1, 4]>>) outs(%sums : memref<2x4xf32, #iree_codegen.workgroup_local>)
      linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
          ins(%sums : memref<2x4xf32, #iree_codegen.workgroup_local>) outs(%result : memref<2x4xf32, strided<[4, 1], offset: ?>>) {
      ^bb0(%sum: f32, %old: f32):
        %j = linalg.index 1 : index
        %int = arith.index_cast %j : index to i32
        %float = arith.sitofp %int : i32 to f32
        %new = arith.addf %sum, %float : f32
        linalg.yield %new : f32
      }
      return
    }
  }
}
// CALL: product --input="4x4xf32=1 2 3 4 5 6 0 1 2 3 4 5 6 0 1 2" --expected_output="4x4xf32=31 23 43 21 22 64 36 36 41 35 57 30 18 34 29 45"
func.func @product(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 64 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<4x4xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @product_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<4x4xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A product that adds to its output is vectorised. A sum that reads what it writes runs in order.
stream.executable private @steps_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%n: index, %from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<?x5xf32>{%n}
      %out = stream.binding.subspan %to : !stream.binding -> memref<?x5xf32>{%n}
      %twos = memref.alloc() : memref<5x5xf32>
      %two = arith.constant 2.0 : f32
      linalg.fill ins(%two : f32) outs(%twos : memref<5x5xf32>)
      memref.copy %in, %out : memref<?x5xf32> to memref<?x5xf32>
      linalg.matmul ins(%in, %twos : memref<?x5xf32>, memref<5x5xf32>) outs(%out : memref<?x5xf32>)
      %earlier = memref.subview %out[0, 0] [%n, 4] [1, 1] : memref<?x5xf32> to memref<?x4xf32, strided<[5, 1]>>
      %later = memref.subview %out[0, 1] [%n, 4] [1, 1] : memref<?x5xf32> to memref<?x4xf32, strided<[5, 1], offset: 1>>
      linalg.add ins(%earlier, %later : memref<?x4xf32, strided<[5, 1]>>, memref<?x4xf32, strided<[5, 1], offset: 1>>) outs(%later : memref<?x4xf32, strided<[5, 1], offset: 1>>)
      return
    }
  }
}
// CALL: steps --input="1x5xf32=1 2 3 4 5" --expected_output="1x5xf32=31 63 96 130 165"
// CALL: steps --input="7x5xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35" --expected_output="7x5xf32=31 63 96 130 165 86 173 261 350 440 141 283 426 570 715 196 393 591 790 990 251 503 756 1010 1265 306 613 921 1230 1540 361 723 1086 1450 1815"
func.func @steps(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %n = stream.tensor.dim %view[0] : !hal.buffer_view
  %row = arith.constant 20 : index
  %bytes = arith.muli %n, %row : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<?x5xf32>{%n}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @steps_kernel::@main(%n : index) {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<?x5xf32>{%n} in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Reshapes, a buffer made from its parts, and the parts of a view.
stream.executable private @views_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<2x6xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<2x6xf32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c9 = arith.constant 9 : index
      memref.copy %in, %out : memref<2x6xf32> to memref<2x6xf32>
      %flat = memref.collapse_shape %in [[0, 1]] : memref<2x6xf32> into memref<12xf32>
      %cube = memref.expand_shape %out [[0], [1, 2]] output_shape [2, 3, 2] : memref<2x6xf32> into memref<2x3x2xf32>
      %a = memref.load %flat[%c9] : memref<12xf32>
      memref.store %a, %cube[%c0, %c0, %c0] : memref<2x3x2xf32>
      %column = memref.subview %in[1, 3] [1, 2] [1, 2] : memref<2x6xf32> to memref<1x2xf32, strided<[6, 2], offset: 9>>
      %base, %offset, %sizes:2, %strides:2 = iree_codegen.extract_strided_metadata %column : memref<1x2xf32, strided<[6, 2], offset: 9>> -> memref<f32>, index, index, index, index, index
      %other = memref.reinterpret_cast %base to offset: [1], sizes: [3, 3], strides: [3, 1] : memref<f32> to memref<3x3xf32, strided<[3, 1], offset: 1>>
      %b = memref.load %other[%c2, %c1] : memref<3x3xf32, strided<[3, 1], offset: 1>>
      memref.store %b, %out[%c1, %c1] : memref<2x6xf32>
      %digits = affine.apply affine_map<(a, b, c) -> (a * 100 + b * 10 + c)>(%offset, %sizes#1, %strides#0)
      %int = arith.index_cast %digits : index to i32
      %c = arith.sitofp %int : i32 to f32
      memref.store %c, %out[%c1, %c2] : memref<2x6xf32>
      return
    }
  }
}
// CALL: views --input="2x6xf32=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="2x6xf32=10 2 3 4 5 6 7 9 926 10 11 12"
func.func @views(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 48 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<2x6xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @views_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<2x6xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// Padding, a column, masks, one element in all lanes, and writes that stop at the end.
stream.executable private @transfers_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<5x4xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<5x4xf32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %zero = arith.constant 0.0 : f32
      %pad = arith.constant -1.0 : f32
      linalg.fill ins(%zero : f32) outs(%out : memref<5x4xf32>)
      %padded = vector.transfer_read %in[%c0, %c2], %pad : memref<5x4xf32>, vector<4xf32>
      vector.transfer_write %padded, %out[%c0, %c0] {in_bounds = [true]} : vector<4xf32>, memref<5x4xf32>
      %column = vector.transfer_read %in[%c2, %c1], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<5x4xf32>, vector<4xf32>
      vector.transfer_write %column, %out[%c1, %c0] : vector<4xf32>, memref<5x4xf32>
      %two = vector.create_mask %c2 : vector<4xi1>
      %nines = arith.constant dense<9.0> : vector<4xf32>
      %masked = vector.mask %two, %nines { vector.transfer_read %in[%c1, %c0], %pad : memref<5x4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
      vector.store %masked, %out[%c2, %c0] : memref<5x4xf32>, vector<4xf32>
      %repeated = vector.transfer_read %in[%c1, %c2], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (0)>} : memref<5x4xf32>, vector<4xf32>
      vector.transfer_write %repeated, %out[%c3, %c3] {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<5x4xf32>
      %last = vector.load %in[%c4, %c0] : memref<5x4xf32>, vector<4xf32>
      vector.transfer_write %last, %out[%c3, %c0], %two : vector<4xf32>, memref<5x4xf32>
      %product = vector.mask %two { vector.reduction <mul>, %last : vector<4xf32> into f32 } : vector<4xi1> -> f32
      memref.store %product, %out[%c4, %c0] : memref<5x4xf32>
      return
    }
  }
}
// CALL: transfers --input="5x4xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20" --expected_output="5x4xf32=3 4 -1 -1 10 14 18 -1 5 6 9 9 17 18 0 7 306 0 0 7"
func.func @transfers(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 80 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<5x4xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @transfers_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<5x4xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A loop swaps a row and a column, and a branch chooses one of them.
stream.executable private @swaps_kernel {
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
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      memref.copy %in, %out : memref<3x3xf32> to memref<3x3xf32>
      %row = memref.subview %out[0, 0] [1, 3] [1, 1] : memref<3x3xf32> to memref<3xf32, strided<[1]>>
      %column = memref.subview %out[0, 2] [3, 1] [1, 1] : memref<3x3xf32> to memref<3xf32, strided<[3], offset: 2>>
      %first = memref.cast %row : memref<3xf32, strided<[1]>> to memref<3xf32, strided<[?], offset: ?>>
      %second = memref.cast %column : memref<3xf32, strided<[3], offset: 2>> to memref<3xf32, strided<[?], offset: ?>>
      %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %first, %b = %second) -> (memref<3xf32, strided<[?], offset: ?>>, memref<3xf32, strided<[?], offset: ?>>) {
        %x = memref.load %a[%c1] : memref<3xf32, strided<[?], offset: ?>>
        %y = memref.load %b[%c0] : memref<3xf32, strided<[?], offset: ?>>
        %sum = arith.addf %x, %y : f32
        memref.store %sum, %b[%c0] : memref<3xf32, strided<[?], offset: ?>>
        scf.yield %b, %a : memref<3xf32, strided<[?], offset: ?>>, memref<3xf32, strided<[?], offset: ?>>
      }
      %zero = arith.constant 0.0 : f32
      %corner = memref.load %in[%c0, %c0] : memref<3x3xf32>
      %is_positive = arith.cmpf ogt, %corner, %zero : f32
      %chosen = arith.select %is_positive, %last#0, %last#1 : memref<3xf32, strided<[?], offset: ?>>
      memref.store %zero, %chosen[%c2] : memref<3xf32, strided<[?], offset: ?>>
      return
    }
  }
}
// CALL: swaps --input="3x3xf32=1 2 3 4 5 6 7 8 9" --expected_output="3x3xf32=7 2 7 4 5 6 7 8 0"
// CALL: swaps --input="3x3xf32=-1 -2 -3 -4 -5 -6 -7 -8 -9" --expected_output="3x3xf32=-7 -2 0 -4 -5 -6 -7 -8 -9"
func.func @swaps(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 36 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<3x3xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @swaps_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<3x3xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A boolean takes a byte.
stream.executable private @booleans_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<2x3xi1>
      %out = stream.binding.subspan %to : !stream.binding -> memref<2x3xi1>
      %local = memref.alloc() : memref<2x3xi1>
      memref.copy %in, %local : memref<2x3xi1> to memref<2x3xi1>
      %true = arith.constant true
      linalg.map ins(%local : memref<2x3xi1>) outs(%out : memref<2x3xi1>) (%x: i1, %old: i1) {
        %not = arith.xori %x, %true : i1
        linalg.yield %not : i1
      }
      return
    }
  }
}
// CALL: booleans --input="2x3xi1=1 0 0 1 1 0" --expected_output="2x3xi1=0 1 1 0 0 1"
func.func @booleans(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 6 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<2x3xi1>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @booleans_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<2x3xi1> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// A bf16 is an integer in memory.
stream.executable private @short_floats_kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<3xbf16>
      %out = stream.binding.subspan %to : !stream.binding -> memref<3xbf16>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %pad = arith.constant 0.5 : bf16
      %x = vector.transfer_read %in[%c1], %pad : memref<3xbf16>, vector<4xbf16>
      %twice = arith.addf %x, %x : vector<4xbf16>
      vector.transfer_write %twice, %out[%c0] : vector<4xbf16>, memref<3xbf16>
      return
    }
  }
}
// CALL: short_floats --input="3xbf16=1 2 3" --expected_output="3xbf16=4 6 1"
func.func @short_floats(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 6 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<3xbf16>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @short_floats_kernel::@main {ro %in[%c0 for %bytes], rw %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<3xbf16> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
