// A kernel that is lowered already, and so needs no pipeline.
// COMPILE: --compile-from=stream --verify-each

stream.executable private @kernel {
  stream.executable.export public @main workgroups() -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    stream.return %c3, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @main(%from: !stream.binding, %to: !stream.binding)
        attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>} {
      %in = stream.binding.subspan %from : !stream.binding -> memref<3xf32>
      %out = stream.binding.subspan %to : !stream.binding -> memref<3xf32>
      %id = stream.dispatch.workgroup.id[0] : index
      %x = memref.load %in[%id] : memref<3xf32>
      %square = arith.mulf %x, %x : f32
      memref.store %square, %out[%id] : memref<3xf32>
      return
    }
  }
}

// CALL: squares --input="3xf32=1 2 3" --expected_output="3xf32=1 4 9"
func.func @squares(%view: !hal.buffer_view) -> !hal.buffer_view {
  %c0 = arith.constant 0 : index
  %bytes = arith.constant 12 : index
  %in = stream.tensor.import %view "input" : !hal.buffer_view -> tensor<3xf32>
  %out = stream.resource.alloc : !stream.resource{%bytes}
  stream.cmd.execute {
    stream.cmd.dispatch @kernel::@main {ro %in[%c0 for %bytes], wo %out[%c0 for %bytes]}
  }
  %result = stream.tensor.export %out "output" : tensor<3xf32> in !stream.resource{%bytes} -> !hal.buffer_view
  return %result : !hal.buffer_view
}
