// Functions on plain tensors mean the same once they are tiled.
// PREPARE: --iree-llvmcpu-tile --canonicalize --cse

// Two workgroups, three blocks of the reduction, and a low last register tile.
// CALL: product --input="5x7xf32=0 0 2 3 -3 -2 2 3 -2 -1 3 -1 -2 2 -2 -1 1 0 -3 -3 3 2 2 0 2 -1 0 2 -3 -1 -3 0 3 -3 -1" --input="7x6xf32=-1 3 -2 0 -2 -3 2 -3 -2 0 0 -3 3 2 3 -3 2 -1 0 3 -2 2 -2 -1 3 -1 0 -1 -3 -1 1 0 2 -1 1 2 3 -1 -3 2 0 3" --expected_output="5x6xf32=1 14 -10 9 5 0 -9 21 -21 16 -13 -2 0 -1 -6 9 12 14 5 5 -18 9 -5 -7 -5 -14 -4 7 -12 3"
func.func @product(%a: tensor<5x7xf32>, %b: tensor<7x6xf32>) -> tensor<5x6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<5x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x6xf32>) -> tensor<5x6xf32>
  %c = linalg.matmul {lowering_config = #iree_cpu.lowering_config<distribution = [5, 4, 0], cache_reduction = [0, 0, 3], vector_common_parallel = [2, 4, 0], vector_reduction = [0, 0, 1]>}
      ins(%a, %b : tensor<5x7xf32>, tensor<7x6xf32>) outs(%zeros : tensor<5x6xf32>) -> tensor<5x6xf32>
  return %c : tensor<5x6xf32>
}

// Two configured ops of dynamic size, both of which start from the same argument.
// CALL: chain --input="5x3xf32=0 -1 -3 0 1 2 2 -2 1 2 -2 -1 2 1 0" --input="3x9xf32=1 0 3 2 -3 -2 0 2 -3 1 2 2 3 -2 0 2 -1 -2 0 -3 -2 2 1 3 2 3 -1" --input="5x9xf32=0 1 -2 3 -3 2 1 -2 2 -1 2 3 -2 0 -2 1 1 2 2 3 3 3 -2 -3 0 -1 3 2 -1 1 1 3 -3 0 1 0 3 3 2 0 3 -3 1 -2 -2" --expected_output="5x9xf32=0 8 -4 -18 12 -14 -7 20 14 0 -4 3 -10 0 -8 7 6 -4 4 -12 9 9 6 12 0 -8 0 4 2 5 -3 0 30 0 4 0 18 15 20 0 -15 21 3 -2 20"
// CALL: chain --input="1x1xf32=1" --input="1x1xf32=2" --input="1x1xf32=3" --expected_output="1x1xf32=15"
func.func @chain(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %d = linalg.matmul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[4, 8, 0], [0, 0, 2], [2, 4, 1]]>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %e = linalg.mul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 8], [0, 4]]>}
      ins(%d, %c : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %e : tensor<?x?xf32>
}

// A reduction in a loop, which reads a scalar of its function.
// CALL: in_a_loop --input="3x7xf32=-2 3 2 -1 -3 2 2 0 -2 -2 -1 2 -1 -3 1 2 -2 0 -1 0 -3" --input="3xf32=1 -2 0" --input=1.5 --expected_output="3xf32=10 -23 -9"
func.func @in_a_loop(%x: tensor<3x7xf32>, %first: tensor<3xf32>, %scale: f32) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %last = scf.for %trip = %c0 to %c2 step %c1 iter_args(%sums = %first) -> tensor<3xf32> {
    %next = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"],
        compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0], [0, 4]]>,
          translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>}
        ins(%x : tensor<3x7xf32>) outs(%sums : tensor<3xf32>) {
    ^bb0(%element: f32, %sum: f32):
      %scaled = arith.mulf %element, %scale : f32
      %more = arith.addf %sum, %scaled : f32
      linalg.yield %more : f32
    } -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %last : tensor<3xf32>
}

// Tiling keeps the checks of sizes, and a hand-written dispatch beside the op does not stop it.
// FAILS: "does not fit the other operands" chain --input=2x3xf32=1 --input=2x2xf32=1 --input=2x2xf32=1
// CALL: window --input="5xf32=1 2 3 4 5" --input="2xf32=1 10" --input=4xf32=0 --expected_output="4xf32=-21 -32 -43 -54"
// FAILS: "axis 0 of operand 0 does not fit" window --input=4xf32=1 --input=2xf32=1 --input=4xf32=0
func.func @window(%x: tensor<?xf32>, %w: tensor<2xf32>, %first: tensor<4xf32>) -> tensor<4xf32> {
  %sums = linalg.conv_1d {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0]]>}
      ins(%x, %w : tensor<?xf32>, tensor<2xf32>) outs(%first : tensor<4xf32>) -> tensor<4xf32>
  %negated = flow.dispatch.workgroups(%sums) : (tensor<4xf32>) -> %sums = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
    %old = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>> -> tensor<4xf32>
    %new = arith.negf %old : tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>
    flow.return
  }
  return %negated : tensor<4xf32>
}
