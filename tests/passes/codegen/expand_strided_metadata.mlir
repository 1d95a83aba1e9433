// RUN: opt --iree-codegen-expand-strided-metadata

func.func private @microkernel(memref<f32>, index, index, index)

func.func @metadata(%n: index, %i: index) {
  %all = hal.interface.binding.subspan binding(0) : memref<8x?xf32>{%n}
  %tile = memref.subview %all[%i, 4] [2, 4] [2, 1] : memref<8x?xf32> to memref<2x4xf32, strided<[?, 1], offset: ?>>
  %base, %offset, %sizes:2, %strides:2 = iree_codegen.extract_strided_metadata %tile : memref<2x4xf32, strided<[?, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
  func.call @microkernel(%base, %offset, %sizes#1, %strides#0) : (memref<f32>, index, index, index) -> ()
  return
}

// Local memory has a fixed size, and a byte for each boolean.
func.func @local(%n: index, %i: index, %flag: i1) -> i1 {
  %c16 = arith.constant 16 : index
  %rows = arith.minsi %n, %c16 : index
  %flags = memref.alloca(%rows) : memref<?x4xi1, #iree_codegen.workgroup_local>
  memref.store %flag, %flags[%i, %i] : memref<?x4xi1, #iree_codegen.workgroup_local>
  %read = memref.load %flags[%n, %i] : memref<?x4xi1, #iree_codegen.workgroup_local>
  return %read : i1
}

func.func @chosen(%which: i1, %i: index) -> f32 {
  %first = hal.interface.binding.subspan binding(0) : memref<2x3xf32>
  %second = memref.alloc() : memref<2x3xf32>
  %either = scf.if %which -> memref<2x3xf32> {
    scf.yield %first : memref<2x3xf32>
  } else {
    scf.yield %second : memref<2x3xf32>
  }
  %x = memref.load %either[%i, %i] : memref<2x3xf32>
  return %x : f32
}

// EXPECTED:
// module {
//   func.func private @microkernel(memref<?xf32>, index, index, index)
//   func.func @metadata(%arg0: index, %arg1: index) {
//     %c8 = arith.constant 8 : index
//     %0 = arith.muli %arg0, %c8 : index
//     %1 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%0}
//     %2 = arith.muli %arg0, %arg1 : index
//     %c4 = arith.constant 4 : index
//     %3 = arith.addi %2, %c4 : index
//     %c2 = arith.constant 2 : index
//     %4 = arith.muli %arg0, %c2 : index
//     call @microkernel(%1, %3, %c4, %4) : (memref<?xf32>, index, index, index) -> ()
//     return
//   }
//   func.func @local(%arg0: index, %arg1: index, %arg2: i1) -> i1 {
//     %c16 = arith.constant 16 : index
//     %0 = arith.minsi %arg0, %c16 : index
//     %c4 = arith.constant 4 : index
//     %1 = arith.muli %0, %c4 : index
//     %c64 = arith.constant 64 : index
//     %2 = arith.cmpi ule, %1, %c64 : index
//     cf.assert %2, "a temporary tensor does not fit in local memory"
//     %3 = memref.alloc() : memref<64xi8>
//     %c5 = arith.constant 5 : index
//     %4 = arith.muli %arg1, %c5 : index
//     %5 = arith.extui %arg2 : i1 to i8
//     memref.store %5, %3[%4] : memref<64xi8>
//     %6 = arith.muli %arg0, %c4 : index
//     %7 = arith.addi %6, %arg1 : index
//     %8 = memref.load %3[%7] : memref<64xi8>
//     %9 = arith.trunci %8 : i8 to i1
//     return %9 : i1
//   }
//   func.func @chosen(%arg0: i1, %arg1: index) -> f32 {
//     %c6 = arith.constant 6 : index
//     %0 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c6}
//     %1 = memref.alloc() : memref<6xf32>
//     %2:6 = scf.if %arg0 -> (memref<?xf32>, index, index, index, index, index) {
//       %c0 = arith.constant 0 : index
//       %c2 = arith.constant 2 : index
//       %c3 = arith.constant 3 : index
//       %c1 = arith.constant 1 : index
//       scf.yield %0, %c0, %c2, %c3, %c3, %c1 : memref<?xf32>, index, index, index, index, index
//     } else {
//       %c0_1 = arith.constant 0 : index
//       %c2_1 = arith.constant 2 : index
//       %c3_1 = arith.constant 3 : index
//       %c1_1 = arith.constant 1 : index
//       %3 = memref.cast %1 : memref<6xf32> to memref<?xf32>
//       scf.yield %3, %c0_1, %c2_1, %c3_1, %c3_1, %c1_1 : memref<?xf32>, index, index, index, index, index
//     }
//     %c4 = arith.constant 4 : index
//     %4 = arith.muli %arg1, %c4 : index
//     %5 = memref.load %2#0[%4] : memref<?xf32>
//     return %5 : f32
//   }
// }
