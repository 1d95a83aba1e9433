// RUN: compile --target=x86-64-v3 --compile-to=dispatch-creation -o -
// Without the barrier, these are one dispatch.

func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %square = arith.mulf %x, %x : tensor<8xf32>
  %stored = iree_codegen.fusion_barrier %square : tensor<8xf32>
  %sum = arith.addf %stored, %x : tensor<8xf32>
  return %sum : tensor<8xf32>
}

// EXPECTED:
// module attributes {iree.reflection = {tilery.cpu.architecture = "x86_64", tilery.cpu.features = "avx,avx2,bmi,bmi2,f16c,fma,lzcnt,movbe,popcnt,sse3,sse4.1,sse4.2,ssse3", tilery.flags = "--target=x86-64-v3", tilery.version = "0.1.0"}, tilery.phase = "dispatch-creation", tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3", native_vector_size = 32 : i64, target_triple = "x86_64-unknown-none-elf", vector_registers = 16 : i64}>} {
//   func.func @main(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @main(%input0: tensor<8xf32>) -> (%output0: tensor<8xf32>)", tilery.input.0.name = "input0", tilery.input.0.type = "8xf32", tilery.output.0.name = "output0", tilery.output.0.type = "8xf32"}} {
//     %0 = hal.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<8xf32> loc("<stdin>":4:1)
//     %1 = flow.dispatch.workgroups(%0) : (tensor<8xf32>) -> tensor<8xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32> loc("<stdin>":5:13)
//       %1 = tensor.empty() : tensor<8xf32> loc("<stdin>":5:13)
//       %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0 : tensor<8xf32>) outs(%1 : tensor<8xf32>) {
//       ^bb0(%arg2: f32, %arg3: f32):
//         %3 = arith.mulf %arg2, %arg2 : f32 loc("<stdin>":5:13)
//         linalg.yield %3 : f32 loc("<stdin>":5:13)
//       } -> tensor<8xf32> loc("<stdin>":5:13)
//       iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0], sizes = [8], strides = [1] : tensor<8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>> loc("<stdin>":5:13)
//       flow.return loc("<stdin>":5:13)
//     } count() -> (index, index, index) {
//       %4:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice() loc("<stdin>":5:13)
//       flow.return %4#0, %4#1, %4#2 : index, index, index loc("<stdin>":5:13)
//     } loc("<stdin>":5:13)
//     %2 = util.optimization_barrier %1 : tensor<8xf32> loc("<stdin>":6:13)
//     %3 = flow.dispatch.workgroups(%2, %0) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32> loc("<stdin>":7:10)
//       %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32> loc("<stdin>":7:10)
//       %2 = tensor.empty() : tensor<8xf32> loc("<stdin>":5:13)
//       %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0, %1 : tensor<8xf32>, tensor<8xf32>) outs(%2 : tensor<8xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//         %4 = arith.addf %arg3, %arg4 : f32 loc("<stdin>":7:10)
//         linalg.yield %4 : f32 loc("<stdin>":7:10)
//       } -> tensor<8xf32> loc("<stdin>":7:10)
//       iree_tensor_ext.dispatch.tensor.store %3, %arg2, offsets = [0], sizes = [8], strides = [1] : tensor<8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>> loc("<stdin>":7:10)
//       flow.return loc("<stdin>":7:10)
//     } count() -> (index, index, index) {
//       %5:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice() loc("<stdin>":7:10)
//       flow.return %5#0, %5#1, %5#2 : index, index, index loc("<stdin>":7:10)
//     } loc("<stdin>":7:10)
//     %4 = hal.tensor.export %3 "output0" : tensor<8xf32> -> !hal.buffer_view loc("<stdin>":8:3)
//     return %4 : !hal.buffer_view loc("<stdin>":8:3)
//   } loc("<stdin>":4:1)
// } loc(unknown)
