// What Vulkan has no instruction for: a choice between memories, and an assertion that only some threads fail.
// COMPILE: --compile-from=stream --target=vulkan --verify-each

#threads = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [4, 1, 1]>

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding) attributes {translation_info = #threads} {
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %in = stream.binding.subspan %from : !stream.binding -> memref<4xi64>
      %out = stream.binding.subspan %to : !stream.binding -> memref<4xi64>
      %own = memref.alloca() : memref<4xi64>
      %squares = memref.alloc() : memref<4xi64, 3>
      %thread = gpu.thread_id x
      %given = memref.load %in[%thread] : memref<4xi64>
      %square = arith.muli %given, %given : i64
      memref.store %square, %squares[%thread] : memref<4xi64, 3>
      %place = arith.index_cast %given : i64 to index
      %fits = arith.cmpi ult, %place, %c4 : index
      cf.assert %fits, "the place is in the memory"
      gpu.barrier
      %shared = memref.load %squares[%place] : memref<4xi64, 3>
      memref.store %shared, %own[%place] : memref<4xi64>
      %is_early = arith.cmpi ult, %thread, %c2 : index
      %chosen = arith.select %is_early, %in, %own : memref<4xi64>
      %found = memref.load %chosen[%place] : memref<4xi64>
      memref.store %found, %out[%thread] : memref<4xi64>
      return
    }
  }
}

// CALL: follow --input="4xi64=2 0 3 2" --expected_output="4xi64=3 2 4 9"
// FAILS: "assertion" follow --input="4xi64=2 1000000000 3 2"
// FAILS: "assertion" follow --input="4xi64=2 0 4294967296 2"
func.func @follow(%given: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 32 : index
  %in = stream.tensor.import %given "input" : !hal.buffer_view -> tensor<4xi64>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {ro %in[%c0 for %bytes], wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<4xi64> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
