// RUN: compile --target=x86-64-v3 --compile-to=executable-targets
func.func @f(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %r = flow.dispatch.region[%n] -> (tensor<8xf32>) {
    %0 = arith.negf %x : tensor<8xf32>
    flow.return %0 : tensor<8xf32>
  } count(%w: index) -> (index, index, index) {
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %tiles = arith.ceildivui %w, %c3 : index
    flow.return %tiles, %c3, %c1 : index, index, index
  }
  return %r : tensor<8xf32>
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.cpu.architecture = "x86_64", tilery.cpu.features = "avx,avx2,bmi,bmi2,f16c,fma,lzcnt,movbe,popcnt,sse3,sse4.1,sse4.2,ssse3", tilery.flags = "--target=x86-64-v3", tilery.version = "0.1.0"}, tilery.phase = "executable-targets", tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>} {
//   hal.executable private @f_dispatch_0 {
//     hal.executable.variant @embedded_elf_x86_64 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>) {
//       hal.executable.export @f_dispatch_0_elementwise_8_f32 constants(0) bindings(2) count(%arg0: index) -> (index, index, index) {
//         %c3 = arith.constant 3 : index loc("<stdin>":7:11)
//         %c1 = arith.constant 1 : index loc("<stdin>":8:11)
//         %0 = arith.ceildivui %arg0, %c3 : index loc("<stdin>":9:14)
//         hal.return %0, %c3, %c1 : index, index, index loc("<stdin>":10:5)
//       } loc("<stdin>":3:8)
//       builtin.module {
//         func.func @f_dispatch_0_elementwise_8_f32() {
//           %c1 = arith.constant 1 : index loc("<stdin>":3:8)
//           %0 = hal.interface.workgroup.id[0] : index loc("<stdin>":3:8)
//           %1 = hal.interface.workgroup.count[0] : index loc("<stdin>":3:8)
//           %2 = hal.interface.workgroup.id[1] : index loc("<stdin>":3:8)
//           %3 = hal.interface.workgroup.count[1] : index loc("<stdin>":3:8)
//           %4 = arith.muli %2, %1 : index loc("<stdin>":3:8)
//           %5 = arith.addi %4, %0 : index loc("<stdin>":3:8)
//           %6 = arith.muli %1, %3 : index loc("<stdin>":3:8)
//           %7 = hal.interface.workgroup.id[2] : index loc("<stdin>":3:8)
//           %8 = hal.interface.workgroup.count[2] : index loc("<stdin>":3:8)
//           %9 = arith.muli %7, %6 : index loc("<stdin>":3:8)
//           %10 = arith.addi %9, %5 : index loc("<stdin>":3:8)
//           %11 = arith.muli %6, %8 : index loc("<stdin>":3:8)
//           scf.for %arg0 = %10 to %c1 step %11 {
//             %c8 = arith.constant 8 : index loc("<stdin>":3:8)
//             %12 = hal.interface.binding.subspan binding(1) : memref<?xf32>{%c8} loc("<stdin>":3:8)
//             %13 = hal.interface.binding.subspan binding(0) : memref<?xf32>{%c8} loc("<stdin>":3:8)
//             %c0 = arith.constant 0 : index loc("<stdin>":3:8)
//             %14 = vector.load %13[%c0] : memref<?xf32>, vector<8xf32> loc("<stdin>":3:8)
//             %15 = arith.negf %14 : vector<8xf32> loc("<stdin>":3:8)
//             vector.store %15, %12[%c0] : memref<?xf32>, vector<8xf32> loc("<stdin>":3:8)
//             scf.yield loc("<stdin>":3:8)
//           } loc("<stdin>":3:8)
//           return loc("<stdin>":5:5)
//         } loc("<stdin>":3:8)
//       } loc("<stdin>":3:8)
//     } loc("<stdin>":3:8)
//   } loc("<stdin>":3:8)
//   func.func @f(%arg0: !hal.buffer_view, %arg1: index) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @f(%input0: tensor<8xf32>, %input1: index) -> (%output0: tensor<8xf32>)", tilery.input.0.name = "input0", tilery.input.0.type = "8xf32", tilery.input.1.name = "input1", tilery.output.0.name = "output0", tilery.output.0.type = "8xf32"}} {
//     %0 = stream.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<8xf32> loc("<stdin>":2:1)
//     %c3 = arith.constant 3 : index loc("<stdin>":7:11)
//     %1 = arith.ceildivui %arg1, %c3 : index loc("<stdin>":9:14)
//     %c0 = arith.constant 0 : index loc("<stdin>":3:8)
//     %2 = arith.cmpi sgt, %1, %c0 : index loc("<stdin>":3:8)
//     cf.assert %2, "<stdin>:3:8: the dispatch region has work to do, but no workgroup along x" loc("<stdin>":3:8)
//     %c32 = arith.constant 32 : index loc("<stdin>":3:8)
//     %3 = stream.resource.alloc : !stream.resource{%c32} loc("<stdin>":3:8)
//     stream.cmd.execute {
//       stream.cmd.dispatch @f_dispatch_0::@embedded_elf_x86_64::@f_dispatch_0_elementwise_8_f32[%arg1] {
//         ro %0[%c0 for %c32],
//         wo %3[%c0 for %c32]
//       } loc("<stdin>":3:8)
//     } loc("<stdin>":3:8)
//     %4 = stream.tensor.export %3 "output0" : tensor<8xf32> in !stream.resource{%c32} -> !hal.buffer_view loc("<stdin>":12:3)
//     return %4 : !hal.buffer_view loc("<stdin>":12:3)
//   } loc("<stdin>":2:1)
// } loc(unknown)
