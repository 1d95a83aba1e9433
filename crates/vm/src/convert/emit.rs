//! How host types are held in registers, and a short way to build scalar ops.
//!
//! An integer narrower than its register is extended with its sign, but `i1` and unsigned types with zeros.
//! `f16` and `bf16` are held as the `f32` of the same value.

use std::ops::{Deref, DerefMut};
use tilery_dialects::{util, vm};
use tilery_ir::{Attr, Builder, Signedness, Type, Value};

pub(super) fn register_type(ty: &Type) -> Option<Type> {
    match ty {
        Type::Int(1..=32, _) => Some(Type::I32),
        Type::Int(33..=64, _) | Type::Index => Some(Type::I64),
        &Type::F16 | &Type::BF16 | &Type::F32 => Some(Type::F32),
        &Type::F64 => Some(Type::F64),
        _ if *ty == util::buffer() => Some(vm::buffer()),
        Type::Dialect(object) if object.name().starts_with("hal.") => Some(vm::ref_to(ty.clone())),
        _ => vm::is_ref(ty).then(|| ty.clone()),
    }
}

/// A number as its register holds it.
pub(super) fn register_constant(value: &Attr) -> Option<Attr> {
    let ty = register_type(&value.ty()?)?;
    match value {
        Attr::Int(number, _) => Some(Attr::int(*number, ty)),
        _ if value.ty()? == ty => Some(value.clone()),
        _ => Some(Attr::number(value.as_float()?, &ty)),
    }
}

pub(super) fn width(ty: &Type) -> u32 {
    ty.bits().expect("a scalar has a width")
}

pub(super) struct Emitter<'a> {
    pub builder: Builder<'a>,
    /// The widest float that the VM has.
    pub widest: Type,
}

impl<'a> Deref for Emitter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl Emitter<'_> {
    /// A `?` in the mnemonic stands for the type of the first operand.
    pub fn emit(&mut self, mnemonic: &str, operands: &[Value]) -> Value {
        let mnemonic = mnemonic.replace('?', vm::suffix(self.ty(operands[0])));
        vm::compute(self, &mnemonic, operands)
    }

    /// An op whose second operand is an integer constant.
    pub fn with_int(&mut self, mnemonic: &str, value: Value, constant: i64) -> Value {
        let is_shift = mnemonic.starts_with("sh");
        let constant = if is_shift { self.int(constant, Type::I32) } else { self.int_like(value, constant) };
        self.emit(mnemonic, &[value, constant])
    }

    /// An op whose second operand is a float constant.
    pub fn with_float(&mut self, mnemonic: &str, value: Value, constant: f64) -> Value {
        let constant = self.float_like(value, constant);
        self.emit(mnemonic, &[value, constant])
    }

    pub fn int(&mut self, value: i64, ty: Type) -> Value {
        vm::constant(self, Attr::int(value, ty))
    }

    pub fn int_like(&mut self, like: Value, value: i64) -> Value {
        self.int(value, self.ty(like).clone())
    }

    pub fn float_like(&mut self, like: Value, value: f64) -> Value {
        let value = Attr::number(value, self.ty(like));
        vm::constant(self, value)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(&format!("select.{}", vm::suffix(self.ty(if_true))), &[condition, if_true, if_false])
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.with_int("xor.i32", condition, 1)
    }

    /// A reference to constant bytes.
    pub fn rodata(&mut self, value: Attr) -> Value {
        // Kernels load whole vectors from constants.
        let (stem, alignment) = if value.as_str().is_some() { ("_text", 1) } else { ("_data", 64) };
        let inline = self.op(&vm::RODATA_INLINE).attr("name", stem).attr("alignment", alignment);
        inline.attr("value", value).value(vm::buffer())
    }

    /// The bits of a float, or the float with an integer's bits.
    pub fn reinterpret(&mut self, value: Value) -> Value {
        let other = match *self.ty(value) {
            Type::I32 => "f32",
            Type::I64 => "f64",
            Type::F32 => "i32",
            _ => "i64",
        };
        self.emit(&format!("bitcast.?.{other}"), &[value])
    }

    /// Moves a number to the wider or narrower register type. `sign` is `s` or `u`.
    pub fn resize(&mut self, value: Value, to: &Type, sign: &str) -> Value {
        match (self.ty(value), to) {
            (&Type::I32, &Type::I64) => self.emit(&format!("ext.i32.i64.{sign}"), &[value]),
            (&Type::I64, &Type::I32) => self.emit("trunc.i64.i32", &[value]),
            (&Type::F32, &Type::F64) => self.emit("ext.f32.f64", &[value]),
            (&Type::F64, &Type::F32) => self.emit("trunc.f64.f32", &[value]),
            _ => value,
        }
    }

    /// A float as the widest one.
    pub fn widen(&mut self, value: Value) -> Value {
        self.resize(value, &self.widest.clone(), "")
    }

    /// The significant bits of the widest float.
    pub fn widest_digits(&self) -> u32 {
        if self.widest == Type::F64 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS }
    }

    /// Fills the register above the low `bits` with zeros.
    pub fn unsigned(&mut self, value: Value, bits: u32) -> Value {
        if bits == width(self.ty(value)) {
            value
        } else {
            self.with_int("and.?", value, (u64::MAX >> (64 - bits)) as i64)
        }
    }

    /// Fills the register above the low `bits` with their sign.
    pub fn sign_extended(&mut self, value: Value, bits: u32) -> Value {
        match (width(self.ty(value)) - bits, bits) {
            (0, _) => value,
            (24, 8) | (16, 16) => self.emit(&format!("ext.i{bits}.i32.s"), &[value]),
            (spare, _) => {
                let raised = self.with_int("shl.?", value, spare.into());
                self.with_int("shr.?.s", raised, spare.into())
            }
        }
    }

    /// The signed value of a well-formed integer.
    pub fn signed(&mut self, value: Value, bits: u32) -> Value {
        if bits == 1 { self.sign_extended(value, 1) } else { value }
    }

    /// Wraps an integer, or rounds a float, so that it is a well-formed `ty`.
    pub fn normalize(&mut self, value: Value, ty: &Type) -> Value {
        match *ty {
            Type::Int(bits @ 1, _) | Type::Int(bits, Signedness::Unsigned) => self.unsigned(value, bits),
            Type::Int(bits, _) => self.sign_extended(value, bits),
            Type::F16 | Type::BF16 => {
                let bits = self.encode_half(value, ty);
                self.decode_half(bits, ty)
            }
            Type::F32 | Type::F64 => self.resize(value, ty, ""),
            _ => value,
        }
    }
}
