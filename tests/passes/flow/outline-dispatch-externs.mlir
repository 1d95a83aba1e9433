// RUN: opt --iree-flow-outline-dispatch-externs

func.func @f(%x: tensor<?xf32>, %n: index, %by: f32) -> tensor<?xf32> {
  %0 = hal.dispatch.extern "scale"[%n](%by, %x) : (f32, tensor<?xf32>{%n}) -> %x{%n}
    count(%device: !hal.device, %size: index) -> (index, index, index) {
      %c1 = arith.constant 1 : index
      hal.return %size, %c1, %c1 : index, index, index
    }
    layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>)
    objects({
      #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64"> if(%device: !hal.device) -> i1 {
        %known, %value = hal.device.query<%device : !hal.device> key("cpu" :: "fast") : i1, i32
        hal.return %known : i1
      } ordinal(1) = [#hal.executable.object<{path = "fast.o"}>],
      #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64"> ordinal(2) = [#hal.executable.object<{path = "plain.o"}>]
    }) attributes {workgroup_local_memory = 64 : index}
  return %0 : tensor<?xf32>
}
