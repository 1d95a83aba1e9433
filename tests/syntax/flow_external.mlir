// RUN: opt

flow.func private @host.nothing()
flow.func private @host.split(%x: tensor<?xf32> {host.note}, %n: index) -> (tensor<?xf32> {host.note}, i32) attributes {vm.version = 2 : i32}
flow.func private @host.update(%by: f32, %x: tensor<?xf32>, %y: tensor<2x?xf32>) -> (%x, %y as tensor<?x2xi32>)

hal.executable.source private @kernels attributes {objects = #hal.executable.objects<{
  #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64"> = [#hal.executable.object<{path = "one.o"}>, #hal.executable.object<{data = dense<[1, 2]> : vector<2xi8>}>],
  #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64"> = []
}>} {
  hal.executable.export public @fill ordinal(3) layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">], flags = Indirect>) count(%device: !hal.device) -> (index, index, index) {
    %known, %threads = hal.device.query<%device : !hal.device> key("hal.dispatch" :: "concurrency") : i1, index = 1 : index
    hal.return %threads, %threads, %threads : index, index, index
  }
}

func.func @f(%x: tensor<?xf32>, %y: tensor<2x?xf32>, %n: index, %by: f32) -> tensor<?xf32> {
  flow.call @host.nothing() : () -> ()
  %0:2 = flow.call @host.split(%x, %n) : (tensor<?xf32>{%n}, index) -> (tensor<?xf32>{%n}, i32)
  %1:2 = flow.call @host.update(%by, %x, %y) : (f32, tensor<?xf32>{%n}, tensor<2x?xf32>{%n}) -> (%x{%n}, %y as tensor<?x2xi32>{%n})
  %2 = flow.tensor.transfer %x : tensor<?xf32>{%n} to #hal.device.promise<@other>
  %3 = flow.tensor.barrier %2 : tensor<?xf32>{%n} on "other"
  %4 = hal.dispatch.extern "scale"[%n](%by, %3) : (f32, tensor<?xf32>{%n}) -> %3{%n}
    count(%device: !hal.device, %size: index) -> (index, index, index) {
      hal.return %size, %size, %size : index, index, index
    }
    layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>)
    objects({
      #hal.executable.target<"llvm-cpu", "fast"> if(%device: !hal.device) -> i1 {
        %known, %value = hal.device.query<%device : !hal.device> key("cpu" :: "fast") : i1, i32
        hal.return %known : i1
      } ordinal(1) = [#hal.executable.object<{path = "fast.o"}>],
      #hal.executable.target<"llvm-cpu", "plain"> ordinal(2) = [#hal.executable.object<{path = "plain.o"}>]
    }) attributes {workgroup_local_memory = 64 : index}
  return %4 : tensor<?xf32>
}

// EXPECTED:
// module {
//   flow.func private @host.nothing()
//   flow.func private @host.split(%arg0: tensor<?xf32> {host.note}, %arg1: index) -> (tensor<?xf32> {host.note}, i32) attributes {vm.version = 2 : i32}
//   flow.func private @host.update(%arg0: f32, %arg1: tensor<?xf32>, %arg2: tensor<2x?xf32>) -> (%arg1, %arg2 as tensor<?x2xi32>)
//   hal.executable.source private @kernels attributes {objects = #hal.executable.objects<{#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64"> = [#hal.executable.object<{path = "one.o"}>, #hal.executable.object<{data = dense<[1, 2]> : vector<2xi8>}>], #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64"> = []}>} {
//     hal.executable.export public @fill ordinal(3) layout(#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">], flags = Indirect>) count(%arg0: !hal.device) -> (index, index, index) {
//       %0:2 = hal.device.query<%arg0 : !hal.device> key("hal.dispatch" :: "concurrency") : i1, index = 1 : index
//       hal.return %0#1, %0#1, %0#1 : index, index, index
//     }
//   }
//   func.func @f(%arg0: tensor<?xf32>, %arg1: tensor<2x?xf32>, %arg2: index, %arg3: f32) -> tensor<?xf32> {
//     flow.call @host.nothing() : () -> ()
//     %0:2 = flow.call @host.split(%arg0, %arg2) : (tensor<?xf32>{%arg2}, index) -> (tensor<?xf32>{%arg2}, i32)
//     %1:2 = flow.call @host.update(%arg3, %arg0, %arg1) : (f32, tensor<?xf32>{%arg2}, tensor<2x?xf32>{%arg2}) -> (%arg0{%arg2}, %arg1 as tensor<?x2xi32>{%arg2})
//     %2 = flow.tensor.transfer %arg0 : tensor<?xf32>{%arg2} to #hal.device.promise<@other>
//     %3 = flow.tensor.barrier %2 : tensor<?xf32>{%arg2} on "other"
//     %4 = hal.dispatch.extern "scale"[%arg2](%arg3, %3) : (f32, tensor<?xf32>{%arg2}) -> %3{%arg2} count(%arg0: !hal.device, %arg1: index) -> (index, index, index) {
//       hal.return %arg1, %arg1, %arg1 : index, index, index
//     } layout(#hal.pipeline.layout<constants = 1, bindings = [#hal.pipeline.binding<storage_buffer>]>) objects({#hal.executable.target<"llvm-cpu", "fast"> if(%arg2: !hal.device) -> i1 {
//       %0:2 = hal.device.query<%arg2 : !hal.device> key("cpu" :: "fast") : i1, i32
//       hal.return %0#0 : i1
//     } ordinal(1) = [#hal.executable.object<{path = "fast.o"}>], #hal.executable.target<"llvm-cpu", "plain"> ordinal(2) = [#hal.executable.object<{path = "plain.o"}>]}) attributes {workgroup_local_memory = 64 : index}
//     return %4 : tensor<?xf32>
//   }
// }
