// Microkernels on tensors. Some compute other things than their ops say, to show that they ran, and on which tiles.

// CALL: product --input=70 --input=131 --input=9 --expected_output=i32=0
// CALL: product --input=1 --input=1 --input=1 --expected_output=i32=0
// CALL: product --input=0 --input=5 --input=3 --expected_output=i32=0
// CALL: product --input=5 --input=3 --input=0 --expected_output=i32=0
func.func @product(%m: index, %n: index, %k: index) -> tensor<i32> {
  %a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %c = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %found = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"by_steps", tensor>,
      lowering_config = #iree_codegen.lowering_config<tile_sizes = [[16, 32, 0]]>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wanted = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %count = call @count_differences(%found, %wanted) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<i32>
  return %count : tensor<i32>
}

func.func private @by_steps(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %k = tensor.dim %a, %c1 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %sums = scf.for %at = %c0 to %k step %c4 iter_args(%so_far = %c) -> tensor<?x?xf32> {
    %steps = affine.min affine_map<(at)[k] -> (4, k - at)>(%at)[%k]
    %left = tensor.extract_slice %a[0, %at] [%m, %steps] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %right = tensor.extract_slice %b[%at, 0] [%steps, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %next = func.call @multiply(%left, %right, %so_far) : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  }
  return %sums : tensor<?x?xf32>
}

func.func private @multiply(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sums = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %sums : tensor<?x?xf32>
}

// The function's static size is the tile.
// CALL: pairs --input="6xi32=1 2 3 4 5 6" --expected_output="6xi32=2 1 4 3 6 5"
// FAILS: "failed" pairs --input="3xi32=1 2 3"
func.func @pairs(%x: tensor<?xi32>) -> tensor<?xi32> {
  %y = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"swap", tensor>}
      ins(%x : tensor<?xi32>) outs(%x : tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}

func.func private @swap(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %swapped = linalg.generic {indexing_maps = [affine_map<(i) -> (1 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<2xi32>) outs(%y : tensor<2xi32>) {
  ^bb0(%element: i32, %unused: i32):
    linalg.yield %element : i32
  } -> tensor<2xi32>
  return %swapped : tensor<2xi32>
}

// The operands keep the layout that the program gives them, which a convolution's would not.
// CALL: convolution --input="1x1x2x2xf32=1 2 3 4" --input="2x1x1x1xf32=1 10" --expected_output="1x2x2x2xf32=2 4 6 8 20 40 60 80"
func.func @convolution(%image: tensor<1x1x2x2xf32>, %filter: tensor<2x1x1x1xf32>) -> tensor<1x2x2x2xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x2x2x2xf32>
  %y = linalg.conv_2d_nchw_fchw {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"doubled", tensor>}
      ins(%image, %filter : tensor<1x1x2x2xf32>, tensor<2x1x1x1xf32>) outs(%zeros : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

func.func private @doubled(%image: tensor<1x1x2x2xf32>, %filter: tensor<1x1x1x1xf32>, %sums: tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%image, %filter : tensor<1x1x2x2xf32>, tensor<1x1x1x1xf32>) outs(%sums : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  %twice = arith.addf %y, %y : tensor<1x1x2x2xf32>
  return %twice : tensor<1x1x2x2xf32>
}

// A scalar input, two results, and a transposed one.
// CALL: two --input="2x3xf32=1 2 3 4 5 6" --input=10 --expected_output="2x3xf32=11 12 13 14 15 16" --expected_output="3x2xf32=2 2 2 2 1 1"
func.func @two(%x: tensor<2x3xf32>, %by: f32) -> (tensor<2x3xf32>, tensor<3x2xf32>) {
  %first = tensor.empty() : tensor<2x3xf32>
  %second = tensor.empty() : tensor<3x2xf32>
  %y:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"], iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"shift_and_measure", tensor>,
      lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 2]]>}
      ins(%x, %by : tensor<2x3xf32>, f32) outs(%first, %second : tensor<2x3xf32>, tensor<3x2xf32>) {
  ^bb0(%element: f32, %scalar: f32, %unused: f32, %other: f32):
    linalg.yield %element, %scalar : f32, f32
  } -> (tensor<2x3xf32>, tensor<3x2xf32>)
  return %y#0, %y#1 : tensor<2x3xf32>, tensor<3x2xf32>
}

func.func private @shift_and_measure(%x: tensor<?x?xf32>, %by: f32, %y: tensor<?x?xf32>, %z: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c1 = arith.constant 1 : index
  %all = linalg.fill ins(%by : f32) outs(%y : tensor<?x?xf32>) -> tensor<?x?xf32>
  %shifted = arith.addf %x, %all : tensor<?x?xf32>
  %width = tensor.dim %x, %c1 : tensor<?x?xf32>
  %integer = arith.index_cast %width : index to i32
  %number = arith.sitofp %integer : i32 to f32
  %widths = linalg.fill ins(%number : f32) outs(%z : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %shifted, %widths : tensor<?x?xf32>, tensor<?x?xf32>
}

// Small whole numbers, so that every order of summing gives the same result.
func.func private @numbers(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %numbers = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%empty : tensor<?x?xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %mixed = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3 + (i + j) floordiv 5) mod 11 - 5)>(%i, %j)
    %integer = arith.index_cast %mixed : index to i32
    %number = arith.sitofp %integer : i32 to f32
    linalg.yield %number : f32
  } -> tensor<?x?xf32>
  %hidden = util.optimization_barrier %numbers : tensor<?x?xf32>
  return %hidden : tensor<?x?xf32>
}

func.func private @count_differences(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<i32> {
  %none = arith.constant dense<0> : tensor<i32>
  %count = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]} ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%none : tensor<i32>) {
  ^bb0(%x: f32, %y: f32, %sum: i32):
    %differs = arith.cmpf une, %x, %y : f32
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %sum, %one : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %count : tensor<i32>
}
