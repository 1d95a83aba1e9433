// A kernel that comes as LLVM IR is a module of its own in the container, beside the generated ones.
// COMPILE: --target=gfx942
// COMPILE: --target=gfx90a --gpu-container=amdgpu
// CALL: main --input="4xi32=1 2 3 4" --expected_output="4xi32=41 32 23 14"
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %factor = arith.constant 10 : i32
  %mirrored = hal.dispatch.extern "mirror"(%factor, %x) : (i32, tensor<4xi32>) -> tensor<4xi32>
    count(%device: !hal.device) -> (index, index, index) {
      %one = arith.constant 1 : index
      hal.return %one, %one, %one : index, index, index
    }
    layout(#hal.pipeline.layout<constants = 1, bindings = [
      #hal.pipeline.binding<storage_buffer, ReadOnly>,
      #hal.pipeline.binding<storage_buffer>
    ]>)
    objects({#hal.executable.target<"rocm", "rocm-hsaco-fb"> ordinal(0) = [#hal.executable.object<{path = "gpu_external.ll"}>]})
    attributes {workgroup_size = [4 : index, 1 : index, 1 : index]}
  %sum = arith.addi %mirrored, %x : tensor<4xi32>
  return %sum : tensor<4xi32>
}
