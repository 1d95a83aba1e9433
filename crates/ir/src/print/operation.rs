//! Prints ops, blocks and regions.

use super::Printer;
use crate::ports::SEGMENTS;
use crate::{Attr, Block, Op, Region, Value};

impl Printer<'_> {
    pub fn value(&mut self, value: Value) {
        self.glued = false;
        self.text.push('%');
        self.text.push_str(self.names.values.get(&value).map_or("<<unknown>>", String::as_str));
    }

    /// Prints each of `others` under the name of its partner from now on.
    pub fn share_names(&mut self, values: &[Value], others: &[Value]) {
        for (value, &other) in values.iter().zip(others) {
            let name = self.names.values.get(value).cloned();
            self.names.values.extend(name.map(|name| (other, name)));
        }
    }

    pub fn values(&mut self, values: &[Value]) {
        self.separated(values.iter().copied(), Self::value);
    }

    pub fn value_types(&mut self, values: &[Value]) {
        self.separated(values, |printer, &value| printer.ty(printer.ir.ty(value)));
    }

    /// `%name: type`.
    pub fn argument(&mut self, value: Value) {
        self.value(value);
        self.raw(": ");
        self.ty(self.ir.ty(value));
    }

    pub fn successor(&mut self, block: Block) {
        match self.names.blocks.get(&block).copied() {
            Some(number) => self.raw(format_args!("^bb{number}")),
            None => self.raw("^<<unknown>>"),
        }
    }

    /// The op's attributes but for `elided`, if any remain, after a space and `prefix`.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str], prefix: &str) {
        let shown = |(name, _): &(&str, &Attr)| *name != SEGMENTS && !elided.contains(name);
        let entries: Vec<_> = self.ir.attrs(op).iter().filter(shown).collect();
        if !entries.is_empty() {
            self.space();
            self.raw(prefix);
            self.dict(entries);
        }
    }

    pub(super) fn operation(&mut self, op: Op) {
        let (ir, def) = (self.ir, self.ir.def(op));
        if let Some(&first) = ir.results(op).first() {
            self.value(first);
            if ir.results(op).len() > 1 {
                self.text.truncate(self.text.len() - "#0".len());
                self.raw(format_args!(":{}", ir.results(op).len()));
            }
            self.raw(" = ");
        }
        match def.compiled_format().filter(|_| !self.options.generic) {
            Some(format) => {
                let is_plain_module =
                    def.name == "builtin.module" && ir.parent(op).is_none_or(|parent| ir.is(parent, def));
                let short = def.name.split_once('.').filter(|&(dialect, rest)| {
                    !rest.contains('.') && (dialect == self.default_dialect || is_plain_module)
                });
                self.raw(short.map_or(def.name, |(_, rest)| rest));
                self.op_elements(op, format, &format.elements);
            }
            None => self.generic_op(op),
        }
        if self.options.locations {
            self.raw(' ');
            self.location(ir.location(op));
        }
    }

    fn generic_op(&mut self, op: Op) {
        let (ir, def) = (self.ir, self.ir.def(op));
        self.string(def.name);
        self.delimited("(", ")", ir.operands(op).iter().copied(), Self::value);
        if !ir.successors(op).is_empty() {
            self.delimited("[", "]", ir.successors(op).iter().copied(), Self::successor);
        }
        let (properties, others): (Vec<_>, Vec<_>) = ir
            .attrs(op)
            .iter()
            .partition(|(name, _)| def.attr_spec(name).is_some() || (def.registered && *name == SEGMENTS));
        if !properties.is_empty() {
            self.delimited(" <", ">", [properties], Self::dict);
        }
        if !ir.regions(op).is_empty() {
            self.delimited(" (", ")", ir.regions(op), |printer, &region| printer.region_body(region, true, false));
        }
        if !others.is_empty() {
            self.delimited(" ", "", [others], Self::dict);
        }
        self.raw(" : ");
        self.functional_type(&ir.types(ir.operands(op)), &ir.types(ir.results(op)));
    }

    /// A region of an op in custom form. `entry_args` is false if the op's syntax has shown them.
    pub fn region(&mut self, region: Region, entry_args: bool) {
        self.space();
        self.region_body(region, entry_args, true);
    }

    fn region_body(&mut self, region: Region, entry_args: bool, custom: bool) {
        let ir = self.ir;
        let owner = ir.region_owner(region).map(|op| ir.def(op));
        let outer_dialect = std::mem::replace(&mut self.default_dialect, owner.map_or("", |def| def.default_dialect));
        // The parser could not give a terminator its location back.
        let elides = custom && !self.options.locations && ir.blocks(region).len() == 1;
        let implicit = owner.and_then(|def| def.implicit_terminator).filter(|_| elides);
        self.raw('{');
        for (number, &block) in ir.blocks(region).iter().enumerate() {
            let (args, empty) = (ir.args(block), ir.first_op(block).is_none());
            if number > 0 || (entry_args && !args.is_empty()) || (empty && !custom) {
                self.newline();
                self.successor(block);
                if !args.is_empty() {
                    self.delimited("(", ")", args.iter().copied(), Self::argument);
                }
                self.raw(':');
            }
            self.indent += 1;
            for op in ir.iter_ops(block) {
                if !(implicit == Some(ir.def(op)) && ir.operands(op).is_empty() && ir.attrs(op).is_empty()) {
                    self.newline();
                    self.operation(op);
                }
            }
            if let Some(terminator) = owner.and_then(|def| def.textual_terminator()).filter(|_| !custom) {
                self.newline();
                self.string(terminator.name);
                self.raw("() : () -> ()");
            }
            self.indent -= 1;
        }
        self.newline();
        self.raw('}');
        self.default_dialect = outer_dialect;
    }
}
