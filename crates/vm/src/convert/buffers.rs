//! Builds buffers of the virtual machine: tables for imports, and text.

use super::emit::{Emitter, width};
use tilery_dialects::string::{self, Piece};
use tilery_dialects::vm;
use tilery_ir::{Op, Type, Value};

/// Of the greatest `u64`.
const MOST_DIGITS: i64 = 20;

impl Emitter<'_> {
    fn allocate(&mut self, length: Value) -> Value {
        let alignment = self.int(8, Type::I32);
        self.op(vm::instruction("buffer.alloc")).operands(&[length, alignment]).value(vm::buffer())
    }

    /// A new buffer with these registers as its elements, of `bytes` bytes each.
    pub fn table(&mut self, elements: &[Value], bytes: i64) -> Value {
        let length = self.int(elements.len() as i64 * bytes, Type::I64);
        let buffer = self.allocate(length);
        for (&element, index) in elements.iter().zip(0..) {
            let index = self.int(index, Type::I64);
            self.op(vm::instruction(&format!("buffer.store.i{}", 8 * bytes)))
                .operands(&[buffer, index, element])
                .build();
        }
        buffer
    }

    /// The text that a `util.string` op makes of `operands`.
    pub fn text(&mut self, op: Op, operands: &[Value]) -> Value {
        let (mut parts, mut total) = (Vec::new(), self.int(0, Type::I64));
        for piece in string::pieces(self, op) {
            let [source, start, length] = match piece {
                Piece::Text(text) => {
                    let literal = self.rodata(text.into());
                    self.whole(literal)
                }
                Piece::Argument(position) if vm::is_ref(self.ty(operands[position])) => self.whole(operands[position]),
                Piece::Argument(position) => {
                    self.digits(operands[position], width(self.ty(self.operand(op, position))))
                }
            };
            parts.push([source, start, total, length]);
            total = self.emit("add.i64", &[total, length]);
        }
        let text = self.allocate(total);
        for [source, start, place, length] in parts {
            self.op(vm::instruction("buffer.copy")).operands(&[source, start, text, place, length]).build();
        }
        text
    }

    /// A buffer, a start and a length.
    fn whole(&mut self, buffer: Value) -> [Value; 3] {
        [buffer, self.int(0, Type::I64), self.emit("buffer.length", &[buffer])]
    }

    /// As [`Emitter::whole`]: all the digits that a number can have, and those from its first on.
    fn digits(&mut self, number: Value, bits: u32) -> [Value; 3] {
        let number = self.unsigned(number, bits);
        let (mut rest, mut digits) = (self.resize(number, &Type::I64, "u"), Vec::new());
        let mut length = self.int(1, Type::I64);
        for _ in 0..MOST_DIGITS {
            let digit = self.with_int("rem.i64.u", rest, 10);
            let digit = self.resize(digit, &Type::I32, "");
            digits.insert(0, self.with_int("add.i32", digit, b'0'.into()));
            rest = self.with_int("div.i64.u", rest, 10);
            let goes_on = self.emit("cmp.nz.i64", &[rest]);
            let goes_on = self.resize(goes_on, &Type::I64, "u");
            length = self.emit("add.i64", &[length, goes_on]);
        }
        let end = self.int(MOST_DIGITS, Type::I64);
        [self.table(&digits, 1), self.emit("sub.i64", &[end, length]), length]
    }
}
