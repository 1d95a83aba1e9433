// RUN: opt --cse --canonicalize --iree-codegen-lower-ukernel-ops-to-calls

// A call with a result still writes its output, so it is neither merged nor dropped.
func.func @kernel(%x: memref<?x4xf32, strided<[?, 1], offset: ?>>, %y: memref<8xi32>, %scale: f32) {
  %null = iree_codegen.null_pointer
  %first = iree_codegen.ukernel.generic "count" ins(%x, %null : memref<?x4xf32, strided<[?, 1], offset: ?>>, !iree_codegen.null_pointer)
      outs(%y : memref<8xi32>) (%scale : f32) strided_dims([[0], []]) -> i32
  %second = iree_codegen.ukernel.generic "clear" outs(%y : memref<8xi32>) fn_def_attrs {hal.import.static} -> i32
  %third = iree_codegen.ukernel.generic "clear" outs(%y : memref<8xi32>) fn_def_attrs {hal.import.static} -> i32
  return
}

// EXPECTED:
// module {
//   func.func private @clear(memref<?xi32>, index, index) -> i32 attributes {hal.import.name = "clear", hal.import.static}
//   func.func private @count(memref<?xf32>, index, index, !iree_codegen.null_pointer, index, memref<?xi32>, index, f32) -> i32 attributes {hal.import.name = "count"}
//   func.func @kernel(%arg0: memref<?x4xf32, strided<[?, 1], offset: ?>>, %arg1: memref<8xi32>, %arg2: f32) {
//     %0 = iree_codegen.null_pointer
//     %1:6 = iree_codegen.extract_strided_metadata %arg0 : memref<?x4xf32, strided<[?, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
//     %2 = arith.muli %1#2, %1#4 : index
//     %3 = arith.addi %1#1, %2 : index
//     %4 = arith.muli %1#3, %1#5 : index
//     %5 = arith.addi %3, %4 : index
//     %c-1 = arith.constant -1 : index
//     %6 = arith.muli %1#4, %c-1 : index
//     %7 = arith.addi %5, %6 : index
//     %c-1_1 = arith.constant -1 : index
//     %8 = arith.muli %1#5, %c-1_1 : index
//     %9 = arith.addi %7, %8 : index
//     %c1 = arith.constant 1 : index
//     %10 = arith.addi %9, %c1 : index
//     %11 = memref.reinterpret_cast %1#0 to offset: [0], sizes: [%10], strides: [1] : memref<f32> to memref<?xf32>
//     %c0 = arith.constant 0 : index
//     %12:4 = iree_codegen.extract_strided_metadata %arg1 : memref<8xi32> -> memref<i32>, index, index, index
//     %13 = arith.muli %12#2, %12#3 : index
//     %14 = arith.addi %12#1, %13 : index
//     %c-1_2 = arith.constant -1 : index
//     %15 = arith.muli %12#3, %c-1_2 : index
//     %16 = arith.addi %14, %15 : index
//     %c1_1 = arith.constant 1 : index
//     %17 = arith.addi %16, %c1_1 : index
//     %18 = memref.reinterpret_cast %12#0 to offset: [0], sizes: [%17], strides: [1] : memref<i32> to memref<?xi32>
//     %19 = call @count(%11, %1#1, %1#4, %0, %c0, %18, %12#1, %arg2) : (memref<?xf32>, index, index, !iree_codegen.null_pointer, index, memref<?xi32>, index, f32) -> i32
//     %20:4 = iree_codegen.extract_strided_metadata %arg1 : memref<8xi32> -> memref<i32>, index, index, index
//     %21 = arith.muli %20#2, %20#3 : index
//     %22 = arith.addi %20#1, %21 : index
//     %c-1_3 = arith.constant -1 : index
//     %23 = arith.muli %20#3, %c-1_3 : index
//     %24 = arith.addi %22, %23 : index
//     %c1_2 = arith.constant 1 : index
//     %25 = arith.addi %24, %c1_2 : index
//     %26 = memref.reinterpret_cast %20#0 to offset: [0], sizes: [%25], strides: [1] : memref<i32> to memref<?xi32>
//     %27 = call @clear(%26, %20#1, %20#3) : (memref<?xi32>, index, index) -> i32
//     %28:4 = iree_codegen.extract_strided_metadata %arg1 : memref<8xi32> -> memref<i32>, index, index, index
//     %29 = arith.muli %28#2, %28#3 : index
//     %30 = arith.addi %28#1, %29 : index
//     %c-1_4 = arith.constant -1 : index
//     %31 = arith.muli %28#3, %c-1_4 : index
//     %32 = arith.addi %30, %31 : index
//     %c1_3 = arith.constant 1 : index
//     %33 = arith.addi %32, %c1_3 : index
//     %34 = memref.reinterpret_cast %28#0 to offset: [0], sizes: [%33], strides: [1] : memref<i32> to memref<?xi32>
//     %35 = call @clear(%34, %28#1, %28#3) : (memref<?xi32>, index, index) -> i32
//     return
//   }
// }
