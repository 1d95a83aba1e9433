vm.module @"*/ int" {
  vm.rodata private @"a */ b" "??/\00"
  vm.export @"while" as("a.b")
  vm.export @"while" as("a_b")
  vm.export @"while" as("a-b")
  vm.export @"while" as("assert")
  vm.export @"while" as("state")
  vm.export @"while" as("t")
  vm.export @"while" as("é */ ??/\0A#error")
  vm.export @"while" as("")
  vm.func @"while"(%code: i32) {
    %text = vm.const.ref.rodata @"a */ b" : !vm.buffer
    vm.print "\00 /*"(%text) : !vm.buffer
    vm.fail %code, "%s ??/ */ \22 \\ é\0A1\00cut" loc("a \22??/.mlir":1:2)
  }
}
