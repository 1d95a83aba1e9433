// RUN: opt
func.func @affine(%i: index, %n: index, %x: f32) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%i)[%n]
  %1 = affine.min affine_map<(d0) -> (d0, 4)>(%i)
  %2 = affine.max affine_map<()[s0] -> (s0, 0)>()[%n]
  %3:3 = affine.delinearize_index %i into (4, %n) : index, index, index
  %4 = affine.linearize_index disjoint [%i, %n] by (4, %n) : index
  %5 = affine.for %k = max affine_map<(d0) -> (d0, 1)>(%i) to %n step 2 iter_args(%carried = %x) -> f32 {
    affine.yield %carried : f32
  }
  affine.for %k = 0 to 4 {
  }
  return
}

func.func @parallel(%i: index, %n: index, %x: f32, %whole: tensor<4x4xf32>, %row: tensor<4xf32>) {
  %0 = scf.forall (%a, %b) = (0, %i) to (4, %n) step (1, 2) shared_outs(%out = %whole) -> tensor<4x4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%a, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<4x4xf32>
    }
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%a) in (%n) {
  }
  %1 = scf.parallel (%a) = (%i) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%lhs: f32, %rhs: f32):
      scf.reduce.return %lhs : f32
    }
  }
  scf.parallel (%a) = (%i) to (%n) step (%n) {
  }
  return
}

func.func @composite(%n: i32, %x: f32, %h: f16, %whole: tensor<4x4xf32>, %at: tensor<3x1xindex>) {
  %0:2 = arith.addui_extended %n, %n : i32, i1
  %1:2 = arith.mului_extended %n, %n : i32
  %2 = arith.convertf %h : f16 to bf16
  %3 = arith.truncf %x toward_zero fastmath<fast> : f32 to f16
  %4 = arith.index_castui %n nneg : i32 to index
  %5 = math.clampf %x to [%x, %x] : f32
  %6:2 = math.sincos %x : f32
  %7 = tensor.gather %whole[%at] gather_dims([0]) : (tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<3x1x4xf32>
  %8 = tensor.scatter %7 into %whole[%at] scatter_dims([0]) unique : (tensor<3x1x4xf32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
  return
}

// EXPECTED:
// module {
//   func.func @affine(%arg0: index, %arg1: index, %arg2: f32) {
//     %0 = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%arg0)[%arg1]
//     %1 = affine.min affine_map<(d0) -> (d0, 4)>(%arg0)
//     %2 = affine.max affine_map<()[s0] -> (s0, 0)>()[%arg1]
//     %3:3 = affine.delinearize_index %arg0 into (4, %arg1) : index, index, index
//     %4 = affine.linearize_index disjoint [%arg0, %arg1] by (4, %arg1) : index
//     %5 = affine.for %arg3 = max affine_map<(d0) -> (d0, 1)>(%arg0) to affine_map<()[s0] -> (s0)>()[%arg1] step 2 iter_args(%arg4 = %arg2) -> (f32) {
//       affine.yield %arg4 : f32
//     }
//     affine.for %arg5 = affine_map<() -> (0)>() to affine_map<() -> (4)>() step 1 {
//     }
//     return
//   }
//   func.func @parallel(%arg0: index, %arg1: index, %arg2: f32, %arg3: tensor<4x4xf32>, %arg4: tensor<4xf32>) {
//     %0 = scf.forall (%arg5, %arg6) = (0, %arg0) to (4, %arg1) step (1, 2) shared_outs(%arg7 = %arg3) -> (tensor<4x4xf32>) {
//       scf.forall.in_parallel {
//         tensor.parallel_insert_slice %arg4 into %arg7[%arg5, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<4x4xf32>
//       }
//     } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
//     scf.forall (%arg8) = (0) to (%arg1) step (1) {
//       scf.forall.in_parallel {
//       }
//     }
//     %1 = scf.parallel (%arg9) = (%arg0) to (%arg1) step (%arg1) init (%arg2) -> (f32) {
//       scf.reduce(%arg2 : f32) {
//       ^bb0(%arg10: f32, %arg11: f32):
//         scf.reduce.return %arg10 : f32
//       }
//     }
//     scf.parallel (%arg12) = (%arg0) to (%arg1) step (%arg1) {
//     }
//     return
//   }
//   func.func @composite(%arg0: i32, %arg1: f32, %arg2: f16, %arg3: tensor<4x4xf32>, %arg4: tensor<3x1xindex>) {
//     %0:2 = arith.addui_extended %arg0, %arg0 : i32, i1
//     %1:2 = arith.mului_extended %arg0, %arg0 : i32
//     %2 = arith.convertf %arg2 : f16 to bf16
//     %3 = arith.truncf %arg1 toward_zero fastmath<fast> : f32 to f16
//     %4 = arith.index_castui %arg0 nneg : i32 to index
//     %5 = math.clampf %arg1 to [%arg1, %arg1] : f32
//     %6:2 = math.sincos %arg1 : f32
//     %7 = tensor.gather %arg3[%arg4] gather_dims([0]) : (tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<3x1x4xf32>
//     %8 = tensor.scatter %7 into %arg3[%arg4] scatter_dims([0]) unique : (tensor<3x1x4xf32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
//     return
//   }
// }
