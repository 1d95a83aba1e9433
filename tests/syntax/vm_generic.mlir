// RUN: opt --mlir-print-op-generic
// IREE needs a module's terminator and an import's region.
vm.module @m <ordinal_counts = #vm.ordinal_counts<import_funcs = 1, export_funcs = 0, internal_funcs = 1,
    global_bytes = 4, global_refs = 0, rodatas = 0, rwdatas = 0>> {
  vm.global.i32 private @g <inlining_policy = #util.inline.never> : i32 = 1 : i32
  vm.import private @other.wait()
  vm.func @f() {
    %table, %data = vm.rodata.table.inline i32 <data_alignment = 4> : !vm.buffer, !vm.buffer = ["a", "bc"]
    vm.call.yieldable @other.wait() : () -> ^done
  ^done:
    vm.return
  }
  vm.module_terminator
}

// EXPECTED:
// "builtin.module"() ({
//   "vm.module"() <{ordinal_counts = #vm.ordinal_counts<import_funcs = 1, export_funcs = 0, internal_funcs = 1, global_bytes = 4, global_refs = 0, rodatas = 0, rwdatas = 0>, sym_name = "m"}> ({
//     "vm.global.i32"() <{initial_value = 1 : i32, inlining_policy = #util.inline.never, sym_name = "g", sym_visibility = "private", type = i32}> : () -> ()
//     "vm.import"() <{function_type = () -> (), sym_name = "other.wait", sym_visibility = "private"}> ({
//     }) : () -> ()
//     "vm.func"() <{function_type = () -> (), sym_name = "f"}> ({
//       %0:2 = "vm.rodata.table.inline"() <{data_alignment = 4 : i64, data_array = ["a", "bc"], table_type = i32}> : () -> (!vm.buffer, !vm.buffer)
//       "vm.call.yieldable"()[^bb1] <{callee = @other.wait, result_types = []}> : () -> ()
//     ^bb1:
//       "vm.return"() : () -> ()
//     }) : () -> ()
//     "vm.module_terminator"() : () -> ()
//   }) : () -> ()
// }) : () -> ()
