// RUN: opt --tilery-place-ukernels

flow.executable public @__ukernels attributes {tilery.ukernels} {
  module {
    func.func private @kernel() {
      func.call @outside() : () -> ()
      return
    }
    func.func private @outside()
    func.func private @unused() {
      return
    }
  }
}

flow.executable private @user {
  flow.executable.export @kernel
  module {
    func.func @kernel() {
      iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"kernel", memref>} "kernel"
      return
    }
  }
}

// EXPECTED:
// module {
//   flow.executable private @user {
//     flow.executable.export @kernel
//     builtin.module {
//       func.func @kernel() {
//         iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"kernel_0", memref>} "kernel"
//         return
//       }
//       func.func private @kernel_0() {
//         call @outside() : () -> ()
//         return
//       }
//       func.func private @outside() attributes {hal.import.name = "outside"}
//     }
//   }
// }
