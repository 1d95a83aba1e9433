// Vectors, and tensors of them. A caller sees the lanes as the last axes.

// CALL: swap --input="3x2xf32=1 2 3 4 5 6" --input=0 --input=2 --expected_output="3x2xf32=5 6 3 4 2 4" --expected_output="2xf32=1 2"
// FAILS: "leaves its tensor" swap --input="3x2xf32=1 2 3 4 5 6" --input=3 --input=0
func.func @swap(%x: tensor<?xvector<2xf32>>, %i: index, %j: index) -> (tensor<?xvector<2xf32>>, vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xvector<2xf32>>
  %a = flow.tensor.load %x[%i] : tensor<?xvector<2xf32>>{%n}
  %b = tensor.extract %x[%j] : tensor<?xvector<2xf32>>
  %twice = arith.addf %a, %a : vector<2xf32>
  %y = flow.tensor.store %twice, %x[%j] : tensor<?xvector<2xf32>>{%n}
  %z = tensor.insert %b into %y[%i] : tensor<?xvector<2xf32>>
  return %z, %a : tensor<?xvector<2xf32>>, vector<2xf32>
}

// CALL: windows --input="3x2x2xi8=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="2x2x2x2xi8=5 6 7 8 9 10 11 12 -1 -2 -3 -4 1 2 3 4"
func.func @windows(%x: tensor<3xvector<2x2xi8>>) -> tensor<2x2xvector<2x2xi8>> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %v = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi8>
  %all = tensor.splat %v : tensor<4xvector<2x2xi8>>
  %tail = flow.tensor.slice %x[%c1 for %c2] : tensor<3xvector<2x2xi8>> -> tensor<2xvector<2x2xi8>>
  %0 = flow.tensor.update %tail, %all[%c0] : tensor<2xvector<2x2xi8>> -> %all as tensor<4xvector<2x2xi8>>
  %head = tensor.extract_slice %x[0] [1] [1] : tensor<3xvector<2x2xi8>> to tensor<1xvector<2x2xi8>>
  %1 = tensor.insert_slice %head into %0[3] [1] [1] : tensor<1xvector<2x2xi8>> into tensor<4xvector<2x2xi8>>
  %2 = flow.tensor.clone %1 : tensor<4xvector<2x2xi8>>
  %3 = flow.tensor.reshape %2 : tensor<4xvector<2x2xi8>> -> tensor<2x2xvector<2x2xi8>>
  return %3 : tensor<2x2xvector<2x2xi8>>
}

// CALL: lanes --input="3xi32=1 2 3" --input=2 --expected_output="2x3xi32=3 3 3 1 3 3" --expected_output="3xi32=3 3 3"
func.func @lanes(%x: tensor<vector<3xi32>>, %i: index) -> (tensor<2xvector<3xi32>>, tensor<vector<3xi32>>) {
  %v = flow.tensor.load %x : tensor<vector<3xi32>>
  %lane = vector.extract %v[%i] : i32 from vector<3xi32>
  %same = vector.broadcast %lane : i32 to vector<3xi32>
  %changed = vector.insert %lane, %v[1] : i32 into vector<3xi32>
  %both = tensor.from_elements %same, %changed : tensor<2xvector<3xi32>>
  %stored = flow.tensor.store %same, %x : tensor<vector<3xi32>>
  return %both, %stored : tensor<2xvector<3xi32>>, tensor<vector<3xi32>>
}

util.global private mutable @total = dense<[100.0, 200.0]> : vector<2xf32>

// CALL: sum --input="3x2xf32=1 2 3 4 5 6" --expected_output="2xf32=109 212"
func.func @sum(%x: tensor<3xvector<2xf32>>) -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = util.global.load @total : vector<2xf32>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %start) -> vector<2xf32> {
    %row = flow.tensor.load %x[%i] : tensor<3xvector<2xf32>>
    %next = arith.addf %so_far, %row : vector<2xf32>
    scf.yield %next : vector<2xf32>
  }
  util.global.store %sum, @total : vector<2xf32>
  return %sum : vector<2xf32>
}

// CALL: in_a_kernel --input="2x2xf32=1 2 3 4" --expected_output="2x2xf32=1 2 3 8"
func.func @in_a_kernel(%x: tensor<2xvector<2xf32>>) -> tensor<2xvector<2xf32>> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = flow.dispatch.region -> (tensor<2xvector<2xf32>>) {
    %a = flow.tensor.load %x[%c0] : tensor<2xvector<2xf32>>
    %b = flow.tensor.load %x[%c1] : tensor<2xvector<2xf32>>
    %product = arith.mulf %a, %b : vector<2xf32>
    %y = flow.tensor.store %product, %x[%c1] : tensor<2xvector<2xf32>>
    flow.return %y : tensor<2xvector<2xf32>>
  } count() -> (index, index, index) {
    flow.return %c1, %c1, %c1 : index, index, index
  }
  return %r : tensor<2xvector<2xf32>>
}
