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
