//! Converts calls. A yieldable one blocks, and then goes to the block in which it would resume.

use super::build::{Emit, c_type, status_type};
use super::frame::{Frame, Owner};
use super::header::is_optional;
use tilery_dialects::function::{build_call, signature};
use tilery_dialects::{emitc, vm};
use tilery_ir::{Op, Type, Value};

impl Frame<'_> {
    pub fn call(&mut self, op: Op) {
        let (callee, results) = (self.plan.target(&self.b, op, "callee"), vm::call_results(&self.b, op).to_vec());
        let mut arguments = self.arguments(op, callee);
        let mut places = Vec::new();
        for &result in &results {
            // An import that sets no result must not leave a wild pointer.
            let ty = c_type(self.b.ty(result));
            let (place, zero) = (self.b.variable(emitc::lvalue(ty.clone())), self.b.literal("0", ty));
            self.b.assign(place, zero);
            arguments.push(self.b.address(place));
            places.push(place);
        }
        let outcome = if self.b.is(callee, &vm::IMPORT) {
            self.call_import(callee, arguments)
        } else {
            let arguments = [vec![self.state, self.stack], arguments].concat();
            build_call(&mut self.b, &emitc::CALL, &self.plan.names[&callee], &arguments, &[status_type()])[0]
        };
        self.check(Some(outcome));
        let given: Vec<Value> = places.into_iter().map(|place| self.b.load(place)).collect();
        if self.b.successors(op).is_empty() {
            results.into_iter().zip(given).for_each(|(result, value)| self.define(result, value, Owner::Frame));
        } else {
            self.enter_successor(op, 0, &given);
        }
    }

    pub fn is_resolved(&mut self, import: Op) -> Value {
        if !is_optional(&self.b, import) {
            return self.b.int(1);
        }
        let member = self.member(&self.plan.names[&import]);
        self.b.call("TILERY_IS_RESOLVED", &[self.state, member], Type::I32)
    }

    /// The name of a member of the setup, for a macro.
    fn member(&mut self, name: &str) -> Value {
        self.b.literal(name, emitc::opaque("member"))
    }

    fn call_import(&mut self, import: Op, mut arguments: Vec<Value>) -> Value {
        if let Some(provider) = self.plan.provider(&self.b, import) {
            let (member, ty) = (self.member(&provider.member), emitc::pointer(emitc::opaque(&provider.state)));
            arguments.insert(0, self.b.call("TILERY_SETUP", &[self.state, member], ty));
        }
        let name = &self.plan.names[&import];
        if !is_optional(&self.b, import) {
            return self.b.call(name, &arguments, status_type());
        }
        let arguments = [vec![self.state, self.member(name)], arguments].concat();
        self.b.call("TILERY_CALL_OPTIONAL", &arguments, status_type())
    }

    /// A list of tuples becomes its length, and an array for each part of a tuple.
    fn arguments(&mut self, op: Op, callee: Op) -> Vec<Value> {
        let operands = self.operands(op);
        if !self.b.name(op).starts_with("vm.call.variadic") {
            return operands;
        }
        let sizes = vm::encoded_segments(&self.b, op, callee).expect("the module was checked");
        let (mut operands, mut arguments) = (operands.into_iter(), Vec::new());
        for (size, ty) in sizes.into_iter().zip(signature(&self.b, callee).inputs.clone()) {
            let width = vm::tuple_parts(&ty).len();
            let values: Vec<Value> = operands.by_ref().take(size.unsigned_abs() as usize * width).collect();
            if size == vm::FIXED {
                arguments.extend(values);
                continue;
            }
            arguments.push(self.b.int(size as usize));
            for part in 0..width {
                let column: Vec<Value> = values.iter().copied().skip(part).step_by(width).collect();
                arguments.push(self.b.array_of(&column));
            }
        }
        arguments
    }
}
