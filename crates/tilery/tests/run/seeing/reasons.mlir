// Each op whose location is a rule's name must end a dispatch by that rule.
func.func @readers(%x: tensor<64x64xf32>) -> (tensor<64x64xf32>, tensor<64x64xf32>) {
  %a = math.exp %x : tensor<64x64xf32> loc("Several readers")
  %b = math.sin %a : tensor<64x64xf32> loc("Result of the function")
  %c = math.cos %a : tensor<64x64xf32>
  return %b, %c : tensor<64x64xf32>, tensor<64x64xf32>
}

func.func @reshaped(%x: tensor<64x64xf32>) -> tensor<4096xf32> {
  %a = math.exp %x : tensor<64x64xf32> loc("Barrier")
  %b = flow.tensor.reshape %a : tensor<64x64xf32> -> tensor<4096xf32>
  %c = util.optimization_barrier %b : tensor<4096xf32>
  return %c : tensor<4096xf32>
}

func.func @broadcast(%x: tensor<64xf32>, %y: tensor<32x64xf32>) -> tensor<32x64xf32> {
  %a = math.exp %x : tensor<64xf32> loc("Work would be repeated")
  %b = linalg.broadcast ins(%a : tensor<64xf32>) outs(%y : tensor<32x64xf32>) dimensions = [0]
  %c = arith.addf %b, %y : tensor<32x64xf32>
  return %c : tensor<32x64xf32>
}

func.func @products(%x: tensor<64x64xf32>, %y: tensor<64x64xf32>, %z: tensor<64x64xf32>, %w: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %zeros = arith.constant dense<0.0> : tensor<64x64xf32>
  %a = linalg.matmul ins(%x, %y : tensor<64x64xf32>, tensor<64x64xf32>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32> loc("Two contractions")
  %b = linalg.matmul ins(%z, %w : tensor<64x64xf32>, tensor<64x64xf32>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
  %c = arith.mulf %a, %b : tensor<64x64xf32>
  return %c : tensor<64x64xf32>
}

func.func @update(%x: tensor<64x64xf32>, %part: tensor<2x64xf32>) -> tensor<64x64xf32> {
  %a = math.exp %x : tensor<64x64xf32> loc("Reader needs it in memory")
  %b = tensor.insert_slice %part into %a[1, 0] [2, 64] [1, 1] : tensor<2x64xf32> into tensor<64x64xf32> loc("Not computed by element")
  %c = math.sin %b : tensor<64x64xf32>
  return %c : tensor<64x64xf32>
}

func.func @branch(%x: tensor<64x64xf32>, %condition: i1) -> tensor<64x64xf32> {
  %a = math.exp %x : tensor<64x64xf32> loc("Crosses control flow")
  cf.cond_br %condition, ^more, ^end(%a : tensor<64x64xf32>)
^more:
  %b = math.sin %a : tensor<64x64xf32>
  cf.br ^end(%b : tensor<64x64xf32>)
^end(%c: tensor<64x64xf32>):
  return %c : tensor<64x64xf32>
}

// A region in a source is opened between barriers.
func.func @stated(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %a = math.exp %x : tensor<64x64xf32> loc("Barrier")
  %b = flow.dispatch.region -> (tensor<64x64xf32>) {
    %c = math.sin %a : tensor<64x64xf32>
    flow.return %c : tensor<64x64xf32>
  }
  return %b : tensor<64x64xf32>
}

func.func @kernel(%x: tensor<64xf32>) -> tensor<64xf32> {
  %a = math.exp %x : tensor<64xf32> loc("Reader was formed already")
  %b = flow.dispatch.workgroups(%a) : (tensor<64xf32>) -> %a = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64xf32>>) {
    %c = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [64], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64xf32>> -> tensor<64xf32>
    %d = math.sin %c : tensor<64xf32>
    iree_tensor_ext.dispatch.tensor.store %d, %io, offsets = [0], sizes = [64], strides = [1] : tensor<64xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<64xf32>>
    flow.return
  } loc("Not decided by fusion")
  return %b : tensor<64xf32>
}
