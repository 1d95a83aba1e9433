// A distributed inner_tiled in the code of one thread. Each lane stores its sums, in both of their layouts.
// COMPILE: --compile-from=stream --target=gfx942 --verify-each

#maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]
#in_lanes = #iree_gpu.mma_semantics<distributed = true, opaque = false>
#one_wave = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64, 1, 1] subgroup_size = 64>

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) attributes {translation_info = #one_wave} {
      %in = stream.binding.subspan %from : !stream.binding -> memref<2x64xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<2x64x4xf32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %lane = gpu.thread_id x
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      %a = vector.load %in[%c0, %lane] : memref<2x64xf32>, vector<1xf32>
      %b = vector.load %in[%c1, %lane] : memref<2x64xf32>, vector<1xf32>
      %down = iree_codegen.inner_tiled ins(%a, %b) outs(%zeros) {indexing_maps = #maps, iterator_types = [],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x4_F32>, semantics = #in_lanes}
          : vector<1xf32>, vector<1xf32> into vector<4xf32>
      %across = iree_codegen.inner_tiled ins(%a, %b) outs(%zeros) {indexing_maps = #maps, iterator_types = [],
          kind = #iree_gpu.mma_layout<MFMA_F32_16x16x4_F32, col_major = true>, semantics = #in_lanes}
          : vector<1xf32>, vector<1xf32> into vector<4xf32>
      vector.store %down, %out[%c0, %lane, %c0] : memref<2x64x4xf32>, vector<4xf32>
      vector.store %across, %out[%c1, %lane, %c0] : memref<2x64x4xf32>, vector<4xf32>
      return
    }
  }
}

// CALL: product --input="2x64xf32=-5 -4 -2 1 4 -3 2 -4 2 -2 5 2 0 -2 -3 -3 -3 -2 0 2 5 -2 2 -4 2 -3 4 1 -2 -4 -5 5 5 -5 -4 -2 1 4 -3 2 -4 2 -2 5 2 0 -2 -3 -3 -3 -2 0 2 5 -2 2 -4 2 -3 4 1 -2 -4 -5 -5 -3 0 4 -3 2 -3 3 -1 -4 4 2 1 0 0 1 2 4 -4 -1 3 -3 2 -3 4 0 -3 -5 4 3 3 3 4 -5 -3 0 4 -3 2 -3 3 -1 -4 4 2 1 0 0 1 2 4 -4 -1 3 -3 2 -3 4 0 -3 -5 4 3 3" --expected_output="2x64x4xf32=36 -7 -8 -9 -28 23 22 15 -15 11 4 -2 -5 -2 0 2 29 -11 -8 -5 -25 4 2 2 28 7 4 -3 -27 3 2 3 17 -10 -4 1 3 9 4 -2 -31 10 8 6 34 -9 -14 -16 8 -7 0 5 -16 -23 -12 4 -18 -15 -6 6 -23 -19 -8 7 -4 32 -20 22 7 -9 13 -10 -15 16 -7 18 3 -30 14 -20 5 14 -10 6 -4 3 1 4 -6 -2 -2 2 -2 -5 5 -2 13 -8 3 -12 -9 28 -13 22 -3 -22 14 -12 -19 5 -12 14 16 -28 14 -26 24 18 -5 -2 21 9 0 -6 25 6 2 -10 -26 14 -28 16 14 -12 5 -19 -12 14 -22 -3 22 -13 28 -9 -12 3 -8 13 -2 5 -5 -2 2 -2 -2 -6 4 1 3 -4 6 -10 14 5 -20 14 -30 3 18 -7 16 -15 -10 13 -9 7 22 -20 32 -4 -14 1 -2 24 -6 -3 3 15 -4 -5 8 17 5 0 -7 8 -16 -14 -9 34 6 8 10 -31 -2 4 9 3 1 -4 -10 17 3 2 3 -27 -3 4 7 28 2 2 4 -25 -5 -8 -11 29 2 0 -2 -5 -2 4 11 -15 15 22 23 -28 -9 -8 -7 36 0 -20 -33 -8 -3 -18 -27 0 -3 -20 -30 -3 36 -28 -15 -5 -7 23 11 -2 -8 22 4 0 -9 15 -2 2 -4 7 -15 3 32 -9 16 -30 -20 13 -7 14 22 -10 18 -20 -26 14 -12 22 14 -12 14 -13 -28 5 -22 28 16 -19 -3 -9 5 -16 6 -2 0 -14 8 4 -7 -9 10 9 8 34 -31 3 29 -25 28 -27 -11 4 7 3 -8 2 4 2 -5 2 -3 3 5 -4 -6 -2 14 3 -2 -5 -10 1 -2 5 6 4 2 -2 -12 -2 2 4 3 5 -2 1 -8 -5 -2 3 13 -2 -6 -4 1 3 -3 2 -4 2 4 2 -10 3 7 4 17 -27 28 -25 17 3 -31 34 -10 9 10 -9 -4 4 8 -14 1 -2 6 -16 13 -9 -3 -19 -8 28 -22 5 3 -13 14 -12 -12 22 -12 14 6 -20 18 -10 -10 14 -7 13 14 -30 16 -9 5 3 -15 7 -5 2 -2 15 -8 0 4 22 -11 -2 11 23 29 -5 -15 -28 8 -16 -18 -23 -7 -23 -15 -19 0 -12 -6 -8 5 4 6 7 16 24 21 25 -28 18 9 6 14 -5 0 2 -26 -2 -6 -10 22 -14 -6 -4 -20 1 -3 -5 32 -2 3 8 -4 24 15 17 -9 0 -3 -3 -8 -20 -18 -20 -7 -33 -27 -30 36 -8 0 -3"
func.func @product(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %read = arith.constant 512 : index
  %bytes = arith.constant 2048 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<2x64xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {ro %in[%c0 for %read], wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<2x64x4xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
