// RUN: opt --tilery-keep-state

// The caches share a batch and a length, so neither is checked against the other. The batch comes from the new rows.
module attributes {tilery.state = ["arg0=output0", "arg1=output1"]} {
  func.func @main(%keys: tensor<?x?xf32>, %values: tensor<?x?xf32>, %new: tensor<?x1xf32>)
      -> (tensor<?x?xf32>, tensor<?x?xf32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %batch = tensor.dim %new, %c0 : tensor<?x1xf32>
    %key_batch = tensor.dim %keys, %c0 : tensor<?x?xf32>
    %value_batch = tensor.dim %values, %c0 : tensor<?x?xf32>
    %key_count = tensor.dim %keys, %c1 : tensor<?x?xf32>
    %value_count = tensor.dim %values, %c1 : tensor<?x?xf32>
    %keys_fit = arith.cmpi eq, %key_batch, %batch : index
    cf.assert %keys_fit, "batch of the keys"
    %values_fit = arith.cmpi eq, %value_batch, %batch : index
    cf.assert %values_fit, "batch of the values"
    %counts_agree = arith.cmpi eq, %key_count, %value_count : index
    cf.assert %counts_agree, "lengths"
    %all_keys = tensor.concat dim(1) %keys, %new : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
    %all_values = tensor.concat dim(1) %values, %new : (tensor<?x?xf32>, tensor<?x1xf32>) -> tensor<?x?xf32>
    return %all_keys, %all_values : tensor<?x?xf32>, tensor<?x?xf32>
  }
}
