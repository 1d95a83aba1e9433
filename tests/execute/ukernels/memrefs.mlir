// COMPILE:
// COMPILE: --target=vmvx

// Microkernels on memrefs. Some compute other things than their ops say, to show that they ran, and on which tiles.

!view = memref<?x?xf32, strided<[?, ?], offset: ?>>

// CALL: in_place --input=70 --input=131 --input=9 --expected_output=i32=0
// CALL: in_place --input=1 --input=1 --input=1 --expected_output=i32=0
// CALL: in_place --input=0 --input=5 --input=3 --expected_output=i32=0
// CALL: in_place --input=5 --input=3 --input=0 --expected_output=i32=0
func.func @in_place(%m: index, %n: index, %k: index) -> tensor<i32> {
  %a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %c = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %found = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"on_views", memref>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wanted = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %count = call @count_differences(%found, %wanted) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<i32>
  return %count : tensor<i32>
}

func.func private @on_views(%a: !view, %b: !view, %c: !view) {
  linalg.matmul ins(%a, %b : !view, !view) outs(%c : !view)
  return
}

// Dense types are given copies.
// CALL: on_copies --input=19 --input=37 --input=5 --expected_output=i32=0
func.func @on_copies(%m: index, %n: index, %k: index) -> tensor<i32> {
  %a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %c = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %found = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"on_dense", memref>,
      lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 16]]>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wanted = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %count = call @count_differences(%found, %wanted) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<i32>
  return %count : tensor<i32>
}

func.func private @on_dense(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %c, %c0 : memref<?x?xf32>
  %n = memref.dim %c, %c1 : memref<?x?xf32>
  %k = memref.dim %a, %c1 : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    scf.for %step = %c0 to %k step %c1 {
      %x = memref.load %a[%i, %step] : memref<?x?xf32>
      %y = memref.load %b[%step, %j] : memref<?x?xf32>
      %sum = memref.load %c[%i, %j] : memref<?x?xf32>
      %next = math.fma %x, %y, %sum : f32
      memref.store %next, %c[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CALL: vectors --input="2x8xf32=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16" --expected_output="2x8xf32=4 3 2 1 8 7 6 5 12 11 10 9 16 15 14 13"
func.func @vectors(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %empty = tensor.empty() : tensor<2x8xf32>
  %y = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"reverse", memref>}
      ins(%x : tensor<2x8xf32>) outs(%empty : tensor<2x8xf32>) -> tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}

!four = memref<1x4xf32, strided<[?, 1], offset: ?>>

func.func private @reverse(%x: !four, %y: !four) {
  %c0 = arith.constant 0 : index
  %lanes = vector.load %x[%c0, %c0] : !four, vector<4xf32>
  %reversed = vector.shuffle %lanes, %lanes [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  vector.store %reversed, %y[%c0, %c0] : !four, vector<4xf32>
  return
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
