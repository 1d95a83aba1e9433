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

// EXPECTED:
// module {
//   hal.executable private @extern_dispatch {
//     hal.executable.variant @embedded_elf_x86_64 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) objects([#hal.executable.object<{path = "fast.o"}>]) {
//       hal.executable.condition(%arg0: !hal.device) -> i1 {
//         %0:2 = hal.device.query<%arg0 : !hal.device> key("cpu" :: "fast") : i1, i32
//         hal.return %0#0 : i1
//       }
//       hal.executable.export @scale ordinal(1) layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>) count(%arg0: !hal.device, %arg1: index) -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %arg1, %c1, %c1 : index, index, index
//       } attributes {workgroup_local_memory = 64 : index}
//     }
//     hal.executable.variant @embedded_elf_x86_64_0 target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">) objects([#hal.executable.object<{path = "plain.o"}>]) {
//       hal.executable.export @scale ordinal(2) layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>) count(%arg0: !hal.device, %arg1: index) -> (index, index, index) {
//         %c1 = arith.constant 1 : index
//         hal.return %arg1, %c1, %c1 : index, index, index
//       } attributes {workgroup_local_memory = 64 : index}
//     }
//   }
//   func.func @f(%arg0: tensor<?xf32>, %arg1: index, %arg2: f32) -> tensor<?xf32> {
//     %0 = flow.dispatch {@extern_dispatch::@embedded_elf_x86_64::@scale, @extern_dispatch::@embedded_elf_x86_64_0::@scale}[%arg1](%arg2, %arg0) : (f32, tensor<?xf32>{%arg1}) -> %arg0{%arg1}
//     return %0 : tensor<?xf32>
//   }
// }
