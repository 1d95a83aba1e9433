// The tiling passes in other orders than the usual one, which then finishes the work.

// Without tiles of one vector.
// CALL: vectors_at_once --input="5x11xf32=-5 -2 1 4 -4 -1 2 5 -3 0 3 2 5 -3 0 3 -5 -2 1 4 -4 -1 -2 1 4 -4 -1 2 5 -3 0 3 -5 5 -3 0 3 -5 -2 1 4 -4 -1 2 1 4 -4 -1 2 5 -3 0 3 -5 -2" --expected_output="5x11xf32=-10 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -3 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -3 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 -7"
func.func @vectors_at_once(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %lowest = arith.constant -100.0 : f32
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %first = tensor.splat %lowest[%rows] : tensor<?xf32>
  %maxima = linalg.reduce {arith.maximumf} ins(%x : tensor<?x?xf32>) outs(%first : tensor<?xf32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"],
      compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0], [0, 4]]>,
        translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-generic-vectorization">>>}
      ins(%maxima : tensor<?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%most: f32, %a: f32):
    %b = arith.subf %a, %most : f32
    linalg.yield %b : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// Tiles outside any scf.forall.
// CALL: grid_first --input="5x11xf32=-5 -2 1 4 -4 -1 2 5 -3 0 3 2 5 -3 0 3 -5 -2 1 4 -4 -1 -2 1 4 -4 -1 2 5 -3 0 3 -5 5 -3 0 3 -5 -2 1 4 -4 -1 2 1 4 -4 -1 2 5 -3 0 3 -5 -2" --expected_output="5x11xf32=-10 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -3 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -3 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 -7"
func.func @grid_first(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %lowest = arith.constant -100.0 : f32
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %first = tensor.splat %lowest[%rows] : tensor<?xf32>
  %maxima = linalg.reduce {arith.maximumf} ins(%x : tensor<?x?xf32>) outs(%first : tensor<?xf32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"],
      compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0], [0, 4]]>,
        translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-tile-and-distribute-to-workgroups-using-forall-op,iree-codegen-reconcile-translation-info">>>}
      ins(%maxima : tensor<?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%most: f32, %a: f32):
    %b = arith.subf %a, %most : f32
    linalg.yield %b : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// Other passes move the arithmetic of tiles.
// CALL: cleaned_between --input="5x11xf32=-5 -2 1 4 -4 -1 2 5 -3 0 3 2 5 -3 0 3 -5 -2 1 4 -4 -1 -2 1 4 -4 -1 2 5 -3 0 3 -5 5 -3 0 3 -5 -2 1 4 -4 -1 2 1 4 -4 -1 2 5 -3 0 3 -5 -2" --expected_output="5x11xf32=-10 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -3 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -7 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 0 -8 -5 -2 -10 -7 -4 -1 -9 -6 -3 -4 -1 -9 -6 -3 0 -8 -5 -2 -10 -7"
func.func @cleaned_between(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %lowest = arith.constant -100.0 : f32
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %first = tensor.splat %lowest[%rows] : tensor<?xf32>
  %maxima = linalg.reduce {arith.maximumf} ins(%x : tensor<?x?xf32>) outs(%first : tensor<?xf32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"],
      compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0], [0, 4]]>,
        translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"iree-codegen-tile-and-distribute-to-workgroups-using-forall-op,cse,iree-llvmcpu-tile,canonicalize,loop-invariant-code-motion,iree-llvmcpu-tile">>>}
      ins(%maxima : tensor<?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%most: f32, %a: f32):
    %b = arith.subf %a, %most : f32
    linalg.yield %b : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
