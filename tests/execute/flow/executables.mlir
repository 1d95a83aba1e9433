// Executables that are written by hand.
// COMPILE:
// COMPILE: --compile-from=flow

flow.executable private @kernels {
  flow.executable.export public @twice workgroups(%n: index) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %tiles = affine.apply affine_map<()[n] -> (n ceildiv 4)>()[%n]
    flow.return %tiles, %c1, %c1 : index, index, index
  }
  flow.executable.export public @twice as("twice_as_given")
  flow.executable.export public @negate as("main")
  builtin.module {
    func.func private @sum(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
      %0 = arith.addf %a, %b : tensor<?xf32>
      return %0 : tensor<?xf32>
    }
    func.func @twice(%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %n: index) {
      %id = flow.dispatch.workgroup.id[0] : index
      %at = affine.apply affine_map<(id) -> (id * 4)>(%id)
      %length = affine.min affine_map<(at)[n] -> (4, n - at)>(%at)[%n]
      %tile = iree_tensor_ext.dispatch.tensor.load %io, offsets = [%at], sizes = [%length], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%n} -> tensor<?xf32>
      %new = func.call @sum(%tile, %tile) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      iree_tensor_ext.dispatch.tensor.store %new, %io, offsets = [%at], sizes = [%length], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%n}
      return
    }
    util.func public @negate(%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>, %n: index, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>) {
      %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [%n], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>{%n} -> tensor<?xf32>
      %new = arith.negf %all : tensor<?xf32>
      iree_tensor_ext.dispatch.tensor.store %new, %out, offsets = [0], sizes = [%n], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>{%n}
      util.return
    }
  }
}

flow.executable private @others {
  flow.executable.export public @main
  flow.executable.export public @main as("a \"quoted\" name")
  builtin.module {
    func.func @main(%narrow: i32, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xui8>>) {
      %n = arith.index_cast %narrow : i32 to index
      %seven = arith.constant 7 : i8
      %all = tensor.splat %seven[%n] : tensor<?xi8>
      %unsigned = tensor.bitcast %all : tensor<?xi8> to tensor<?xui8>
      iree_tensor_ext.dispatch.tensor.store %unsigned, %out, offsets = [0], sizes = [%n], strides = [1] : tensor<?xui8> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xui8>>{%n}
      return
    }
  }
}

// CALL: chain --input="6xf32=1 2 3 4 5 6" --expected_output="6xf32=-4 -8 -12 -16 -10 -12" --expected_output="6xf32=2 4 6 8 10 12" --expected_output="2x3xf32=2 4 6 8 10 12"
func.func @chain(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %0:2 = flow.dispatch @kernels::@twice[%n](%x, %n) : (tensor<?xf32>{%n}, index) -> (%x{%n}, %x as tensor<2x3xf32>)
  %1 = flow.dispatch @kernels::@twice_as_given[%c1](%0#0, %n) : (tensor<?xf32>{%n}, index) -> %0#0{%n}
  %2 = flow.dispatch @kernels::@main(%1, %n) : (tensor<?xf32>{%n}, index) -> tensor<?xf32>{%n}
  return %2, %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>, tensor<2x3xf32>
}

// CALL: either --input=3 --expected_output="3xui8=7 7 7"
func.func @either(%narrow: i32) -> tensor<?xui8> {
  %n = arith.index_cast %narrow : i32 to index
  %0 = flow.dispatch {@others::@main, @others::@"a \"quoted\" name"}(%narrow) : (i32) -> tensor<?xui8>{%n}
  return %0 : tensor<?xui8>
}
