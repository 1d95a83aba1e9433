// RUN: opt --tilery-vmvx-serialize-executables

hal.executable private @kernels {
  hal.executable.variant @vmvx target(#hal.executable.target<"vmvx", "vmvx-bytecode-fb">) {
    hal.executable.export @clear constants(0) bindings(1)
    builtin.module {
      func.func @clear() {
        %x = hal.interface.workgroup.id[0] : index
        %zeros = arith.constant dense<0> : vector<2xi8>
        %out = hal.interface.binding.subspan binding(0) : memref<8xi8>
        vector.store %zeros, %out[%x] : memref<8xi8>, vector<2xi8>
        return
      }
    }
  }
}
