// RUN: compile --compile-to=global-optimization --target=x86-64-v3

// The sum is neither evaluated while compiling nor moved into an initializer.
func.func @main() -> tensor<4xf32> {
  %ones = util.unfoldable_constant dense<1.0> : tensor<4xf32>
  %twos = arith.addf %ones, %ones : tensor<4xf32>
  return %twos : tensor<4xf32>
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.cpu.architecture = "x86_64", tilery.cpu.features = "avx,avx2,bmi,bmi2,f16c,fma,lzcnt,movbe,popcnt,sse3,sse4.1,sse4.2,ssse3", tilery.flags = "--target=x86-64-v3", tilery.version = "0.1.0"}, tilery.phase = "global-optimization", tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>} {
//   func.func @main() -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @main() -> (%output0: tensor<4xf32>)", tilery.output.0.name = "output0", tilery.output.0.type = "4xf32"}} {
//     %cst = arith.constant dense<1.0> : tensor<4xf32> loc("<stdin>":5:11)
//     %0 = util.optimization_barrier %cst : tensor<4xf32> loc("<stdin>":5:11)
//     %1 = tensor.empty() : tensor<4xf32> loc("<stdin>":6:11)
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
//     ^bb0(%arg0: f32, %arg1: f32):
//       %3 = arith.addf %arg0, %arg0 : f32 loc("<stdin>":6:11)
//       linalg.yield %3 : f32 loc("<stdin>":6:11)
//     } -> tensor<4xf32> loc("<stdin>":6:11)
//     %4 = hal.tensor.export %2 "output0" : tensor<4xf32> -> !hal.buffer_view loc("<stdin>":7:3)
//     return %4 : !hal.buffer_view loc("<stdin>":7:3)
//   } loc("<stdin>":4:1)
// } loc(unknown)
