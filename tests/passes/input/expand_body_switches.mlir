// RUN: opt --tilery-expand-body-switches
func.func @by_position(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%value: f32, %unused: f32) {
    %position = linalg.index 0 : index
    %chosen = scf.index_switch %position -> f32
    case 2 {
      %negated = arith.negf %value : f32
      scf.yield %negated : f32
    }
    case 0 {
      %doubled = arith.addf %value, %value : f32
      scf.yield %doubled : f32
    }
    default {
      scf.yield %value : f32
    }
    linalg.yield %chosen : f32
  }
  return %0 : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @by_position(%arg0: tensor<4xf32>) -> tensor<4xf32> {
//     %0 = linalg.map ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) (%arg1: f32, %arg2: f32) {
//       %1 = linalg.index 0 : index
//       %c2 = arith.constant 2 : index
//       %2 = arith.cmpi eq, %1, %c2 : index
//       %3 = scf.if %2 -> (f32) {
//         %4 = arith.negf %arg1 : f32
//         scf.yield %4 : f32
//       } else {
//         %c0 = arith.constant 0 : index
//         %5 = arith.cmpi eq, %1, %c0 : index
//         %6 = scf.if %5 -> (f32) {
//           %7 = arith.addf %arg1, %arg1 : f32
//           scf.yield %7 : f32
//         } else {
//           scf.yield %arg1 : f32
//         }
//         scf.yield %6 : f32
//       }
//       linalg.yield %3 : f32
//     }
//     return %0 : tensor<4xf32>
//   }
// }
