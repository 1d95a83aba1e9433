//! Loops and branches around tensors.

use crate::program::{Program, Tensor, fixed};

/// Makes another tensor from `x`.
pub type Body = fn(&mut Program, &Tensor) -> Tensor;

impl Program {
    /// Writes a region's ops, and returns a tensor of `x`'s type.
    fn region_from(&mut self, x: &Tensor, body: Body) -> Tensor {
        let results = self.results.len();
        let y = body(self, x);
        let count = |tensor: &Tensor| tensor.dims.iter().map(|dim| dim.size).product::<i64>();
        let y = match y.element == x.element && count(&y) == count(x) {
            true => self.reshape(&y, &x.dims),
            false => self.any_binary(x, &[y]).filter(|y| y.dims == x.dims).unwrap_or_else(|| x.clone()),
        };
        // The function cannot return what a region defines.
        self.results.truncate(results);
        y
    }

    /// Carries two tensors, which change places, so that each is still needed after the other's update.
    pub fn any_loop(&mut self, x: &Tensor, body: Body) -> Tensor {
        let rounds = self.random.between(0, 3);
        let rounds = self.maybe_open(rounds);
        let [first, end, step] = [fixed(0), rounds, fixed(1)].map(|bound| self.index(bound));
        let other = if self.random.percent(50) { x.clone() } else { self.operand(&x.dims, &x.element, 1.0) };
        let [a, b, counter, last_a, last_b] = [(); 5].map(|()| self.name(&x.dims, &x.element));
        let types = format!("{0}, {0}", x.ty());
        self.line(format!(
            "{last_a}, {last_b} = scf.for {counter} = {first} to {end} step {step} \
             iter_args({a} = {x}, {b} = {other}) -> ({types}) {{"
        ));
        let next = self.region_from(&a, body);
        let yielded = self.random.pick(&[[&next, &b], [&next, &a], [&b, &next]]);
        self.line(format!("scf.yield {}, {} : {types}\n  }}", yielded[0], yielded[1]));
        self.binary("sub$", &last_a, last_b.whole())
    }

    pub fn any_branch(&mut self, x: &Tensor, body: Body) -> Tensor {
        let choice = self.random.between(0, 1);
        let choice = self.maybe_open(choice);
        let [choice, zero] = [choice, fixed(0)].map(|dim| self.index(dim));
        let condition = self.define(&[], &tilery_ir::Type::I1, |_| format!("arith.cmpi eq, {choice}, {zero} : index"));
        let result = self.name(&x.dims, &x.element);
        self.line(format!("{result} = scf.if {condition} -> {} {{", x.ty()));
        for end in ["} else {", "}"] {
            let y = self.region_from(x, body);
            self.line(format!("scf.yield {y} : {}\n  {end}", x.ty()));
        }
        result
    }
}
