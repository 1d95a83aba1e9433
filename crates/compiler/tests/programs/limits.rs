//! Programs that need more than one dispatch can be given, if all that could be fused is.

use crate::as_selected;
use crate::program::{Program, Tensor};
use tilery_compiler::Target;
use tilery_ir::Type;

/// `combine` gets many tensors, each with open sizes of its own.
fn check_many(combine: impl Fn(&mut Program, &[Tensor]) -> Tensor) {
    let mut p = Program::new(0);
    let argument = |_| {
        let dims = [2, 3, 2].map(|size| p.open(size));
        p.argument(&dims, &Type::I32, 1.0)
    };
    let arguments: Vec<Tensor> = (0..20).map(argument).collect();
    let result = combine(&mut p, &arguments);
    p.results.push(result);
    as_selected(&mut p, &Target::host());
}

#[test]
fn a_sum_of_tensors_with_unrelated_sizes() {
    check_many(|p, all| all[1..].iter().fold(all[0].clone(), |sum, next| p.binary("addi", &sum, next.whole())));
}

#[test]
fn a_concatenation_of_tensors_with_unrelated_sizes() {
    check_many(|p, all| p.concat(all, 1));
}
