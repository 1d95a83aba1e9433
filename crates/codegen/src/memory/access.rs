//! The ops that read or write a buffer at some indices.

use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{nvgpu, vector};
use tilery_ir::{Builder, InsertPoint, Ir, Op, OpDef, Type, Value};

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub op: Op,
    /// The ports of the buffer and of its indices.
    port: &'static str,
    indices: &'static str,
}

impl Access {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let port = match ir.name(op) {
            "memref.load" | "memref.store" | "memref.prefetch" => "memref",
            "vector.load" | "vector.store" | "vector.maskedload" | "vector.maskedstore" => "base",
            "vector.gather" | "vector.scatter" | "vector.transfer_read" | "vector.transfer_write" => "base",
            "nvgpu.ldmatrix" => "srcMemref",
            _ => return None,
        };
        ir.ty(ir.get(op, port)).is_memref().then_some(Self { op, port, indices: "indices" })
    }

    /// Also the two of a copy.
    pub fn all_of(ir: &Ir, op: Op) -> Vec<Self> {
        match ir.is(op, &nvgpu::ASYNC_COPY) {
            true => {
                [("src", "srcIndices"), ("dst", "dstIndices")].map(|(port, indices)| Self { op, port, indices }).into()
            }
            false => Vec::from_iter(Self::of(ir, op)),
        }
    }

    pub fn buffer(self, ir: &Ir) -> Value {
        ir.get(self.op, self.port)
    }

    pub fn indices(self, ir: &Ir) -> &[Value] {
        ir.port(self.op, self.indices)
    }

    pub fn is_transfer(self, ir: &Ir) -> bool {
        ir.is(self.op, &vector::TRANSFER_READ) || ir.is(self.op, &vector::TRANSFER_WRITE)
    }

    /// Whether it has lanes that count on neighbours along the last axis being neighbours in memory.
    pub fn needs_dense_rows(self, ir: &Ir) -> bool {
        self.port != "memref" && !self.is_transfer(ir)
    }

    pub fn redirect(self, ir: &mut Ir, buffer: Value, indices: &[Value]) {
        ir.set_port(self.op, self.port, &[buffer]);
        ir.set_port(self.op, self.indices, indices);
    }

    /// Converts what it writes by `to_memory` and what it reads by `from_memory`, as its buffer now holds `stored`.
    pub fn convert(self, b: &mut Builder, stored: &Type, to_memory: &'static OpDef, from_memory: &'static OpDef) {
        let op = self.op;
        let is_data = |name: &str| ["value", "valueToStore", "pass_thru", "padding"].contains(&name);
        b.point = InsertPoint::Before(op);
        for name in b.def(op).operands.iter().map(|port| port.name).filter(|name| is_data(name)) {
            let value = b.get(op, name);
            let undone = b.produced_by(value, from_memory).filter(|_| to_memory == from_memory);
            let source = undone.map(|cast| b.operand(cast, 0)).filter(|&source| b.ty(source).element() == stored);
            let converted = source.unwrap_or_else(|| b.cast(to_memory, value, stored));
            b.set_port(op, name, &[converted]);
        }
        let Some(&read) = b.results(op).first().filter(|_| !b.is(op, &nvgpu::ASYNC_COPY)) else { return };
        let wanted: Type = b.ty(read).clone();
        b.set_type(read, wanted.with_element(stored.clone()));
        b.point = InsertPoint::after(b, op);
        let converted = b.op(from_memory).operand(read).value(wanted);
        let cast = b.producer(converted);
        b.replace_uses_if(read, converted, |_, used| Some(used.op) != cast);
    }
}
