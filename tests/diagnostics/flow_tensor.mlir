// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{needs 2 start indices, but has 1}}
  %y = flow.tensor.slice %x[%i for %i, %i] : tensor<?x4xf32>{%i} -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{needs 2 lengths, but has 1}}
  %y = flow.tensor.slice %x[%i, %i for %i] : tensor<?x4xf32>{%i} -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{to have the rank and the elements of}}
  %y = flow.tensor.slice %x[%i, %i for %i, %i] : tensor<?x4xf32>{%i} -> tensor<1xf32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{needs 1 sizes for 'target', but has 0}}
  %y = flow.tensor.update %x, %x[%i, %i] : tensor<?x4xf32>{%i} -> tensor<?x4xf32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{can only be tied to the target}}
  %y = flow.tensor.update %x, %x[%i, %i] : tensor<?x4xf32>{%i} -> %i as tensor<?x4xf32>{%i}
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{needs 2 indices, but has 0}}
  %y = flow.tensor.store %value, %x : tensor<?x4xf32>{%i}
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{needs 1 sizes for 'result', but has 0}}
  %y = flow.tensor.alloca : tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<?x4xf32>, %i: index, %value: f32, %byte: ui8) {
  // expected-error @+1 {{a signless integer}}
  %y = flow.tensor.splat %byte : tensor<2xui8>
  return
}
