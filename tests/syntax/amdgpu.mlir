// RUN: opt
func.func @all(%x: f32, %halves: vector<4xf16>, %bytes: vector<16xi8>, %floats: vector<4xf32>, %sums: vector<8xi32>) {
  %0 = amdgpu.mfma 16x16x4 %x * %x + %floats blgp = rotate_16_right : f32, f32, vector<4xf32>
  %1 = amdgpu.mfma 16x16x16 %halves * %halves + %0 {blocks = 1 : i32} blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  %2 = amdgpu.wmma 16x16x16 %bytes * %bytes + %sums {clamp, unsignedA} : vector<16xi8>, vector<16xi8>, vector<8xi32>
  return
}

// EXPECTED:
// module {
//   func.func @all(%arg0: f32, %arg1: vector<4xf16>, %arg2: vector<16xi8>, %arg3: vector<4xf32>, %arg4: vector<8xi32>) {
//     %0 = amdgpu.mfma 16x16x4 %arg0 * %arg0 + %arg3 blgp = rotate_16_right : f32, f32, vector<4xf32>
//     %1 = amdgpu.mfma 16x16x16 %arg1 * %arg1 + %0 {blocks = 1 : i32} blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
//     %2 = amdgpu.wmma 16x16x16 %arg2 * %arg2 + %arg4 {clamp, unsignedA} : vector<16xi8>, vector<16xi8>, vector<8xi32>
//     return
//   }
// }
