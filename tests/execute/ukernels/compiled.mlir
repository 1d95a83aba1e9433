// Microkernels in LLVM IR. twice.bc is twice.ll, assembled by LLVM 19.

module attributes {hal.executable.objects = [#hal.executable.object<{path = "compiled.ll"}>]} {

// CALL: product --input=70 --input=131 --input=9 --expected_output=i32=0
// CALL: product --input=1 --input=1 --input=1 --expected_output=i32=0
// CALL: product --input=0 --input=5 --input=3 --expected_output=i32=0
// CALL: product --input=5 --input=3 --input=0 --expected_output=i32=0
func.func @product(%m: index, %n: index, %k: index) -> tensor<i32> {
  %a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %c = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %found = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul", bitcode>}
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wanted = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %count = call @count_differences(%found, %wanted) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<i32>
  return %count : tensor<i32>
}

// CALL: from_bitcode --input="5xi16=1 2 3 4 5" --expected_output="5xi16=2 4 6 8 10"
func.func @from_bitcode(%x: tensor<5xi16>) -> tensor<5xi16> {
  %y = iree_codegen.ukernel.generic {hal.executable.objects = [#hal.executable.object<{path = "twice.bc"}>]} "twice"
      outs(%x : tensor<5xi16>) strided_dims([[]]) -> tensor<5xi16>
  return %y : tensor<5xi16>
}

// The argument keeps its value.
// CALL: optional --input="3xf32=1 2 3" --expected_output="3xf32=1.5 2.5 3.5" --expected_output="3xf32=2 4 6" --expected_output="3xf32=1 2 3"
func.func @optional(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %null = iree_codegen.null_pointer
  %without = iree_codegen.ukernel.generic "add" ins(%null : !iree_codegen.null_pointer) outs(%x : tensor<?xf32>)
      (%n, %half : index, f32) strided_dims([[]]) -> tensor<?xf32>
  %with = iree_codegen.ukernel.generic "add" ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>)
      (%n, %half : index, f32) strided_dims([[], []]) -> tensor<?xf32>
  return %without, %with, %x : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}

// In a dispatch that shares out its own work: a computed input, an output in place, and a scalar result. The column
// is not dense, as the call wants it, so it is copied there and back.
// CALL: by_hand --input="2x2xf32=1 2 3 4" --expected_output="2x2xf32=2 6 12 20" --expected_output="2xf32=14 26"
func.func @by_hand(%x: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>) {
  %c2 = arith.constant 2 : index
  %y:2 = flow.dispatch.workgroups[%c2](%x) : (tensor<2x2xf32>) -> (%x, tensor<2xf32>) =
      (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x2xf32>>, %totals: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %n = arith.constant 2 : index
    %zero = arith.constant 0.0 : f32
    %column = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0, %id], sizes = [2, 1], strides = [1, 1]
        : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x2xf32>> -> tensor<2xf32>
    %squares = arith.mulf %column, %column : tensor<2xf32>
    %new:2 = iree_codegen.ukernel.generic "add" ins(%squares : tensor<2xf32>) outs(%column : tensor<2xf32>)
        (%n, %zero : index, f32) strided_dims([[], []]) -> tensor<2xf32>, f32
    iree_tensor_ext.dispatch.tensor.store %new#0, %io, offsets = [0, %id], sizes = [2, 1], strides = [1, 1]
        : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x2xf32>>
    %total = tensor.from_elements %new#1 : tensor<1xf32>
    iree_tensor_ext.dispatch.tensor.store %total, %totals, offsets = [%id], sizes = [1], strides = [1]
        : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
    flow.return
  }
  return %y#0, %y#1 : tensor<2x2xf32>, tensor<2xf32>
}

// On a stated grid that the kernel does not read, the call runs once.
// CALL: once --input="2xf32=1 2" --expected_output="2xf32=11 12"
func.func @once(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %ten = arith.constant 10.0 : f32
  %y = flow.dispatch.region[%c2] -> (tensor<2xf32>) {
    %null = iree_codegen.null_pointer
    %sum = iree_codegen.ukernel.generic "add" ins(%null : !iree_codegen.null_pointer) outs(%x : tensor<2xf32>)
        (%c2, %ten : index, f32) strided_dims([[]]) -> tensor<2xf32>
    flow.return %sum : tensor<2xf32>
  } count(%n: index) -> (index, index, index) {
    flow.return %n, %n, %n : index, index, index
  }
  return %y : tensor<2xf32>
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
}
