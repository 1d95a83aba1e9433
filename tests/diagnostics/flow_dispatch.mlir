// RUN: opt --split-input-file --verify-diagnostics
flow.executable private @kernels {
  flow.executable.export @first workgroups(%n: index) -> (index, index, index) {
    flow.return %n, %n, %n : index, index, index
  }
}
func.func @workload(%n: index) {
  // expected-error @+1 {{has a workload of 2 values, but @first takes 1}}
  flow.dispatch @kernels::@first[%n, %n]() : () -> ()
  return
}

// -----

func.func @fourth_axis() {
  // expected-error @+1 {{dimension}}
  %id = flow.dispatch.workgroup.id[3] : index
  return
}

// -----

func.func @scalar(%n: index) {
  // expected-error @+1 {{can return only tensors}}
  %0 = flow.dispatch.region -> (index) {
    flow.return %n : index
  }
  return
}

// -----

func.func @no_entry() {
  // expected-error @+1 {{an array of references to exports}}
  flow.dispatch {}() : () -> ()
  return
}
