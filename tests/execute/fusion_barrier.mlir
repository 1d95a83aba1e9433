// CALL: host --input="3xf32=1 2 3" --expected_output="3xf32=2 6 12"
// CALL: kernel --input="4xui8=1 2 3 4" --expected_output="4xui8=2 6 12 20"
// CALL: tiles --input="2x3xf32=1 2 3 4 5 6" --expected_output="2x3xf32=2 6 12 20 30 42"

func.func @host(%x: tensor<?xf32>) -> tensor<?xf32> {
  %square = arith.mulf %x, %x : tensor<?xf32>
  %stored = iree_codegen.fusion_barrier %square : tensor<?xf32>
  %sum = arith.addf %stored, %x : tensor<?xf32>
  return %sum : tensor<?xf32>
}

func.func @kernel(%x: tensor<4xui8>) -> tensor<4xui8> {
  %y = flow.dispatch.workgroups(%x) : (tensor<4xui8>) -> tensor<4xui8> =
      (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xui8>>, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xui8>>) {
    %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xui8>> -> tensor<4xui8>
    %square = stablehlo.multiply %all, %all : tensor<4xui8>
    %stored = iree_codegen.fusion_barrier %square : tensor<4xui8>
    %sum = stablehlo.add %stored, %all : tensor<4xui8>
    iree_tensor_ext.dispatch.tensor.store %sum, %out, offsets = [0], sizes = [4], strides = [1] : tensor<4xui8> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xui8>>
    flow.return
  }
  return %y : tensor<4xui8>
}

func.func @tiles(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = flow.dispatch.workgroups(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32> =
      (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x3xf32>>, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x3xf32>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %i = iree_codegen.index_hint %id("uniform") : index
    %row = iree_tensor_ext.dispatch.tensor.load %in, offsets = [%i, 0], sizes = [1, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x3xf32>> -> tensor<3xf32>
    %square = arith.mulf %row, %row : tensor<3xf32>
    %stored = iree_codegen.fusion_barrier %square : tensor<3xf32>
    %sum = arith.addf %stored, %row : tensor<3xf32>
    iree_tensor_ext.dispatch.tensor.store %sum, %out, offsets = [%i, 0], sizes = [1, 3], strides = [1, 1] : tensor<3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x3xf32>>
    flow.return
  } count() -> (index, index, index) {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    flow.return %two, %one, %one : index, index, index
  }
  return %y : tensor<2x3xf32>
}
