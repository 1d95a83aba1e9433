// RUN: opt
!shared = memref<512xf16, #gpu.address_space<workgroup>>
func.func @all(%global: memref<?x8xf16>, %shared: !shared, %i: index, %c: vector<4xf32>, %rows: vector<4x4xi8>, %columns: vector<2x4xi8>, %sums: vector<2x2xi32>) {
  %whole = nvgpu.device_async_copy %global[%i, %i], %shared[%i], 8 {bypassL1} : memref<?x8xf16> to !shared
  %part = nvgpu.device_async_copy %global[%i, %i], %shared[%i], 2, %i : memref<?x8xf16> to !shared
  %group = nvgpu.device_async_create_group %whole, %part
  %empty = nvgpu.device_async_create_group
  nvgpu.device_async_wait %group {numGroups = 1 : i32}
  nvgpu.device_async_wait %empty
  %a = nvgpu.ldmatrix %shared[%i] {numTiles = 4 : i32, transpose = false} : !shared -> vector<8xf16>
  %b = nvgpu.ldmatrix %shared[%i] {numTiles = 2 : i32, transpose = true} : !shared -> vector<4xf16>
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]} : (vector<8xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>
  %e = nvgpu.mma.sync(%rows, %columns, %sums) {mmaShape = [16, 8, 32]} : (vector<4x4xi8>, vector<2x4xi8>, vector<2x2xi32>) -> vector<2x2xi32>
  return
}

// EXPECTED:
// module {
//   func.func @all(%arg0: memref<?x8xf16>, %arg1: memref<512xf16, #gpu.address_space<workgroup>>, %arg2: index, %arg3: vector<4xf32>, %arg4: vector<4x4xi8>, %arg5: vector<2x4xi8>, %arg6: vector<2x2xi32>) {
//     %0 = nvgpu.device_async_copy %arg0[%arg2, %arg2], %arg1[%arg2], 8 {bypassL1} : memref<?x8xf16> to memref<512xf16, #gpu.address_space<workgroup>>
//     %1 = nvgpu.device_async_copy %arg0[%arg2, %arg2], %arg1[%arg2], 2, %arg2 : memref<?x8xf16> to memref<512xf16, #gpu.address_space<workgroup>>
//     %2 = nvgpu.device_async_create_group %0, %1
//     %3 = nvgpu.device_async_create_group
//     nvgpu.device_async_wait %2 {numGroups = 1 : i32}
//     nvgpu.device_async_wait %3
//     %4 = nvgpu.ldmatrix %arg1[%arg2] {numTiles = 4 : i32, transpose = false} : memref<512xf16, #gpu.address_space<workgroup>> -> vector<8xf16>
//     %5 = nvgpu.ldmatrix %arg1[%arg2] {numTiles = 2 : i32, transpose = true} : memref<512xf16, #gpu.address_space<workgroup>> -> vector<4xf16>
//     %6 = nvgpu.mma.sync(%4, %5, %arg3) {mmaShape = [16, 8, 16]} : (vector<8xf16>, vector<4xf16>, vector<4xf32>) -> vector<4xf32>
//     %7 = nvgpu.mma.sync(%arg4, %arg5, %arg6) {mmaShape = [16, 8, 32]} : (vector<4x4xi8>, vector<2x4xi8>, vector<2x2xi32>) -> vector<2x2xi32>
//     return
//   }
// }
