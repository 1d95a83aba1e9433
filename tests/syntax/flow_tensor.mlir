// RUN: opt
func.func @f(%x: tensor<?x4xf32>, %n: index, %i: index, %value: f32, %scalar: tensor<f32>, %rows: tensor<2xvector<4xi8>>) {
  %0 = flow.tensor.alloca : tensor<?x0xi1>{%n}
  %1 = flow.tensor.splat %value : tensor<?x4xf32>{%n} attributes {note}
  %2 = flow.tensor.store %value, %x[%i, %i] : tensor<?x4xf32>{%n}
  %3 = flow.tensor.slice %x[%i, %i for %n, %i] : tensor<?x4xf32>{%n} -> tensor<?x?xf32>{%n, %i}
  %4 = flow.tensor.update %3, %x[%i, %n] : tensor<?x?xf32>{%n, %i} -> %x as tensor<?x4xf32>{%n}
  %5 = flow.tensor.store %value, %scalar : tensor<f32>
  %6 = flow.tensor.slice %scalar[for] : tensor<f32> -> tensor<f32>
  %7 = flow.tensor.update %5, %6[] : tensor<f32> -> tensor<f32>
  %8 = flow.tensor.load %rows[%i] : tensor<2xvector<4xi8>>
  %9 = flow.tensor.store %8, %rows[%n] : tensor<2xvector<4xi8>>
  return
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: index, %arg3: f32, %arg4: tensor<f32>, %arg5: tensor<2xvector<4xi8>>) {
//     %0 = flow.tensor.alloca : tensor<?x0xi1>{%arg1}
//     %1 = flow.tensor.splat %arg3 : tensor<?x4xf32>{%arg1} attributes {note}
//     %2 = flow.tensor.store %arg3, %arg0[%arg2, %arg2] : tensor<?x4xf32>{%arg1}
//     %3 = flow.tensor.slice %arg0[%arg2, %arg2 for %arg1, %arg2] : tensor<?x4xf32>{%arg1} -> tensor<?x?xf32>{%arg1, %arg2}
//     %4 = flow.tensor.update %3, %arg0[%arg2, %arg1] : tensor<?x?xf32>{%arg1, %arg2} -> %arg0 as tensor<?x4xf32>{%arg1}
//     %5 = flow.tensor.store %arg3, %arg4 : tensor<f32>
//     %6 = flow.tensor.slice %arg4[for] : tensor<f32> -> tensor<f32>
//     %7 = flow.tensor.update %5, %6[] : tensor<f32> -> %6 as tensor<f32>
//     %8 = flow.tensor.load %arg5[%arg2] : tensor<2xvector<4xi8>>
//     %9 = flow.tensor.store %8, %arg5[%arg1] : tensor<2xvector<4xi8>>
//     return
//   }
// }
