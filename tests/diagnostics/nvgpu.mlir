// RUN: opt --split-input-file --verify-diagnostics

func.func @f(%a: vector<4xf32>, %b: vector<2xf32>, %c: vector<4xf32>) {
  // expected-error @below {{has no instruction that adds a 16x8x8 product of f32 to f32}}
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 8]} : (vector<4xf32>, vector<2xf32>, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<8xf16>, %b: vector<4xbf16>, %c: vector<4xf32>) {
  // expected-error @below {{needs two factors of one element type}}
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]} : (vector<8xf16>, vector<4xbf16>, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<8xf16>, %b: vector<8xf16>, %c: vector<4xf32>) {
  // expected-error @below {{needs [8, 4, 4] elements of its operands in a lane}}
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]} : (vector<8xf16>, vector<8xf16>, vector<4xf32>) -> vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<64xf16>, %i: index) {
  // expected-error @below {{can read only workgroup memory}}
  %v = nvgpu.ldmatrix %m[%i] {numTiles = 1 : i32, transpose = false} : memref<64xf16> -> vector<2xf16>
  return
}

// -----

func.func @f(%m: memref<64xf16, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{can read 1, 2 or 4 tiles, not 3}}
  %v = nvgpu.ldmatrix %m[%i] {numTiles = 3 : i32, transpose = false} : memref<64xf16, #gpu.address_space<workgroup>> -> vector<6xf16>
  return
}

// -----

func.func @f(%m: memref<64xf16, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{needs a result of 4 elements}}
  %v = nvgpu.ldmatrix %m[%i] {numTiles = 2 : i32, transpose = false} : memref<64xf16, #gpu.address_space<workgroup>> -> vector<8xf16>
  return
}

// -----

func.func @f(%m: memref<128xi8, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{can transpose only elements of 16 bits}}
  %v = nvgpu.ldmatrix %m[%i] {numTiles = 1 : i32, transpose = true} : memref<128xi8, #gpu.address_space<workgroup>> -> vector<4xi8>
  return
}

// -----

func.func @f(%a: memref<64xf16>, %b: memref<64xf16>, %i: index) {
  // expected-error @below {{can copy only from global to workgroup memory}}
  %t = nvgpu.device_async_copy %a[%i], %b[%i], 8 : memref<64xf16> to memref<64xf16>
  return
}

// -----

func.func @f(%a: memref<64xf16>, %b: memref<64xf16, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{can copy only 4, 8 or 16 bytes}}
  %t = nvgpu.device_async_copy %a[%i], %b[%i], 3 : memref<64xf16> to memref<64xf16, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @f(%a: memref<64xf16>, %b: memref<64xf16, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{needs 16 bytes for 'bypassL1'}}
  %t = nvgpu.device_async_copy %a[%i], %b[%i], 4 {bypassL1} : memref<64xf16> to memref<64xf16, #gpu.address_space<workgroup>>
  return
}

// -----

func.func @f(%a: memref<8x8xf16>, %b: memref<64xf16, #gpu.address_space<workgroup>>, %i: index) {
  // expected-error @below {{needs 2 indices into 'src'}}
  %t = nvgpu.device_async_copy %a[%i], %b[%i], 8 : memref<8x8xf16> to memref<64xf16, #gpu.address_space<workgroup>>
  return
}
