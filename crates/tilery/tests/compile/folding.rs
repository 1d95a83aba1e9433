//! The folder of vm ops gives the values that the interpreter is tested for.

use crate::Folder;

#[test]
fn every_check_of_a_scalar_op_folds_away() {
    let folder = Folder::new();
    folder.write("scalars.mlir", include_str!("../../../../tests/execute/vm/scalar_ops.mlir"));
    let folded = folder.succeeds("opt --iree-vm-drop-optimization-barriers --canonicalize scalars.mlir");
    let ops = folded.split_whitespace().filter(|word| word.starts_with("vm."));
    let left: Vec<_> = ops.filter(|op| !["vm.module", "vm.export", "vm.func", "vm.return"].contains(op)).collect();
    assert!(folded.contains("vm.func") && left.is_empty(), "{folded}");
}
