// RUN: opt --tilery-check-operand-sizes --canonicalize --cse
#same = affine_map<(i) -> (i)>

func.func @proved(%a: tensor<?x4xf32>, %x: f32) -> (tensor<?x2xf32>, tensor<?x4xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x4xf32>
  %padded = tensor.pad %a low[1, 0] high[1, 0] {
  ^body(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x4xf32> to tensor<?x4xf32>
  %part = tensor.extract_slice %padded[2, 1] [%n, 2] [1, 2] : tensor<?x4xf32> to tensor<?x2xf32>
  %joined = tensor.concat dim(1) %part, %part : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x4xf32>
  return %part, %joined : tensor<?x2xf32>, tensor<?x4xf32>
}

func.func @asserted_once(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
      ins(%a, %a : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) {
  ^body(%x: f32, %y: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<?xf32> loc("copy")
  return %0 : tensor<?xf32>
}

func.func @window(%a: tensor<?xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i + 1)>, #same], iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%out : tensor<4xf32>) {
  ^body(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32> loc("odd")
  return %0 : tensor<4xf32>
}

func.func @slice(%a: tensor<8xf32>, %offset: index) -> tensor<3xf32> {
  %0 = tensor.extract_slice %a[%offset] [3] [1] : tensor<8xf32> to tensor<3xf32> loc("three")
  return %0 : tensor<3xf32>
}

// EXPECTED:
// module {
//   func.func @proved(%arg0: tensor<?x4xf32>, %arg1: f32) -> (tensor<?x2xf32>, tensor<?x4xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %1 = tensor.pad %arg0 low[1, 0] high[1, 0] {
//     ^bb0(%arg2: index, %arg3: index):
//       tensor.yield %arg1 : f32
//     } : tensor<?x4xf32> to tensor<?x4xf32>
//     %c1 = arith.constant 1 : index
//     %c2 = arith.constant 2 : index
//     %2 = arith.muli %0, %c2 : index
//     %3 = arith.minui %2, %c1 : index
//     %4 = arith.minui %0, %c1 : index
//     %5 = arith.minui %c2, %4 : index
//     %6 = arith.cmpi eq, %3, %5 : index
//     cf.assert %6, "<stdin>:11:11: the slice has too many elements"
//     %7 = tensor.extract_slice %1[2, 1] [%0, 2] [1, 2] : tensor<?x4xf32> to tensor<?x2xf32>
//     %8 = tensor.concat dim(1) %7, %7 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x4xf32>
//     return %7, %8 : tensor<?x2xf32>, tensor<?x4xf32>
//   }
//   func.func @asserted_once(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = tensor.dim %arg1, %c0 : tensor<?xf32>
//     %2 = arith.cmpi eq, %0, %1 : index
//     cf.assert %2, "copy: the size of axis 0 of operand 0 does not fit the other operands"
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0, %arg0 : tensor<?xf32>, tensor<?xf32>) outs(%arg1 : tensor<?xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       linalg.yield %arg2 : f32
//     } -> tensor<?xf32>
//     return %3 : tensor<?xf32>
//   }
//   func.func @window(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %c-8 = arith.constant -8 : index
//     %1 = arith.addi %0, %c-8 : index
//     %2 = arith.cmpi sge, %1, %c0 : index
//     cf.assert %2, "odd: the size of axis 0 of operand 0 does not fit the other operands"
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0 * 2 + 1)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<4xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       linalg.yield %arg2 : f32
//     } -> tensor<4xf32>
//     return %3 : tensor<4xf32>
//   }
//   func.func @slice(%arg0: tensor<8xf32>, %arg1: index) -> tensor<3xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = arith.cmpi sge, %arg1, %c0 : index
//     cf.assert %0, "three: the slice leaves its tensor along axis 0"
//     %c-1 = arith.constant -1 : index
//     %1 = arith.muli %arg1, %c-1 : index
//     %c5 = arith.constant 5 : index
//     %2 = arith.addi %1, %c5 : index
//     %3 = arith.cmpi sge, %2, %c0 : index
//     cf.assert %3, "three: the slice leaves its tensor along axis 0"
//     %4 = tensor.extract_slice %arg0[%arg1] [3] [1] : tensor<8xf32> to tensor<3xf32>
//     return %4 : tensor<3xf32>
//   }
// }
