// RUN: opt --split-input-file --verify-diagnostics --iree-input-transformation-pipeline --tilery-dispatch-workgroups-pipeline --iree-flow-transformation-pipeline --iree-stream-conversion
func.func @on_the_host() -> index {
  // expected-error @+1 {{has no value outside a grid of workgroups}}
  %id = flow.dispatch.workgroup.id[0] : index
  return %id : index
}

// -----

util.global private mutable @state : index
func.func @global() -> tensor<1xindex> {
  %0 = flow.dispatch.workgroups() : () -> tensor<1xindex> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<1xindex>>) {
    // expected-error @+1 {{'util.global.load' cannot be compiled inside a dispatch}}
    %value = util.global.load @state : index
    %one = tensor.from_elements %value : tensor<1xindex>
    iree_tensor_ext.dispatch.tensor.store %one, %out, offsets = [0], sizes = [1], strides = [1] : tensor<1xindex> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<1xindex>>
    flow.return
  }
  return %0 : tensor<1xindex>
}

// -----

func.func @four_axes(%n: index) -> tensor<1xindex> {
  %m = arith.addi %n, %n : index
  // expected-error @+1 {{a workload of 4 values is no grid of three axes}}
  %0 = flow.dispatch.workgroups[%n, %m, %n, %m]() : () -> tensor<1xindex> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<1xindex>>) {
    %id = flow.dispatch.workgroup.id[0] : index
    %one = tensor.from_elements %id : tensor<1xindex>
    iree_tensor_ext.dispatch.tensor.store %one, %out, offsets = [0], sizes = [1], strides = [1] : tensor<1xindex> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<1xindex>>
    flow.return
  }
  return %0 : tensor<1xindex>
}

// -----

func.func @undefined() -> tensor<1xf32> {
  // expected-error @+1 {{this dispatch runs @no::@such, which is not defined}}
  %0 = flow.dispatch @no::@such() : () -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

flow.executable private @kernels {
  flow.executable.export @nothing
  builtin.module {
    func.func @nothing(%scale: f32, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<1xf32>>) {
      return
    }
  }
}
func.func @other_type(%scale: i32) -> tensor<1xf32> {
  // expected-error @+1 {{takes f32 as argument 0, but this dispatch passes i32}}
  %0 = flow.dispatch @kernels::@nothing(%scale) : (i32) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}
