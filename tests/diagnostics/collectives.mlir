// RUN: opt --split-input-file --verify-diagnostics --stablehlo-legalize-to-linalg --iree-stream-conversion
func.func @f(%x: tensor<2xf32>, %y: tensor<4xf32>, %all: !flow.channel) {
  // expected-error @below {{needs a source of the type of its result}}
  %0 = flow.collective.all_reduce sum, f32, %y, %x, %all : (tensor<4xf32>, tensor<2xf32>, !flow.channel) -> tensor<4xf32>
  return
}

// -----
func.func @f(%x: tensor<2xf32>, %y: tensor<2xf32>, %all: !flow.channel) {
  // expected-error @below {{can only be tied to the target}}
  %0 = flow.collective.all_to_all f32, %y, %x, %all : (tensor<2xf32>, tensor<2xf32>, !flow.channel) -> %x as tensor<2xf32>
  return
}

// -----
func.func @f(%x: tensor<?xf32>, %all: !flow.channel) {
  // expected-error @below {{needs 1 sizes}}
  %0 = flow.collective.all_gather f32, %x, %x, %all : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> tensor<?xf32>
  return
}

// -----
func.func @f(%x: tensor<2xf32>, %all: !flow.channel) {
  // expected-error @below {{cannot combine elements of f32 as si32}}
  %0 = flow.collective.all_reduce sum, si32, %x, %x, %all : (tensor<2xf32>, tensor<2xf32>, !flow.channel) -> tensor<2xf32>
  return
}

// -----
module attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 2 : i32} {
  func.func @f(%x: tensor<2xf32>) {
    // expected-error @below {{it names replica 2, but the module has 2}}
    %0 = "stablehlo.collective_permute"(%x) <{source_target_pairs = dense<[[0, 2]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> tensor<2xf32>
    // expected-error @below {{its result is tensor<4xf32>, not tensor<6xf32>}}
    %1 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> tensor<6xf32>
    return
  }
}
