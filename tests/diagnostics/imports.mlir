// RUN: opt --split-input-file --verify-diagnostics --tilery-expand-imports
// expected-error @below {{a function of another module cannot pass memrefs}}
func.func private @other.fill(memref<4xf32>)

// -----

func.func private @other.g(f32)
// expected-error @below {{the fallback @other.g must be a function of the same type as the import}}
func.func private @other.f(i32) attributes {vm.fallback = @other.g}

// -----

// expected-error @below {{vm.signature may change only the widths of integers}}
func.func private @other.f(i32) attributes {vm.signature = (f32) -> ()}
