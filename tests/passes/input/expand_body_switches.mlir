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
