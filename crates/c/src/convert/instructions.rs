//! Converts one op. Most become a call of the support function that is named after their row of `abi::isa`.

use super::build::{Emit, c_type, ref_type};
use super::frame::{Frame, Owner};
use crate::text;
use tilery_abi::isa::{self, Field, Instruction};
use tilery_dialects::{emitc, vm};
use tilery_ir::{Attr, Op, Result, Signedness, Traits, Type, Value};

impl Frame<'_> {
    pub fn convert(&mut self, op: Op) -> Result<()> {
        let (mnemonic, operands) = (&self.b.name(op)["vm.".len()..], self.operands(op));
        match mnemonic.split('.').collect::<Vec<_>>()[..] {
            ["call", ..] => self.call(op),
            ["return"] => self.give_results(op),
            ["fail"] => self.fail(op, operands[0]),
            ["cond_fail"] => self.leave_if(operands[0], |frame| frame.fail(op, operands[1])),
            ["br"] => self.branch(op, 0),
            ["cond_br"] => {
                self.leave_if(operands[0], |frame| frame.branch(op, 0));
                self.branch(op, 1);
            }
            ["br_table"] => {
                for successor in 1..self.b.successors(op).len() {
                    let is_chosen = self.equals(operands[0], successor - 1);
                    self.leave_if(is_chosen, |frame| frame.branch(op, successor));
                }
                self.branch(op, 0);
            }
            ["yield"] => self.pause(op, "TILERY_YIELD"),
            ["break"] => self.pause(op, "TILERY_BREAK"),
            ["cond_break"] => {
                self.leave_if(operands[0], |frame| frame.pause(op, "TILERY_BREAK"));
                self.branch(op, 0);
            }
            ["trace"] => self.report("TILERY_TRACE", self.text(op, "event_name"), &operands),
            ["print"] => self.report("TILERY_PRINT", self.text(op, "message"), &operands),
            // The frame releases every reference after its last use, which this is.
            ["discard", "refs"] => {}
            ["assign", "ref"] | ["cast", "ref", "any"] | ["optimization_barrier"] => {
                for (result, value) in self.b.results(op).to_vec().into_iter().zip(operands) {
                    self.define(result, value, Owner::Other);
                }
            }
            ["const" | "switch" | "import", ..] | ["global", "address"] => {
                let value = self.value_of(op, &operands);
                self.define(self.b.result(op), value, Owner::Other);
            }
            _ => match isa::Op::from_mnemonic(mnemonic) {
                Some(instruction) => self.call_support(op, instruction.instruction(), operands),
                None => {
                    let error = self.b.error(op, format!("'vm.{mnemonic}' has no form in C"));
                    return Err(error.help("run iree-vm-transformation-pipeline first"));
                }
            },
        }
        Ok(())
    }

    fn text(&self, op: Op, name: &str) -> String {
        self.b.str_attr(op, name).unwrap_or_default().into()
    }

    fn equals(&mut self, index: Value, number: usize) -> Value {
        let number = self.b.int(number);
        self.b.call("tilery_vm_cmp_eq_i32", &[index, number], Type::I32)
    }

    /// The offset of a number, or the index of a reference.
    fn place_of_global(&mut self, op: Op) -> Value {
        let ordinal = self.b.int_attr(self.plan.target(&self.b, op, "global"), "ordinal");
        self.b.int(ordinal.expect("ordinals are allocated") as usize)
    }

    fn value_of(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = c_type(self.b.ty(self.b.result(op)));
        match self.b.name(op) {
            "vm.global.address" => self.place_of_global(op),
            "vm.import.resolved" => self.is_resolved(self.plan.target(&self.b, op, "import")),
            "vm.const.ref.zero" => self.b.literal("NULL", ty),
            "vm.const.ref.rodata" => {
                let name = Attr::symbol(&self.plan.names[&self.plan.target(&self.b, op, "rodata")]);
                let global = self.b.op(&emitc::GET_GLOBAL).attr("name", name);
                let buffer = global.value(emitc::lvalue(emitc::opaque("tilery_buffer")));
                let buffer = self.b.address(buffer);
                self.b.call("tilery_vm_const_ref_rodata", &[buffer], ty)
            }
            name if name.starts_with("vm.switch") => {
                let select = format!("tilery_vm_select_{}", vm::suffix(&ty));
                operands[2..].iter().enumerate().fold(operands[1], |otherwise, (number, &case)| {
                    let is_chosen = self.equals(operands[0], number);
                    self.b.call(&select, &[is_chosen, case, otherwise], ty.clone())
                })
            }
            name => {
                let given = self.b.attr(op, "value").filter(|_| !name.ends_with("zero"));
                let number = text::number(given.unwrap_or(&Attr::from_bits(0, &ty)));
                self.b.literal(&number, ty)
            }
        }
    }

    /// The arguments: the status if it can fail, the globals if it uses them, the operands, and a type if it checks one.
    fn call_support(&mut self, op: Op, row: &Instruction, operands: Vec<Value>) {
        use isa::Op::{BufferAlloc, BufferClone, CastAnyRef, ListAlloc, ListGetRef};
        let is_in = |group: &str| row.mnemonic.starts_with(group);
        let is_indirect = row.mnemonic.contains(".indirect.");
        let can_fail = is_in("buffer.") || is_in("list.") || is_indirect || self.b.has(op, Traits::MAY_TRAP);
        let mut arguments = Vec::from_iter(can_fail.then_some(self.status));
        if is_in("global.") {
            let (bank, element, size) = match row.fields.contains(&Field::Type) {
                true => ("TILERY_REFS", ref_type(), self.plan.global_refs),
                false => ("TILERY_NUMBERS", Type::Int(8, Signedness::Unsigned), self.plan.global_bytes),
            };
            arguments.push(self.b.call(bank, &[self.state], emitc::pointer(element)));
            arguments.push(if is_indirect { self.b.int(size) } else { self.place_of_global(op) });
        }
        arguments.extend(operands);
        let result = self.b.results(op).first().map(|&result| (result, self.b.ty(result).clone()));
        if let (ListAlloc | ListGetRef | CastAnyRef, Some((_, ty))) = (row.op, &result) {
            let checked = if row.op == ListAlloc { vm::item_type(ty) } else { Some(ty) };
            let name = checked.and_then(vm::object_type).map(Type::to_string);
            arguments.push(self.b.string(name.as_deref().and_then(|name| name.split('<').next())));
        }
        let callee = format!("tilery_vm_{}", row.mnemonic.replace('.', "_"));
        let given = match result {
            Some((result, ty)) => Some((result, self.b.call(&callee, &arguments, c_type(&ty)))),
            None => {
                self.b.run(&callee, &arguments);
                None
            }
        };
        if can_fail {
            self.check(None);
        }
        let owner = if matches!(row.op, BufferAlloc | BufferClone | ListAlloc) { Owner::Frame } else { Owner::Other };
        given.into_iter().for_each(|(result, value)| self.define(result, value, owner));
    }

    fn fail(&mut self, op: Op, code: Value) {
        let message = Some(self.text(op, "message")).filter(|message| !message.is_empty());
        let message = self.b.string(Some(message.as_deref().unwrap_or("the module stopped")));
        let location = self.location();
        self.b.run("tilery_fail_at", &[self.status, code, message, location]);
        self.leave();
    }

    fn pause(&mut self, op: Op, event: &str) {
        self.report(event, String::new(), &[]);
        self.branch(op, 0);
    }

    fn report(&mut self, event: &str, text: String, values: &[Value]) {
        let wrap = |&value: &Value| {
            let callee = format!("tilery_value_{}", vm::suffix(self.b.ty(value)));
            self.b.call(&callee, &[value], emitc::opaque("tilery_value"))
        };
        let values: Vec<Value> = values.iter().map(wrap).collect();
        let options = self.b.call("TILERY_OPTIONS", &[self.state], emitc::pointer(emitc::opaque("tilery_options")));
        let (event, location, text) = (self.b.literal(event, Type::I32), self.location(), self.b.string(Some(&text)));
        let (count, values) = (self.b.int(values.len()), self.b.array_of(&values));
        self.b.run("tilery_report", &[options, event, location, text, count, values]);
    }
}
