// Kernels that say how many workgroups they need, and of what size. The first two give their counts and size.

flow.executable private @hints_kernel {
  flow.executable.export public @grid workgroups(%n: index) -> (index, index, index) {
    %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
    flow.return %x, %y, %z : index, index, index
  } attributes {iree_codegen.export_config = #iree_codegen.export_config<workgroup_size = [4]>}
  builtin.module {
    func.func @grid(%given: index, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xindex>>) {
      %n = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
      iree_codegen.workgroup_count_hint(%n)
      iree_codegen.workgroup_count_hint(3, 2)
      %x = flow.dispatch.workgroup.count[0] : index
      %y = flow.dispatch.workgroup.count[1] : index
      %size = flow.dispatch.workgroup.size[0] : index
      %all = tensor.from_elements %x, %y, %size : tensor<3xindex>
      iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [0], sizes = [3], strides = [1] : tensor<3xindex> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xindex>>
      return
    }
  }
}

// CALL: hints --input=7 --expected_output="3xi32=7 2 4"
// CALL: hints --input=1 --expected_output="3xi32=3 2 4"
func.func @hints(%given: i32) -> tensor<3xi32> {
  %n = arith.index_cast %given : i32 to index
  %0 = flow.dispatch @hints_kernel::@grid[%n](%n) : (index) -> tensor<3xindex>
  %1 = arith.index_cast %0 : tensor<3xindex> to tensor<3xi32>
  return %1 : tensor<3xi32>
}

flow.executable private @config_kernel {
  flow.executable.export public @inner as("grid") workgroups(%n: index) -> (index, index, index) {
    %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n)
    flow.return %x, %y, %z : index, index, index
  }
  builtin.module {
    func.func @inner(%given: index, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xindex>>) {
      %x = flow.dispatch.workgroup.count[0] : index
      %y = flow.dispatch.workgroup.count[1] : index
      %size = flow.dispatch.workgroup.size[0] : index
      %all = tensor.from_elements %x, %y, %size : tensor<3xindex>
      iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [0], sizes = [3], strides = [1] : tensor<3xindex> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3xindex>>
      return
    }
    iree_codegen.dispatch_config @inner workgroup_size = [8] {
    ^bb0(%device: !hal.device, %n: index):
      %c1 = arith.constant 1 : index
      %twice = arith.addi %n, %n : index
      iree_codegen.yield %twice, %n, %c1 : index, index, index
    }
  }
}

// CALL: config --input=3 --expected_output="3xi32=6 3 8"
func.func @config(%given: i32) -> tensor<3xi32> {
  %n = arith.index_cast %given : i32 to index
  %0 = flow.dispatch @config_kernel::@grid[%n](%n) : (index) -> tensor<3xindex>
  %1 = arith.index_cast %0 : tensor<3xindex> to tensor<3xi32>
  return %1 : tensor<3xi32>
}

// More workgroups than tiles, and each element is still updated once.
// CALL: surplus --input=20xf32=3 --expected_output=20xf32=6
func.func @surplus(%x: tensor<20xf32>) -> tensor<20xf32> {
  %r = flow.dispatch.workgroups(%x) : (tensor<20xf32>) -> %x
      attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} =
      (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<20xf32>>) {
    iree_codegen.workgroup_count_hint(5, 3)
    %all = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [20], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<20xf32>> -> tensor<20xf32>
    %twice = linalg.add {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8], [4]]>}
      ins(%all, %all : tensor<20xf32>, tensor<20xf32>) outs(%all : tensor<20xf32>) -> tensor<20xf32>
    iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [0], sizes = [20], strides = [1] : tensor<20xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<20xf32>>
    flow.return
  }
  return %r : tensor<20xf32>
}

// The hint comes to no workgroups for fewer than three elements.
// CALL: hint_of_none --input="2xf32=1 2" --expected_output="2xf32=2 4"
// CALL: hint_of_none --input="7xf32=1 2 3 4 5 6 7" --expected_output="7xf32=2 4 6 8 10 12 14"
func.func @hint_of_none(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %r = flow.dispatch.workgroups[%size](%x, %size) : (tensor<?xf32>{%size}, index) -> %x{%size} =
      (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %given: index) {
    %n = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
    %c3 = arith.constant 3 : index
    %third = arith.divui %n, %c3 : index
    iree_codegen.workgroup_count_hint(%third)
    scf.forall (%i) in (%n) {
      %one = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%i], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%n} -> tensor<1xf32>
      %twice = arith.addf %one, %one : tensor<1xf32>
      iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [%i], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%n}
    } {mapping = [#iree_codegen.workgroup_mapping<x>]}
    flow.return
  } count(%w: index) -> (index, index, index) {
    %nx, %ny, %nz = iree_tensor_ext.dispatch.workgroup_count_from_slice(%w)
    flow.return %nx, %ny, %nz : index, index, index
  }
  return %r : tensor<?xf32>
}
