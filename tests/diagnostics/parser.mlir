// RUN: opt --split-input-file --verify-diagnostics
// expected-error @+1 {{%missing}}
%0 = arith.addi %missing, %missing : i32

// -----

// expected-error @below {{arith.nonsense}}
%0 = arith.nonsense : i32
