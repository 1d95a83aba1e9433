// RUN: opt --iree-flow-capture-dynamic-dims --cse

util.global private mutable @state : tensor<?xf32>

func.func private @same(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}

func.func @f(%n: index, %flag: i1) -> index {
  %c0 = arith.constant 0 : index
  %fresh = flow.tensor.empty : tensor<?xf32>{%n}
  %old = util.global.load @state : tensor<?xf32>
  %chosen = arith.select %flag, %fresh, %old : tensor<?xf32>
  cf.br ^next(%chosen : tensor<?xf32>)
^next(%x: tensor<?xf32>):
  %y = func.call @same(%x) : (tensor<?xf32>) -> tensor<?xf32>
  util.global.store %y, @state : tensor<?xf32>
  %size = tensor.dim %y, %c0 : tensor<?xf32>
  return %size : index
}

func.func @any_axis(%n: index, %axis: index) -> index {
  %x = flow.tensor.empty : tensor<3x?xf32>{%n}
  %size = tensor.dim %x, %axis : tensor<3x?xf32>
  return %size : index
}

// EXPECTED:
// module {
//   util.global private mutable @state__d0 : index
//   util.global private mutable @state : tensor<?xf32>
//   func.func private @same(%arg0: tensor<?xf32>, %arg1: index) -> (tensor<?xf32>, index) {
//     return %arg0, %arg1 : tensor<?xf32>, index
//   }
//   func.func @f(%arg0: index, %arg1: i1) -> index {
//     %0 = flow.tensor.empty : tensor<?xf32>{%arg0}
//     %1 = util.global.load @state__d0 : index
//     %2 = util.global.load @state : tensor<?xf32>
//     %3 = arith.select %arg1, %arg0, %1 : index
//     %4 = arith.select %arg1, %0, %2 : tensor<?xf32>
//     cf.br ^bb1(%4, %3 : tensor<?xf32>, index)
//   ^bb1(%arg2: tensor<?xf32>, %arg3: index):
//     %5:2 = call @same(%arg2, %arg3) : (tensor<?xf32>, index) -> (tensor<?xf32>, index)
//     util.global.store %5#1, @state__d0 : index
//     util.global.store %5#0, @state : tensor<?xf32>
//     return %5#1 : index
//   }
//   func.func @any_axis(%arg0: index, %arg1: index) -> index {
//     %c2 = arith.constant 2 : index
//     %c0 = arith.constant 0 : index
//     %0 = arith.cmpi ult, %arg1, %c2 : index
//     cf.assert %0, "tensor.dim asks for an axis that tensor<3x?xf32> does not have"
//     %c3 = arith.constant 3 : index
//     %1 = arith.cmpi eq, %arg1, %c0 : index
//     %2 = arith.select %1, %c3, %c0 : index
//     %c1 = arith.constant 1 : index
//     %3 = arith.cmpi eq, %arg1, %c1 : index
//     %4 = arith.select %3, %arg0, %2 : index
//     return %4 : index
//   }
// }
