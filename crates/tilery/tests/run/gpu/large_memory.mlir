// A kernel that passes its numbers to the next thread through the end of 64 KiB of workgroup memory.
#threads = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [4, 1, 1]>

stream.executable private @kernel {
  stream.executable.export public @rotate workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @rotate(%from: !stream.binding, %to: !stream.binding) attributes {translation_info = #threads} {
      %in = stream.binding.subspan %from : !stream.binding -> memref<4xi32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<4xi32>
      %shared = memref.alloc() : memref<16384xi32, 3>
      %thread = gpu.thread_id x
      %own = affine.apply affine_map<(t) -> (16380 + t)>(%thread)
      %previous = affine.apply affine_map<(t) -> (16380 + (t + 3) mod 4)>(%thread)
      %given = memref.load %in[%thread] : memref<4xi32>
      memref.store %given, %shared[%own] : memref<16384xi32, 3>
      gpu.barrier
      %taken = memref.load %shared[%previous] : memref<16384xi32, 3>
      memref.store %taken, %out[%thread] : memref<4xi32>
      return
    }
  }
}

// The first result lies at a given offset.
func.func @twice(%given: !hal.buffer_view, %offset: index) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 16 : index
  %room = arith.constant 32 : index
  %in = stream.tensor.import %given "input" : !hal.buffer_view -> tensor<4xi32>
  %between = stream.resource.alloc : !stream.resource{%room}
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@rotate {ro %in[%c0 for %bytes], wo %between[%offset for %bytes]}
    stream.cmd.dispatch @kernel::@rotate {ro %between[%offset for %bytes], wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<4xi32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
