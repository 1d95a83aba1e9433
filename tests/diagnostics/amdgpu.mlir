// RUN: opt --split-input-file --verify-diagnostics

func.func @f(%a: vector<4xf16>, %c: vector<4xf32>) {
  // expected-error @below {{has no instruction that adds a 16x16x7 product of f16 to f32}}
  %d = amdgpu.mfma 16x16x7 %a * %a + %c blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<4xf16>, %b: vector<4xbf16>, %c: vector<4xf32>) {
  // expected-error @below {{needs two factors of one type}}
  %d = amdgpu.mfma 16x16x16 %a * %b + %c blgp = none : vector<4xf16>, vector<4xbf16>, vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<4xf16>, %c: vector<8xf32>) {
  // expected-error @below {{needs 16 elements of each factor and 8 of the sum in a lane}}
  %d = amdgpu.wmma 16x16x16 %a * %a + %c : vector<4xf16>, vector<4xf16>, vector<8xf32>
  return
}

// -----

func.func @f(%a: f32, %c: vector<4xf32>) {
  // expected-error @below {{can multiply only one block}}
  %d = amdgpu.mfma 16x16x4 %a * %a + %c {blocks = 4 : i32} blgp = none : f32, f32, vector<4xf32>
  return
}

// -----

func.func @f(%a: f32, %c: vector<4xf32>) {
  // expected-error @below {{expected three sizes, such as 16x16x4}}
  %d = amdgpu.mfma 16x4 %a * %a + %c blgp = none : f32, f32, vector<4xf32>
  return
}
