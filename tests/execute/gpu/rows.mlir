// COMPILE: --target=gfx942

// The largest is at each multiple of 700 from 1400 on, so threads of several subgroups tie, and the first of them wins.
// CALL: first_largest --input=5000 --input=-1 --expected_output=f32=2 --expected_output=i32=1400
// CALL: first_largest --input=1401 --input=-1 --expected_output=f32=2 --expected_output=i32=1400
// CALL: first_largest --input=1400 --input=-1 --expected_output=f32=1 --expected_output=i32=0
// CALL: first_largest --input=0 --input=-1 --expected_output=f32=-inf --expected_output=i32=-7
// From 3001 on all are NaN, which is never larger.
// CALL: first_largest --input=5000 --input=3001 --expected_output=f32=2 --expected_output=i32=1400
func.func @first_largest(%length: index, %nans: index) -> (tensor<f32>, tensor<i32>) {
  %row = func.call @row(%length, %nans) : (index, index) -> tensor<?xf32>
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-7> : tensor<i32>
  %best:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"],
      lowering_config = #iree_gpu.lowering_config<{thread = [4]}>}
      ins(%row : tensor<?xf32>) outs(%lowest, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%new: f32, %old: f32, %place: i32):
    %index = linalg.index 0 : index
    %here = arith.index_cast %index : index to i32
    %wins = arith.cmpf ogt, %new, %old : f32
    %value = arith.select %wins, %new, %old : f32
    %position = arith.select %wins, %here, %place : i32
    linalg.yield %value, %position : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#0, %best#1 : tensor<f32>, tensor<i32>
}

// Here the highest position wins a tie, but the first NaN beats all. The 100 threads make no whole subgroups.
// CALL: last_largest --input=5000 --input=-1 --expected_output=i32=4900
// CALL: last_largest --input=5000 --input=3001 --expected_output=i32=3001
func.func @last_largest(%length: index, %nans: index) -> tensor<i32> {
  %row = func.call @row(%length, %nans) : (index, index) -> tensor<?xf32>
  %lowest = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-7> : tensor<i32>
  %best:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"],
      compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{partial_reduction = [300]}>,
        translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [50, 2]>>}
      ins(%row : tensor<?xf32>) outs(%lowest, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%new: f32, %old: f32, %place: i32):
    %index = linalg.index 0 : index
    %here = arith.index_cast %index : index to i32
    %larger = arith.cmpf ogt, %old, %new : f32
    %is_nan = arith.cmpf une, %old, %old : f32
    %stays = arith.ori %larger, %is_nan : i1
    %equal = arith.cmpf oeq, %old, %new : f32
    %later = arith.cmpi sgt, %place, %here : i32
    %wins_tie = arith.andi %equal, %later : i1
    %keeps = arith.ori %stays, %wins_tie : i1
    %value = arith.select %stays, %old, %new : f32
    %position = arith.select %keeps, %place, %here : i32
    linalg.yield %value, %position : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#1 : tensor<i32>
}

func.func private @row(%length: index, %nans: index) -> tensor<?xf32> {
  %row = tensor.generate %length {
  ^bb0(%i: index):
    %zero = arith.constant 0 : index
    %period = arith.constant 700 : index
    %one = arith.constant 1.0 : f32
    %two = arith.constant 2.0 : f32
    %nan = arith.constant 0x7FC00000 : f32
    %phase = arith.remui %i, %period : index
    %is_multiple = arith.cmpi eq, %phase, %zero : index
    %is_late = arith.cmpi ugt, %i, %period : index
    %is_peak = arith.andi %is_multiple, %is_late : i1
    %number = arith.select %is_peak, %two, %one : f32
    %is_nan = arith.cmpi uge, %i, %nans : index
    %element = arith.select %is_nan, %nan, %number : f32
    tensor.yield %element : f32
  } : tensor<?xf32>
  %stored = util.optimization_barrier %row : tensor<?xf32>
  return %stored : tensor<?xf32>
}

// The example of the manual.
// CALL: sums --input=5x300xf32=0.5 --expected_output=5xf32=150
// CALL: sums --input=1x3xf32=2 --expected_output=1xf32=6
// CALL: sums --input=2x0xf32= --expected_output=2xf32=0
// CALL: sums --input=0x9xf32= --expected_output=0xf32=
#config = #iree_codegen.compilation_info<
  lowering_config = #iree_gpu.lowering_config<{workgroup = [4, 0], subgroup = [1, 0], thread = [0, 4]}>,
  translation_info = <pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64>>
func.func @sums(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %first : tensor<?x?xf32>
  %zeros = tensor.splat %zero[%rows] : tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1] {compilation_info = #config}
  return %sums : tensor<?xf32>
}
