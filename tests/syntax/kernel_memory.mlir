// RUN: opt

func.func @borders(%buffer: memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local>, %n: index) {
  %tensor = iree_codegen.load_from_buffer %buffer : memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local> -> tensor<2x?xf32>
  %base, %offset, %sizes:2, %strides:2 = iree_codegen.extract_strided_metadata %buffer : memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local> -> memref<f32, #iree_codegen.workgroup_local>, index, index, index, index, index
  %other = memref.reinterpret_cast %base to offset: [0], sizes: [2, %n], strides: [%n, 1] : memref<f32, #iree_codegen.workgroup_local> to memref<2x?xf32, #iree_codegen.workgroup_local>
  %aligned = memref.assume_alignment %other, 64 : memref<2x?xf32, #iree_codegen.workgroup_local>
  %again, %start = memref.extract_strided_metadata %base : memref<f32, #iree_codegen.workgroup_local> -> memref<f32, #iree_codegen.workgroup_local>, index
  iree_codegen.store_to_buffer %tensor, %aligned : tensor<2x?xf32> into memref<2x?xf32, #iree_codegen.workgroup_local>
  return
}

func.func @transfers(%tensor: tensor<?x4xf32>, %buffer: memref<?xf32>, %i: index, %pad: f32, %mask: vector<4xi1>) {
  %column = vector.transfer_read %tensor[%i, %i], %pad, %mask {permutation_map = affine_map<(i, j) -> (i)>} : tensor<?x4xf32>, vector<4xf32>
  %updated = vector.transfer_write %column, %tensor[%i, %i] {in_bounds = [true]} : vector<4xf32>, tensor<?x4xf32>
  %read = vector.mask %mask, %column { vector.transfer_read %buffer[%i], %pad : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %mask { vector.transfer_write %read, %buffer[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  return
}

// EXPECTED:
// module {
//   func.func @borders(%arg0: memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local>, %arg1: index) {
//     %0 = iree_codegen.load_from_buffer %arg0 : memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local> -> tensor<2x?xf32>
//     %1:6 = iree_codegen.extract_strided_metadata %arg0 : memref<?x4xf32, strided<[8, 1], offset: ?>, #iree_codegen.workgroup_local> -> memref<f32, #iree_codegen.workgroup_local>, index, index, index, index, index
//     %2 = memref.reinterpret_cast %1#0 to offset: [0], sizes: [2, %arg1], strides: [%arg1, 1] : memref<f32, #iree_codegen.workgroup_local> to memref<2x?xf32, #iree_codegen.workgroup_local>
//     %3 = memref.assume_alignment %2, 64 : memref<2x?xf32, #iree_codegen.workgroup_local>
//     %4:2 = memref.extract_strided_metadata %1#0 : memref<f32, #iree_codegen.workgroup_local> -> memref<f32, #iree_codegen.workgroup_local>, index
//     iree_codegen.store_to_buffer %0, %3 : tensor<2x?xf32> into memref<2x?xf32, #iree_codegen.workgroup_local>
//     return
//   }
//   func.func @transfers(%arg0: tensor<?x4xf32>, %arg1: memref<?xf32>, %arg2: index, %arg3: f32, %arg4: vector<4xi1>) {
//     %0 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %arg4 {permutation_map = affine_map<(d0, d1) -> (d0)>} : tensor<?x4xf32>, vector<4xf32>
//     %1 = vector.transfer_write %0, %arg0[%arg2, %arg2] {in_bounds = [true]} : vector<4xf32>, tensor<?x4xf32>
//     %2 = vector.mask %arg4, %0 {
//       %3 = vector.transfer_read %arg1[%arg2], %arg3 : memref<?xf32>, vector<4xf32>
//       vector.yield %3 : vector<4xf32>
//     } : vector<4xi1> -> vector<4xf32>
//     vector.mask %arg4 {
//       vector.transfer_write %2, %arg1[%arg2] : vector<4xf32>, memref<?xf32>
//     } : vector<4xi1>
//     return
//   }
// }
