// RUN: opt --canonicalize --cse

func.func @constants() -> (i32, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = flow.tensor.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %five = flow.tensor.load %x[%c1, %c1] : tensor<2x3xi32>
  %column = flow.tensor.slice %x[%c0, %c2 for %c2, %c1] : tensor<2x3xi32> -> tensor<2x1xi32>
  %updated = flow.tensor.update %column, %x[%c0, %c0] : tensor<2x1xi32> -> tensor<2x3xi32>
  %stored = flow.tensor.store %five, %updated[%c0, %c2] : tensor<2x3xi32>
  %copy = flow.tensor.clone %stored : tensor<2x3xi32>
  %plain = flow.tensor.dynamic_constant dense<1.0> : tensor<2xf32> -> tensor<2xf32>
  return %five, %column, %copy, %plain : i32, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2xf32>
}

func.func @stay() -> (tensor<1xi32>, tensor<1xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  %outside = flow.tensor.slice %x[%c2 for %c1] : tensor<2xi32> -> tensor<1xi32>
  %named = flow.tensor.constant #flow.parameter.named<"w"> : tensor<2xi32>
  %unknown = flow.tensor.slice %named[%c1 for %c1] : tensor<2xi32> -> tensor<1xi32>
  return %outside, %unknown : tensor<1xi32>, tensor<1xi32>
}

func.func @whole(%x: tensor<?xf32>, %y: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %all = flow.tensor.slice %x[%c0 for %n] : tensor<?xf32>{%n} -> tensor<?xf32>{%n}
  %replaced = flow.tensor.update %all, %y[%c0] : tensor<?xf32>{%n} -> tensor<?xf32>{%n}
  return %replaced : tensor<?xf32>
}

func.func @slice_of_slice(%x: tensor<9xf32>, %at: index) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %inner = flow.tensor.slice %x[%c2 for %c5] : tensor<9xf32> -> tensor<5xf32>
  %outer = flow.tensor.slice %inner[%at for %c2] : tensor<5xf32> -> tensor<2xf32>
  return %outer : tensor<2xf32>
}

func.func @splats(%value: f32, %at: index, %n: index) -> (f32, tensor<?x2xf32>) {
  %all = flow.tensor.splat %value : tensor<6xf32>
  %one = flow.tensor.load %all[%at] : tensor<6xf32>
  %rows = flow.tensor.reshape %all : tensor<6xf32> -> tensor<?x2xf32>{%n}
  return %one, %rows : f32, tensor<?x2xf32>
}

func.func @no_elements(%value: f32, %x: tensor<3xf32>, %at: index) -> (tensor<0xf32>, tensor<0x2xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %none = flow.tensor.slice %x[%at for %c0] : tensor<3xf32> -> tensor<0xf32>
  %copy = flow.tensor.clone %none : tensor<0xf32>
  %splat = flow.tensor.splat %value : tensor<0x2xf32>
  %same = flow.tensor.update %none, %x[%at] : tensor<0xf32> -> tensor<3xf32>
  return %copy, %splat, %same : tensor<0xf32>, tensor<0x2xf32>, tensor<3xf32>
}

func.func @sizes(%n: index) -> (tensor<?x?xf32>, tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %partly_known = flow.tensor.empty : tensor<?x?xf32>{%c5, %n}
  %row = flow.tensor.empty : tensor<1x?xf32>{%n}
  %flat = flow.tensor.reshape %row : tensor<1x?xf32>{%n} -> tensor<?xf32>{%n}
  %scratch = flow.tensor.alloca : tensor<?xf32>{%n}
  %size = tensor.dim %scratch, %c0 : tensor<?xf32>
  return %partly_known, %flat, %size : tensor<?x?xf32>, tensor<?xf32>, index
}

func.func @bitcasts(%x: tensor<?x4xi8>, %n: index) -> (tensor<?x2xf16>, tensor<?x4xi8>) {
  %words = flow.tensor.bitcast %x : tensor<?x4xi8>{%n} -> tensor<?xi32>{%n}
  %column = flow.tensor.reshape %words : tensor<?xi32>{%n} -> tensor<?x1xi32>{%n}
  %halves = flow.tensor.bitcast %column : tensor<?x1xi32>{%n} -> tensor<?x2xf16>{%n}
  %back = flow.tensor.bitcast %halves : tensor<?x2xf16>{%n} -> tensor<?x4xi8>{%n}
  return %halves, %back : tensor<?x2xf16>, tensor<?x4xi8>
}

// EXPECTED:
// module {
//   func.func @constants() -> (i32, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2xf32>) {
//     %c5_i32 = arith.constant 5 : i32
//     %cst = arith.constant dense<[[3], [6]]> : tensor<2x1xi32>
//     %cst_1 = arith.constant dense<[[3, 2, 5], [6, 5, 6]]> : tensor<2x3xi32>
//     %cst_2 = arith.constant dense<1.0> : tensor<2xf32>
//     return %c5_i32, %cst, %cst_1, %cst_2 : i32, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2xf32>
//   }
//   func.func @stay() -> (tensor<1xi32>, tensor<1xi32>) {
//     %c1 = arith.constant 1 : index
//     %c2 = arith.constant 2 : index
//     %cst = arith.constant dense<[1, 2]> : tensor<2xi32>
//     %0 = flow.tensor.slice %cst[%c2 for %c1] : tensor<2xi32> -> tensor<1xi32>
//     %1 = flow.tensor.constant #flow.parameter.named<"w"> : tensor<2xi32>
//     %2 = flow.tensor.slice %1[%c1 for %c1] : tensor<2xi32> -> tensor<1xi32>
//     return %0, %2 : tensor<1xi32>, tensor<1xi32>
//   }
//   func.func @whole(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: index) -> tensor<?xf32> {
//     return %arg0 : tensor<?xf32>
//   }
//   func.func @slice_of_slice(%arg0: tensor<9xf32>, %arg1: index) -> tensor<2xf32> {
//     %c2 = arith.constant 2 : index
//     %c3 = arith.constant 3 : index
//     %0 = arith.cmpi ule, %arg1, %c3 : index
//     cf.assert %0, "<stdin>:38:12: the slice leaves its tensor along axis 0"
//     %1 = arith.addi %arg1, %c2 : index
//     %2 = flow.tensor.slice %arg0[%1 for %c2] : tensor<9xf32> -> tensor<2xf32>
//     return %2 : tensor<2xf32>
//   }
//   func.func @splats(%arg0: f32, %arg1: index, %arg2: index) -> (f32, tensor<?x2xf32>) {
//     %c6 = arith.constant 6 : index
//     %0 = arith.cmpi ult, %arg1, %c6 : index
//     cf.assert %0, "<stdin>:44:10: the index is outside axis 0 of tensor<6xf32>"
//     %1 = flow.tensor.splat %arg0 : tensor<?x2xf32>{%arg2}
//     return %arg0, %1 : f32, tensor<?x2xf32>
//   }
//   func.func @no_elements(%arg0: f32, %arg1: tensor<3xf32>, %arg2: index) -> (tensor<0xf32>, tensor<0x2xf32>, tensor<3xf32>) {
//     %0 = flow.tensor.empty : tensor<0xf32>
//     %1 = flow.tensor.empty : tensor<0x2xf32>
//     return %0, %1, %arg1 : tensor<0xf32>, tensor<0x2xf32>, tensor<3xf32>
//   }
//   func.func @sizes(%arg0: index) -> (tensor<?x?xf32>, tensor<?xf32>, index) {
//     %c5 = arith.constant 5 : index
//     %0 = flow.tensor.empty : tensor<5x?xf32>{%arg0}
//     %1 = flow.tensor.reshape %0 : tensor<5x?xf32>{%arg0} -> tensor<?x?xf32>{%c5, %arg0}
//     %2 = flow.tensor.empty : tensor<?xf32>{%arg0}
//     return %1, %2, %arg0 : tensor<?x?xf32>, tensor<?xf32>, index
//   }
//   func.func @bitcasts(%arg0: tensor<?x4xi8>, %arg1: index) -> (tensor<?x2xf16>, tensor<?x4xi8>) {
//     %0 = flow.tensor.bitcast %arg0 : tensor<?x4xi8>{%arg1} -> tensor<?x2xf16>{%arg1}
//     return %0, %arg0 : tensor<?x2xf16>, tensor<?x4xi8>
//   }
// }
