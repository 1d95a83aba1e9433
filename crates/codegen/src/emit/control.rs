//! Loops whose number of trips depends on data.

use super::{Emitter, LARGEST};
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::scf;
use tilery_dialects::symbolic::Size;
use tilery_ir::{InsertPoint, Value};

/// From the carried values to whether the loop goes on, and the next values.
type Test<'f, 'a> = &'f mut dyn FnMut(&mut Emitter<'a>, &[Value]) -> (Value, Vec<Value>);
type Step<'f, 'a> = &'f mut dyn FnMut(&mut Emitter<'a>, &[Value]) -> Vec<Value>;

impl<'a> Emitter<'a> {
    /// An index that is not negative, as a polynomial.
    pub fn natural(&mut self, value: Value) -> Size {
        self.symbol(value, (0, LARGEST))
    }

    pub fn when(&mut self, condition: Value, then: &mut dyn FnMut(&mut Self)) {
        let mut then = |e: &mut Self| {
            then(e);
            Vec::new()
        };
        self.branch(condition, true, &mut then, &mut |_| Vec::new());
    }

    /// Runs `body` once, and again for as long as it says.
    pub fn repeat(&mut self, inits: &[Value], body: Test<'_, 'a>) -> Vec<Value> {
        self.while_loop(inits, body, &mut |_, carried| carried.to_vec())
    }

    /// Runs `body` on a position that starts at `start`, and that it gives anew, until that is `end` or more.
    /// Returns the last position.
    pub fn while_less(&mut self, start: &Size, end: &Size, body: &mut dyn FnMut(&mut Self, Size) -> Size) -> Value {
        let (start, end) = (self.index(start), self.index(end));
        let mut test = |e: &mut Self, args: &[Value]| (e.b.cmpi(IntPredicate::Slt, args[0], end), args.to_vec());
        self.while_loop(&[start], &mut test, &mut |e, args| {
            let position = e.natural(args[0]);
            let next = body(e, position);
            vec![e.index(&next)]
        })[0]
    }

    fn while_loop(&mut self, inits: &[Value], test: Test<'_, 'a>, step: Step<'_, 'a>) -> Vec<Value> {
        let types = self.b.types(inits);
        let [(before, first), (after, second)] = [self.new_body(&types), self.new_body(&types)];
        let args = [first, second].map(|block| self.b.args(block).to_vec());
        self.scoped(InsertPoint::End(first), true, |e| {
            let (condition, forwarded) = test(e, &args[0]);
            e.b.op(&scf::CONDITION).operand(condition).operands(&forwarded).build();
        });
        self.scoped(InsertPoint::End(second), true, |e| {
            let next = step(e, &args[1]);
            scf::yield_values(&mut e.b, &next);
        });
        let op = self.b.op(&scf::WHILE).operands(inits).results(types).region(before).region(after).build();
        self.b.results(op).to_vec()
    }
}
