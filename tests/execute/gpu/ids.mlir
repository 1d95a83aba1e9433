// Each thread passes its subgroup and lane to the thread at the other end. The second subgroup is not whole.
// COMPILE: --compile-from=stream --target=gfx942 --verify-each

#threads = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [32, 3, 1] subgroup_size = 64>

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %c1, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%to: !stream.binding) attributes {translation_info = #threads} {
      %out = stream.binding.subspan %to : !stream.binding -> memref<96xi32>
      %shared = memref.alloc() : memref<96xi32, 3>
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %width = gpu.block_dim x
      %lane = gpu.lane_id
      %subgroup = gpu.subgroup_id : index
      %subgroups = gpu.num_subgroups : index
      %lanes = gpu.subgroup_size : index
      %first = gpu.subgroup_broadcast %y, first_active_lane : index
      %row = arith.muli %y, %width : index
      %thread = arith.addi %row, %x : index
      %code = affine.apply affine_map<(lane, subgroup, first, subgroups, lanes) ->
        (lane + 800 * subgroup + 100 * first + 32 * subgroups - lanes)>(%lane, %subgroup, %first, %subgroups, %lanes)
      %word = arith.index_cast %code : index to i32
      memref.store %word, %shared[%thread] : memref<96xi32, 3>
      gpu.barrier memfence [#gpu.address_space<workgroup>]
      %other = affine.apply affine_map<(thread) -> (95 - thread)>(%thread)
      %passed = memref.load %shared[%other] : memref<96xi32, 3>
      memref.store %passed, %out[%thread] : memref<96xi32>
      return
    }
  }
}

// CALL: ids --expected_output="96xi32=1031 1030 1029 1028 1027 1026 1025 1024 1023 1022 1021 1020 1019 1018 1017 1016 1015 1014 1013 1012 1011 1010 1009 1008 1007 1006 1005 1004 1003 1002 1001 1000 63 62 61 60 59 58 57 56 55 54 53 52 51 50 49 48 47 46 45 44 43 42 41 40 39 38 37 36 35 34 33 32 31 30 29 28 27 26 25 24 23 22 21 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0"
func.func @ids() -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 384 : index
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<96xi32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
