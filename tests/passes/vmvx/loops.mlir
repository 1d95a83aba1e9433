// RUN: opt --tilery-vmvx-lower-loops-to-microkernels --cse

module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
  func.func @scales_every_other(%scale: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %end = arith.constant 1000 : index
    %in = hal.interface.binding.subspan binding(0) : memref<2000xf32>
    %out = hal.interface.binding.subspan binding(1) : memref<1000xf32>
    scf.for %i = %c0 to %end step %c1 {
      %at = arith.muli %i, %c2 : index
      %x = memref.load %in[%at] : memref<2000xf32>
      %y = arith.mulf %x, %scale : f32
      memref.store %y, %out[%i] : memref<1000xf32>
    }
    return
  }

  // Each trip reads what the one before it wrote, so the loop stays.
  func.func @carries() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %end = arith.constant 999 : index
    %io = hal.interface.binding.subspan binding(0) : memref<1000xf32>
    scf.for %i = %c0 to %end step %c1 {
      %x = memref.load %io[%i] : memref<1000xf32>
      %next = arith.addi %i, %c1 : index
      memref.store %x, %io[%next] : memref<1000xf32>
    }
    return
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"vmvx", "vmvx-bytecode-fb", {ukernels = "all"}>} {
//   func.func @scales_every_other(%arg0: f32) {
//     %0 = memref.alloc() : memref<1xf32>
//     %c0 = arith.constant 0 : index
//     %c1000 = arith.constant 1000 : index
//     %1 = hal.interface.binding.subspan binding(0) : memref<2000xf32>
//     %2 = hal.interface.binding.subspan binding(1) : memref<1000xf32>
//     %c512 = arith.constant 512 : index
//     scf.for %arg1 = %c0 to %c1000 step %c512 {
//       %3 = arith.subi %c1000, %arg1 : index
//       %c1 = arith.constant 1 : index
//       %4 = arith.minsi %3, %c512 : index
//       %c2 = arith.constant 2 : index
//       %5 = arith.muli %arg1, %c2 : index
//       memref.store %arg0, %0[%c0] : memref<1xf32>
//       %6 = memref.reinterpret_cast %1 to offset: [%5], sizes: [%c1, %4], strides: [%c0, %c2] : memref<2000xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
//       %7 = memref.reinterpret_cast %0 to offset: [%c0], sizes: [%c1, %4], strides: [%c0, %c0] : memref<1xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
//       %8 = memref.reinterpret_cast %2 to offset: [%arg1], sizes: [%c1, %4], strides: [%c0, %c1] : memref<1000xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
//       iree_codegen.ukernel.generic "vmvx.mul.2d.f32" ins(%6, %7 : memref<?x?xf32, strided<[?, ?], offset: ?>>, memref<?x?xf32, strided<[?, ?], offset: ?>>) outs(%8 : memref<?x?xf32, strided<[?, ?], offset: ?>>) (%c1, %4 : index, index) strided_dims([[0, 1], [0, 1], [0, 1]])
//     }
//     return
//   }
//   func.func @carries() {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %c999 = arith.constant 999 : index
//     %0 = hal.interface.binding.subspan binding(0) : memref<1000xf32>
//     scf.for %arg0 = %c0 to %c999 step %c1 {
//       %1 = memref.load %0[%arg0] : memref<1000xf32>
//       %2 = arith.addi %arg0, %c1 : index
//       memref.store %1, %0[%2] : memref<1000xf32>
//     }
//     return
//   }
// }
