// RUN: opt --tilery-apply-pdl-patterns --split-input-file --verify-diagnostics
// expected-error @below {{needs values to connect}}
pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %other = pdl.operation "arith.addf"
  pdl.rewrite %root {
    pdl.erase %other
  }
}

// -----

// expected-error @below {{needs a benefit from 0}}
pdl.pattern : benefit(-1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
  }
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  // expected-error @below {{is no part of any op}}
  %loose = pdl.operand
  pdl.rewrite %root {
  }
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
    // expected-error @below {{needs a constant}}
    %type = pdl.type
  }
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
    // expected-error @below {{needs the name of the op to build}}
    %new = pdl.operation
  }
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  // expected-error @below {{there is no native constraint 'isFast'}}
  pdl.apply_native_constraint "isFast"(%root : !pdl.operation)
  pdl.rewrite %root {
  }
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  // expected-error @below {{'hasAttr' takes (operation, attribute)}}
  pdl.apply_native_constraint "hasAttr"(%root : !pdl.operation)
  pdl.rewrite %root {
  }
}

// -----

// expected-error @below {{never stops matching}}
pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %key = pdl.attribute = "seen"
  pdl.rewrite %root with "annotateOperation"(%key, %key : !pdl.attribute, !pdl.attribute)
}
func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
    // expected-error @below {{erases a 'arith.negf' that is in use}}
    pdl.erase %root
  }
}
func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
    pdl.replace %root with(%operands : !pdl.range<value>)
    // expected-error @below {{uses what its rewrite has erased}}
    pdl.erase %root
  }
}
func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}

// -----

pdl.pattern : benefit(1) {
  %types = pdl.types
  %operands = pdl.operands
  %root = pdl.operation "arith.negf"(%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
  pdl.rewrite %root {
    // expected-error @below {{builds the unknown op}}
    %new = pdl.operation "arith.nothing"
  }
}
func.func @f(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  return %0 : f32
}
