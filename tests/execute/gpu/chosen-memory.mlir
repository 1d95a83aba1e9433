// Threads choose between two allocations as they run.
// COMPILE: --compile-from=stream --target=gfx942 --verify-each

#threads = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [4, 1, 1] subgroup_size = 64>
!tile = memref<4xi32, 3>

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%to: !stream.binding) attributes {translation_info = #threads} {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %out = stream.binding.subspan %to : !stream.binding -> memref<4xi32>
      %ones = memref.alloc() : !tile
      %twos = memref.alloc() : !tile
      %x = gpu.thread_id x
      memref.store %one, %ones[%x] : !tile
      memref.store %two, %twos[%x] : !tile
      %is_early = arith.cmpi ult, %x, %c2 : index
      %chosen = arith.select %is_early, %ones, %twos : !tile
      %read = memref.load %chosen[%x] : !tile
      memref.store %read, %out[%x] : memref<4xi32>
      return
    }
  }
}

// CALL: chosen --expected_output="4xi32=1 1 2 2"
func.func @chosen() -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 16 : index
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<4xi32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
