// RUN: opt --scf-forall-to-for --lower-affine --canonicalize --cse
func.func @main(%whole: tensor<?xf32>, %tile: tensor<2xf32>, %n: index) -> tensor<?xf32> {
  %0 = scf.forall (%i) in (%n) shared_outs(%out = %whole) -> tensor<?xf32> {
    %at = affine.min affine_map<(i)[n] -> (2 * i, n floordiv 3)>(%i)[%n]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%at] [2] [1] : tensor<2xf32> into tensor<?xf32>
    }
  }
  return %0 : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<2xf32>, %arg2: index) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %0 = scf.for %arg3 = %c0 to %arg2 step %c1 iter_args(%arg4 = %arg0) -> (tensor<?xf32>) {
//       %c2 = arith.constant 2 : index
//       %1 = arith.muli %arg3, %c2 : index
//       %c3 = arith.constant 3 : index
//       %2 = arith.floordivsi %arg2, %c3 : index
//       %3 = arith.minsi %1, %2 : index
//       %4 = tensor.insert_slice %arg1 into %arg4[%3] [2] [1] : tensor<2xf32> into tensor<?xf32>
//       scf.yield %4 : tensor<?xf32>
//     }
//     return %0 : tensor<?xf32>
//   }
// }
