// How far each price lies below the highest before it.
func.func @main(%prices: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %prices, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %prices, %c1 : tensor<?x?xf32>
  %length = arith.index_cast %columns : index to i32
  %peaks = hal.dispatch.extern "running_max"[%rows](%length, %prices)
      : (i32, tensor<?x?xf32>{%rows, %columns}) -> tensor<?x?xf32>{%rows, %columns}
    count(%device: !hal.device, %workload: index) -> (index, index, index) {
      %one = arith.constant 1 : index
      hal.return %workload, %one, %one : index, index, index
    }
    layout(#hal.pipeline.layout<constants = 1, bindings = [
      #hal.pipeline.binding<storage_buffer, ReadOnly>,
      #hal.pipeline.binding<storage_buffer>
    ]>)
    objects({
      #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64"> ordinal(0) = [#hal.executable.object<{path = "running_max.o"}>],
      #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64"> ordinal(0) = [#hal.executable.object<{path = "running_max.o"}>]
    })
  %below = arith.subf %peaks, %prices : tensor<?x?xf32>
  return %below : tensor<?x?xf32>
}
