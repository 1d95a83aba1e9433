// RUN: opt --split-input-file --verify-diagnostics --tilery-flow-import-functions

flow.func private @host.f(%x: tensor<2xf32>) -> %x
func.func private @plain(tensor<2xf32>) -> tensor<2xf32>

func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  // expected-error @below {{does not tie result 0 as @host.f does}}
  %0 = flow.call @host.f(%x) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error @below {{which takes}}
  %1 = flow.call @host.f(%y) : (tensor<3xf32>) -> %y
  // expected-error @below {{calls @plain, which is not a flow.func}}
  %2 = flow.call @plain(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-error @below {{can tie only a tensor to a tensor}}
flow.func private @host.scalar(%x: f32) -> %x
// expected-error @below {{ties two results to argument 0}}
flow.func private @host.twice(%x: tensor<2xf32>) -> (%x, %x)

// -----

flow.func private @nameless()
func.func @f() {
  // expected-error @below {{@nameless does not say which module supplies it}}
  flow.call @nameless() : () -> ()
  return
}
