// RUN: opt --iree-flow-convert-to-flow --cse

func.func @slices(%x: tensor<?x4xf32>, %i: index) -> (tensor<?x4xf32>, tensor<2xf32>) {
  %row = tensor.extract_slice %x[%i, 1] [1, 3] [1, 1] : tensor<?x4xf32> to tensor<3xf32>
  %y = tensor.insert_slice %row into %x[0, 0] [1, 3] [1, 1] : tensor<3xf32> into tensor<?x4xf32>
  %strided = tensor.extract_slice %row[0] [2] [2] : tensor<3xf32> to tensor<2xf32>
  return %y, %strided : tensor<?x4xf32>, tensor<2xf32>
}

func.func @shapes(%x: tensor<?x4xf32>, %n: index, %shape: tensor<1xi32>) -> (tensor<2x?xi32>, tensor<?xf32>, tensor<3x4xf32>) {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %halves = tensor.expand_shape %flat [[0, 1]] output_shape [2, %n] : tensor<?xf32> into tensor<2x?xf32>
  %bits = tensor.bitcast %halves : tensor<2x?xf32> to tensor<2x?xi32>
  %any = tensor.reshape %x(%shape) : (tensor<?x4xf32>, tensor<1xi32>) -> tensor<?xf32>
  %fixed = tensor.cast %x : tensor<?x4xf32> to tensor<3x4xf32>
  return %bits, %any, %fixed : tensor<2x?xi32>, tensor<?xf32>, tensor<3x4xf32>
}

func.func @elements(%a: f32, %b: f32, %n: index) -> tensor<?xf32> {
  %pair = tensor.from_elements %a, %b : tensor<2xf32>
  %one = tensor.extract %pair[%n] : tensor<2xf32>
  %all = tensor.splat %one[%n] : tensor<?xf32>
  %empty = tensor.empty() : tensor<3xf32>
  %filled = linalg.fill ins(%b : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  %set = tensor.insert %a into %filled[%n] : tensor<3xf32>
  %joined = tensor.concat dim(0) %all, %set : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %joined : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @slices(%arg0: tensor<?x4xf32>, %arg1: index) -> (tensor<?x4xf32>, tensor<2xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %c1 = arith.constant 1 : index
//     %c3 = arith.constant 3 : index
//     %1 = flow.tensor.slice %arg0[%arg1, %c1 for %c1, %c3] : tensor<?x4xf32>{%0} -> tensor<1x3xf32>
//     %2 = flow.tensor.reshape %1 : tensor<1x3xf32> -> tensor<3xf32>
//     %3 = flow.tensor.reshape %2 : tensor<3xf32> -> tensor<1x3xf32>
//     %4 = flow.tensor.update %3, %arg0[%c0, %c0] : tensor<1x3xf32> -> %arg0 as tensor<?x4xf32>{%0}
//     %5 = tensor.extract_slice %2[0] [2] [2] : tensor<3xf32> to tensor<2xf32>
//     return %4, %5 : tensor<?x4xf32>, tensor<2xf32>
//   }
//   func.func @shapes(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: tensor<1xi32>) -> (tensor<2x?xi32>, tensor<?xf32>, tensor<3x4xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %c4 = arith.constant 4 : index
//     %1 = arith.muli %0, %c4 : index
//     %2 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<?xf32>{%1}
//     %3 = tensor.dim %2, %c0 : tensor<?xf32>
//     %4 = flow.tensor.reshape %2 : tensor<?xf32>{%3} -> tensor<2x?xf32>{%arg1}
//     %c1 = arith.constant 1 : index
//     %5 = tensor.dim %4, %c1 : tensor<2x?xf32>
//     %6 = flow.tensor.bitcast %4 : tensor<2x?xf32>{%5} -> tensor<2x?xi32>{%5}
//     %7 = flow.tensor.load %arg2[%c0] : tensor<1xi32>
//     %8 = arith.index_cast %7 : i32 to index
//     %9 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<?xf32>{%8}
//     %10 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<3x4xf32>
//     return %6, %9, %10 : tensor<2x?xi32>, tensor<?xf32>, tensor<3x4xf32>
//   }
//   func.func @elements(%arg0: f32, %arg1: f32, %arg2: index) -> tensor<?xf32> {
//     %0 = flow.tensor.splat %arg0 : tensor<2xf32>
//     %c1 = arith.constant 1 : index
//     %1 = flow.tensor.store %arg1, %0[%c1] : tensor<2xf32>
//     %2 = flow.tensor.load %1[%arg2] : tensor<2xf32>
//     %3 = flow.tensor.splat %2 : tensor<?xf32>{%arg2}
//     %4 = flow.tensor.splat %arg1 : tensor<3xf32>
//     %5 = flow.tensor.store %arg0, %4[%arg2] : tensor<3xf32>
//     %c0 = arith.constant 0 : index
//     %6 = tensor.dim %3, %c0 : tensor<?xf32>
//     %c3 = arith.constant 3 : index
//     %7 = arith.addi %6, %c3 : index
//     %8 = flow.tensor.empty : tensor<?xf32>{%7}
//     %9 = flow.tensor.update %3, %8[%c0] : tensor<?xf32>{%6} -> %8 as tensor<?xf32>{%7}
//     %10 = flow.tensor.update %5, %9[%6] : tensor<3xf32> -> %9 as tensor<?xf32>{%7}
//     return %10 : tensor<?xf32>
//   }
// }
