#x86 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">
#arm = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64">
#layout = #hal.pipeline.layout<constants = 3, bindings = [#hal.pipeline.binding<storage_buffer>]>
#ones = #hal.executable.object<{path = "ones.o"}>
#tens = #hal.executable.object<{path = "tens.o"}>

hal.executable.source private @ones attributes {objects = #hal.executable.objects<{#x86 = [#ones], #arm = [#ones]}>} {
  hal.executable.export public @add ordinal(0) layout(#layout) count(%device: !hal.device) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %known, %threads = hal.device.query<%device : !hal.device> key("hal.dispatch" :: "concurrency") : i1, index = 1 : index
    hal.return %threads, %c1, %c1 : index, index, index
  } attributes {workgroup_local_memory = 8192 : index}
}

func.func @run(%x: tensor<?xf32>, %amount: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = flow.dispatch @ones::@add(%amount, %n, %x) : (f32, index, tensor<?xf32>{%n}) -> %x{%n}
  %1 = hal.dispatch.extern "add"[%n](%amount, %0, %n) : (f32, tensor<?xf32>{%n}, index) -> %0{%n}
    count(%device: !hal.device, %size: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      %pairs = affine.apply affine_map<()[s0] -> (s0 ceildiv 2)>()[%size]
      hal.return %pairs, %c1, %c1 : index, index, index
    }
    layout(#layout) objects({#arm ordinal(0) = [#tens], #x86 ordinal(0) = [#tens]})
    attributes {workgroup_local_memory = 8192 : index}
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}
