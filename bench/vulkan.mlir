// The kernels that vulkan.py times.

func.func @product(%a: tensor<512x512xf32>, %b: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %zero = arith.constant 0.0 : f32
  %unset = tensor.empty() : tensor<512x512xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%unset : tensor<512x512xf32>) -> tensor<512x512xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<512x512xf32>, tensor<512x512xf32>) outs(%zeros : tensor<512x512xf32>) -> tensor<512x512xf32>
  return %0 : tensor<512x512xf32>
}

func.func @convolution(%image: tensor<1x58x58x64xf32>, %taps: tensor<3x3x64x64xf32>) -> tensor<1x56x56x64xf32> {
  %zero = arith.constant 0.0 : f32
  %unset = tensor.empty() : tensor<1x56x56x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%unset : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%image, %taps : tensor<1x58x58x64xf32>, tensor<3x3x64x64xf32>) outs(%zeros : tensor<1x56x56x64xf32>) -> tensor<1x56x56x64xf32>
  return %0 : tensor<1x56x56x64xf32>
}

func.func @softmax(%x: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %empty = tensor.empty() : tensor<1024x1024xf32>
  %0 = linalg.softmax dimension(1) ins(%x : tensor<1024x1024xf32>) outs(%empty : tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %0 : tensor<1024x1024xf32>
}

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>

func.func @layer_norm(%x: tensor<1024x1024xf32>, %scale: tensor<1024xf32>, %bias: tensor<1024xf32>) -> tensor<1024x1024xf32> {
  %zero = arith.constant 0.0 : f32
  %unset = tensor.empty() : tensor<1024xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%unset : tensor<1024xf32>) -> tensor<1024xf32>
  %share = arith.constant 0.0009765625 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<1024x1024xf32>) outs(%zeros : tensor<1024xf32>) dimensions = [1]
  %squares = linalg.generic {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x, %sums : tensor<1024x1024xf32>, tensor<1024xf32>) outs(%zeros : tensor<1024xf32>) {
  ^bb0(%element: f32, %sum: f32, %so_far: f32):
    %mean = arith.mulf %sum, %share : f32
    %centred = arith.subf %element, %mean : f32
    %square = arith.mulf %centred, %centred : f32
    %more = arith.addf %so_far, %square : f32
    linalg.yield %more : f32
  } -> tensor<1024xf32>
  %empty = tensor.empty() : tensor<1024x1024xf32>
  %0 = linalg.generic {indexing_maps = [#all, #row, #row, #column, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x, %sums, %squares, %scale, %bias : tensor<1024x1024xf32>, tensor<1024xf32>, tensor<1024xf32>, tensor<1024xf32>, tensor<1024xf32>)
      outs(%empty : tensor<1024x1024xf32>) {
  ^bb0(%element: f32, %sum: f32, %square: f32, %factor: f32, %offset: f32, %unused: f32):
    %mean = arith.mulf %sum, %share : f32
    %variance = arith.mulf %square, %share : f32
    %padded = arith.addf %variance, %epsilon : f32
    %inverse = math.rsqrt %padded : f32
    %centred = arith.subf %element, %mean : f32
    %normal = arith.mulf %centred, %inverse : f32
    %scaled = arith.mulf %normal, %factor : f32
    %result = arith.addf %scaled, %offset : f32
    linalg.yield %result : f32
  } -> tensor<1024x1024xf32>
  return %0 : tensor<1024x1024xf32>
}
