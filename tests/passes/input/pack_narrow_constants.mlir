// RUN: opt --tilery-pack-narrow-constants=fewest-elements=4 --canonicalize --cse

// The global and the constant share their bytes. The small constant and the state stay as they are.
util.global private @weights = dense<[1, 2, 3, -1, 5]> : tensor<5xi4>
util.global private mutable @state = dense<[1, 2, 3, 4]> : tensor<4xi4>
func.func @main() -> (tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>) {
  %a = util.global.load @weights : tensor<5xi4>
  %b = arith.constant dense<[1, 2, 3, -1, 5]> : tensor<5xi4>
  %c = arith.constant dense<[1, 2]> : tensor<2xi4>
  %d = util.global.load @state : tensor<4xi4>
  return %a, %b, %c, %d : tensor<5xi4>, tensor<5xi4>, tensor<2xi4>, tensor<4xi4>
}
