// RUN: opt --iree-codegen-generic-vectorization

// Stated lanes count, and a tile of unknown length is masked.
func.func @tiles(%left: index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<1x16xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1x16xf32>
  %in = iree_codegen.load_from_buffer %from : memref<1x16xf32> -> tensor<1x16xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 16], [0, 4]]>} outs(%in : tensor<1x16xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<1x16xf32>
  tilery.tile offsets [0, 0] sizes [1, 8] at_most [1, 8] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  } {iree_codegen.vector_tile_sizes = array<i64: 1, 8>}
  tilery.tile offsets [0, 8] sizes [1, %left] at_most [1, 3] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  }
  return
}

// EXPECTED:
// module {
//   func.func @tiles(%arg0: index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<1x16xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<1x16xf32>
//     %c16 = arith.constant 16 : index
//     %2 = memref.reinterpret_cast %1 to offset: [0], sizes: [%c16], strides: [1] : memref<1x16xf32> to memref<?xf32>
//     %3 = memref.reinterpret_cast %0 to offset: [0], sizes: [%c16], strides: [1] : memref<1x16xf32> to memref<?xf32>
//     %c0 = arith.constant 0 : index
//     %cst = arith.constant 0.0 : f32
//     %4 = vector.transfer_read %3[%c0], %cst {in_bounds = [true]} : memref<?xf32>, vector<8xf32>
//     %5 = arith.negf %4 : vector<8xf32>
//     vector.transfer_write %5, %2[%c0] {in_bounds = [true]} : vector<8xf32>, memref<?xf32>
//     %c-1 = arith.constant -1 : index
//     %6 = arith.muli %arg0, %c-1 : index
//     %7 = arith.cmpi slt, %6, %c0 : index
//     %c8 = arith.constant 8 : index
//     scf.if %7 {
//       %8 = vector.create_mask %arg0 : vector<4xi1>
//       %9 = vector.mask %8 {
//         %10 = vector.transfer_read %3[%c8], %cst {in_bounds = [true]} : memref<?xf32>, vector<4xf32>
//         vector.yield %10 : vector<4xf32>
//       } : vector<4xi1> -> vector<4xf32>
//       %11 = arith.negf %9 : vector<4xf32>
//       vector.mask %8 {
//         vector.transfer_write %11, %2[%c8] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
//       } : vector<4xi1>
//     } else {
//     }
//     return
//   }
// }
