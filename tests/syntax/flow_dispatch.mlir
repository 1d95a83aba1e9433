// RUN: opt
flow.executable private @declared {
  flow.executable.export public @narrow workgroups(%n: index) -> (index, index, index) {
    flow.return %n, %n, %n : index, index, index
  }
  flow.executable.export public @wide
}
flow.executable @defined {
  flow.executable.export @entry as("alias")
  builtin.module {
    func.func @entry() {
      return
    }
  }
}
func.func @forms(%x: tensor<?xf32>, %n: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = flow.dispatch {@declared::@narrow, @declared::@wide}[%n](%x) : (tensor<?xf32>{%n}) -> tensor<?xf32>{%n}
  %1 = flow.dispatch.region[%n] -> (tensor<?xf32>{%n}) {
    flow.return %0 : tensor<?xf32>
  } count(%m: index) -> (index, index, index) {
    flow.return %m, %m, %m : index, index, index
  }
  %2:2 = flow.dispatch.workgroups[%n](%1, %n) : (tensor<?xf32>{%n}, index) -> (%1{%n}, %1{%n}) =
      (%memory: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %size: index) {
    %id = flow.dispatch.workgroup.id[0] : index
    %count = flow.dispatch.workgroup.count[1] : index
    %width = flow.dispatch.workgroup.size[2] : index
    %sized = flow.dispatch.tie_shape %memory : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size}
    flow.return
  }
  return %2#0, %2#1 : tensor<?xf32>, tensor<?xf32>
}

// EXPECTED:
// module {
//   flow.executable private @declared {
//     flow.executable.export public @narrow workgroups(%arg0: index) -> (index, index, index) {
//       flow.return %arg0, %arg0, %arg0 : index, index, index
//     }
//     flow.executable.export public @wide
//   }
//   flow.executable @defined {
//     flow.executable.export @entry as("alias")
//     builtin.module {
//       func.func @entry() {
//         return
//       }
//     }
//   }
//   func.func @forms(%arg0: tensor<?xf32>, %arg1: index) -> (tensor<?xf32>, tensor<?xf32>) {
//     %0 = flow.dispatch {@declared::@narrow, @declared::@wide}[%arg1](%arg0) : (tensor<?xf32>{%arg1}) -> tensor<?xf32>{%arg1}
//     %1 = flow.dispatch.region[%arg1] -> (tensor<?xf32>{%arg1}) {
//       flow.return %0 : tensor<?xf32>
//     } count(%arg2: index) -> (index, index, index) {
//       flow.return %arg2, %arg2, %arg2 : index, index, index
//     }
//     %2:2 = flow.dispatch.workgroups[%arg1](%1, %arg1) : (tensor<?xf32>{%arg1}, index) -> (%1{%arg1}, %1{%arg1}) =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %arg1: index) {
//       %0 = flow.dispatch.workgroup.id[0] : index
//       %1 = flow.dispatch.workgroup.count[1] : index
//       %2 = flow.dispatch.workgroup.size[2] : index
//       %3 = flow.dispatch.tie_shape %arg0 : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%arg1}
//       flow.return
//     }
//     return %2#0, %2#1 : tensor<?xf32>, tensor<?xf32>
//   }
// }
