// RUN: opt --tilery-grow-globals-in-place --canonicalize --cse

util.global private mutable @cache : tensor<2x?x4xf32>
util.global private mutable @tally : tensor<4xf32>
// Its rows move, so it stays as it is.
util.global private mutable @newest_first : tensor<?xf32>

// Room is made before any work and any load of a tensor. The rows go after the old ones, and the result is a slice.
func.func @append(%rows: tensor<2x?x4xf32>) -> (tensor<2x?x4xf32>, tensor<4xf32>) {
  %tally = util.global.load @tally : tensor<4xf32>
  %old = util.global.load @cache : tensor<2x?x4xf32>
  %doubled = tensor.concat dim(1) %rows, %rows : (tensor<2x?x4xf32>, tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
  %joined = tensor.concat dim(1) %old, %doubled : (tensor<2x?x4xf32>, tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
  util.global.store %joined, @cache : tensor<2x?x4xf32>
  return %joined, %tally : tensor<2x?x4xf32>, tensor<4xf32>
}

// These two change only the length.
func.func @reset() {
  %c0 = arith.constant 0 : index
  %nothing = tensor.empty(%c0) : tensor<2x?x4xf32>
  util.global.store %nothing, @cache : tensor<2x?x4xf32>
  return
}

func.func @truncate(%length: index) {
  %old = util.global.load @cache : tensor<2x?x4xf32>
  %start = tensor.extract_slice %old[0, 0, 0] [2, %length, 4] [1, 1, 1] : tensor<2x?x4xf32> to tensor<2x?x4xf32>
  util.global.store %start, @cache : tensor<2x?x4xf32>
  return
}

func.func @restore(%saved: tensor<2x?x4xf32>) {
  util.global.store %saved, @cache : tensor<2x?x4xf32>
  return
}

func.func @prepend(%rows: tensor<?xf32>) {
  %old = util.global.load @newest_first : tensor<?xf32>
  %joined = tensor.concat dim(0) %rows, %old : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  util.global.store %joined, @newest_first : tensor<?xf32>
  return
}

// EXPECTED:
// module {
//   util.global private mutable @cache.length : index
//   util.global private mutable @cache : tensor<2x?x4xf32>
//   util.global private mutable @tally : tensor<4xf32>
//   util.global private mutable @newest_first : tensor<?xf32>
//   func.func @append(%arg0: tensor<2x?x4xf32>) -> (tensor<2x?x4xf32>, tensor<4xf32>) {
//     %0 = util.global.load @cache.length : index
//     %c1 = arith.constant 1 : index
//     %1 = tensor.dim %arg0, %c1 : tensor<2x?x4xf32>
//     %c2 = arith.constant 2 : index
//     %2 = arith.muli %1, %c2 : index
//     %3 = arith.addi %0, %2 : index
//     %4 = util.global.load @cache.length : index
//     %5 = util.global.load @cache : tensor<2x?x4xf32>
//     %6 = tensor.dim %5, %c1 : tensor<2x?x4xf32>
//     %7 = arith.cmpi sgt, %3, %6 : index
//     scf.if %7 {
//       %8 = util.global.load @cache : tensor<2x?x4xf32>
//       %9 = tensor.extract_slice %8[0, 0, 0] [2, %4, 4] [1, 1, 1] : tensor<2x?x4xf32> to tensor<2x?x4xf32>
//       %10 = arith.muli %3, %c2 : index
//       %11 = tensor.empty(%10) : tensor<2x?x4xf32>
//       %12 = tensor.insert_slice %9 into %11[0, 0, 0] [2, %4, 4] [1, 1, 1] : tensor<2x?x4xf32> into tensor<2x?x4xf32>
//       util.global.store %12, @cache : tensor<2x?x4xf32>
//     }
//     %13 = util.global.load @tally : tensor<4xf32>
//     %14 = tensor.concat dim(1) %arg0, %arg0 : (tensor<2x?x4xf32>, tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
//     %15 = util.global.load @cache : tensor<2x?x4xf32>
//     %16 = tensor.insert_slice %14 into %15[0, %0, 0] [2, %2, 4] [1, 1, 1] : tensor<2x?x4xf32> into tensor<2x?x4xf32>
//     util.global.store %16, @cache {tilery.only_appended} : tensor<2x?x4xf32>
//     util.global.store %3, @cache.length : index
//     %17 = util.global.load @cache : tensor<2x?x4xf32>
//     %18 = tensor.extract_slice %17[0, 0, 0] [2, %3, 4] [1, 1, 1] : tensor<2x?x4xf32> to tensor<2x?x4xf32>
//     return %18, %13 : tensor<2x?x4xf32>, tensor<4xf32>
//   }
//   func.func @reset() {
//     %c0 = arith.constant 0 : index
//     util.global.store %c0, @cache.length : index
//     return
//   }
//   func.func @truncate(%arg0: index) {
//     util.global.store %arg0, @cache.length : index
//     return
//   }
//   func.func @restore(%arg0: tensor<2x?x4xf32>) {
//     %c1 = arith.constant 1 : index
//     %0 = tensor.dim %arg0, %c1 : tensor<2x?x4xf32>
//     util.global.store %0, @cache.length : index
//     util.global.store %arg0, @cache : tensor<2x?x4xf32>
//     return
//   }
//   func.func @prepend(%arg0: tensor<?xf32>) {
//     %0 = util.global.load @newest_first : tensor<?xf32>
//     %1 = tensor.concat dim(0) %arg0, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
//     util.global.store %1, @newest_first : tensor<?xf32>
//     return
//   }
// }
