// An inner_tiled on vectors in a kernel that is written on buffers, with its instruction and without.
// COMPILE: --compile-from=stream --verify-each
// COMPILE: --compile-from=stream --target=x86-64-v2
// COMPILE: --compile-from=stream --target=vmvx

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) {
      %in = stream.binding.subspan %from : !stream.binding -> memref<2x24xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<32xf32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c8 = arith.constant 8 : index
      %ones = arith.constant dense<1.0> : vector<2x1x2x8xf32>
      %all = scf.for %i = %c0 to %c2 step %c1 iter_args(%c = %ones) -> vector<2x1x2x8xf32> {
        %left = vector.load %in[%i, %c0] : memref<2x24xf32>, vector<8xf32>
        %right = vector.load %in[%i, %c8] : memref<2x24xf32>, vector<16xf32>
        %a = vector.shape_cast %left : vector<8xf32> to vector<2x2x2x1xf32>
        %b = vector.shape_cast %right : vector<16xf32> to vector<1x2x8x1xf32>
        %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {
            indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
            iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
            kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
            semantics = #iree_cpu.mma_semantics<>} : vector<2x2x2x1xf32>, vector<1x2x8x1xf32> into vector<2x1x2x8xf32>
        scf.yield %sums : vector<2x1x2x8xf32>
      }
      %flat = vector.shape_cast %all : vector<2x1x2x8xf32> to vector<32xf32>
      vector.store %flat, %out[%c0] : memref<32xf32>, vector<32xf32>
      return
    }
  }
}

// CALL: product --input="2x24xf32=3 1 0 -2 -2 -4 -4 -4 -3 3 1 4 0 1 4 2 1 0 1 4 -2 3 2 -4 -1 3 0 -4 2 2 3 -3 -4 3 -4 0 -4 -2 0 -1 -1 -4 -4 -3 -4 2 0 1" --expected_output="32xf32=-4 7 8 13 5 6 13 8 -12 29 4 9 9 -18 1 4 -8 -11 -25 -32 -11 -11 -15 14 4 7 -3 -22 13 -25 -23 4"
func.func @product(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %read = arith.constant 192 : index
  %bytes = arith.constant 128 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<2x24xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {ro %in[%c0 for %read], wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<32xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
