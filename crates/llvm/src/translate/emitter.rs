//! Writes the text of one LLVM function, within the syntax of LLVM 19.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};
use std::rc::Rc;
use tilery_dialects::target::{Architecture, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
    /// Into this address space.
    Pointer(u32),
}

/// A scalar, or a vector of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty {
    pub scalar: Scalar,
    pub lanes: Option<usize>,
}

impl Ty {
    pub const I1: Self = Self::of(Scalar::Int(1));
    pub const I32: Self = Self::of(Scalar::Int(32));
    pub const I64: Self = Self::of(Scalar::Int(64));
    pub const POINTER: Self = Self::of(Scalar::Pointer(0));

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: None }
    }

    pub fn with(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub fn times(self, lanes: usize) -> Self {
        Self { lanes: Some(lanes), ..self }
    }

    pub fn element(self) -> Self {
        Self::of(self.scalar)
    }

    pub fn lane_count(self) -> usize {
        self.lanes.unwrap_or(1)
    }

    /// Of one element.
    pub fn bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 | Scalar::Pointer(_) => 64,
        }
    }

    /// As in the name of an overloaded intrinsic.
    pub fn suffix(self) -> String {
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        match self.scalar {
            Scalar::Int(bits) => format!("{lanes}i{bits}"),
            Scalar::BF16 => format!("{lanes}bf16"),
            Scalar::Pointer(space) => format!("{lanes}p{space}"),
            _ => format!("{lanes}f{}", self.bits()),
        }
    }

    /// These bits in every lane. Floats of 16 bits have no constants, being held as integers.
    pub fn bits_constant(self, bits: u64) -> Val {
        let literal = match self.scalar {
            Scalar::F64 => format!("0x{bits:016X}"),
            // An f32 is spelled as the equal f64. Widening by hand keeps a NaN's payload.
            Scalar::F32 if f32::from_bits(bits as u32).is_nan() => {
                format!("0x{:016X}", (bits >> 31 << 63) | (0x7ff << 52) | ((bits & 0x7f_ffff) << 29))
            }
            Scalar::F32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            _ => {
                let unused = 64u32.saturating_sub(self.bits());
                ((bits as i64) << unused >> unused).to_string()
            }
        };
        self.named(if self.lanes.is_some() { format!("splat ({} {literal})", self.element()) } else { literal })
    }

    pub fn int(self, value: i64) -> Val {
        self.bits_constant(value as u64)
    }

    pub fn float(self, value: f64) -> Val {
        self.bits_constant(if self.scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    /// A vector of these constants.
    pub fn lanes_of(self, lanes: impl IntoIterator<Item = Val>) -> Val {
        self.named(format!("<{}>", joined(lanes)))
    }

    pub fn named(self, text: impl Into<Rc<str>>) -> Val {
        Val { ty: self, text: text.into() }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.element()),
            (None, Scalar::Int(bits)) => write!(f, "i{bits}"),
            (None, Scalar::F16) => f.write_str("half"),
            (None, Scalar::BF16) => f.write_str("bfloat"),
            (None, Scalar::F32) => f.write_str("float"),
            (None, Scalar::F64) => f.write_str("double"),
            (None, Scalar::Pointer(0)) => f.write_str("ptr"),
            (None, Scalar::Pointer(space)) => write!(f, "ptr addrspace({space})"),
        }
    }
}

/// A register or constant. It displays with its type.
#[derive(Clone)]
pub struct Val {
    pub ty: Ty,
    pub text: Rc<str>,
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

pub fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A basic block. It displays as an operand.
#[derive(Clone, Copy)]
pub struct Label(usize);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

pub struct Emitter<'a> {
    pub target: &'a Target,
    /// The text of each block, by label.
    blocks: Vec<String>,
    /// The labels in the order in which they are laid out.
    layout: Vec<Label>,
    pub current: Label,
    registers: usize,
    declarations: BTreeSet<String>,
}

impl<'a> Emitter<'a> {
    /// Holds the stack slots and reads the dispatch. It stays open until the end.
    const PROLOGUE: Label = Label(0);

    pub fn new(target: &'a Target) -> Self {
        let (blocks, layout) = (vec![String::new(); 2], vec![Self::PROLOGUE, Label(1)]);
        Self { target, blocks, layout, current: Label(1), registers: 0, declarations: BTreeSet::new() }
    }

    pub fn is_x86(&self) -> bool {
        self.target.architecture == Architecture::X86_64
    }

    /// The function's blocks, and the declarations that it needs.
    pub fn finish(mut self) -> (String, String) {
        self.in_prologue(|emitter| emitter.jump(Label(1)));
        let body = self.layout.iter().map(|label| format!("b{}:\n{}", label.0, self.blocks[label.0])).collect();
        (body, self.declarations.into_iter().collect())
    }

    pub fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let resumed = std::mem::replace(&mut self.current, Self::PROLOGUE);
        let result = emit(self);
        self.current = resumed;
        result
    }

    pub fn label(&mut self) -> Label {
        self.blocks.push(String::new());
        Label(self.blocks.len() - 1)
    }

    pub fn start(&mut self, label: Label) {
        self.layout.push(label);
        self.current = label;
    }

    pub fn unique_number(&mut self) -> usize {
        self.registers += 1;
        self.registers
    }

    pub fn register(&mut self, ty: Ty) -> Val {
        ty.named(format!("%v{}", self.unique_number()))
    }

    pub fn statement(&mut self, text: fmt::Arguments) {
        _ = writeln!(self.blocks[self.current.0], "  {text}");
    }

    pub fn instruction(&mut self, ty: Ty, text: fmt::Arguments) -> Val {
        let result = self.register(ty);
        self.statement(format_args!("{} = {text}", result.text));
        result
    }

    pub fn jump(&mut self, to: Label) {
        self.statement(format_args!("br label {to}"));
    }

    pub fn branch(&mut self, condition: &Val, if_true: Label, if_false: Label) {
        self.statement(format_args!("br {condition}, label {if_true}, label {if_false}"));
    }

    /// Defines `registers` at the top of `block`, from the values that each predecessor brings.
    pub fn phis(&mut self, block: Label, registers: &[Val], edges: &[(Label, Vec<Val>)]) {
        let mut text = String::new();
        for (index, register) in registers.iter().enumerate() {
            let incoming = joined(edges.iter().map(|(from, values)| format!("[{}, {from}]", values[index].text)));
            _ = writeln!(text, "  {} = phi {} {incoming}", register.text, register.ty);
        }
        self.blocks[block.0].insert_str(0, &text);
    }

    /// `opcode` may carry flags.
    pub fn binary(&mut self, opcode: &str, lhs: &Val, rhs: &Val) -> Val {
        self.instruction(lhs.ty, format_args!("{opcode} {lhs}, {}", rhs.text))
    }

    pub fn with_int(&mut self, opcode: &str, lhs: &Val, rhs: i64) -> Val {
        self.binary(opcode, lhs, &lhs.ty.int(rhs))
    }

    /// `test` is such as `icmp eq`.
    pub fn compare(&mut self, test: &str, lhs: &Val, rhs: &Val) -> Val {
        self.instruction(lhs.ty.with(Scalar::Int(1)), format_args!("{test} {lhs}, {}", rhs.text))
    }

    pub fn compare_int(&mut self, test: &str, lhs: &Val, rhs: i64) -> Val {
        self.compare(test, lhs, &lhs.ty.int(rhs))
    }

    pub fn select(&mut self, condition: &Val, if_true: &Val, if_false: &Val) -> Val {
        self.instruction(if_true.ty, format_args!("select {condition}, {if_true}, {if_false}"))
    }

    /// Emits nothing if the value has the type already.
    pub fn cast_to(&mut self, opcode: &str, value: &Val, ty: Ty) -> Val {
        if value.ty == ty { value.clone() } else { self.instruction(ty, format_args!("{opcode} {value} to {ty}")) }
    }

    pub fn cast(&mut self, opcode: &str, value: &Val, scalar: Scalar) -> Val {
        self.cast_to(opcode, value, value.ty.with(scalar))
    }

    pub fn bits_of(&mut self, value: &Val) -> Val {
        self.cast("bitcast", value, Scalar::Int(value.ty.bits()))
    }

    /// Widens with `extension`, or truncates.
    pub fn resize(&mut self, extension: &str, value: &Val, bits: u32) -> Val {
        self.cast(if bits > value.ty.bits() { extension } else { "trunc" }, value, Scalar::Int(bits))
    }

    pub fn declare(&mut self, result: &dyn Display, name: &str, args: &[&Val]) {
        self.declarations.insert(format!("declare {result} @{name}({})\n", joined(args.iter().map(|arg| arg.ty))));
    }

    pub fn declare_line(&mut self, line: String) {
        self.declarations.insert(line);
    }

    /// `metadata` is empty or starts with a comma.
    pub fn call(&mut self, result: Ty, name: &str, args: &[&Val], metadata: &str) -> Val {
        self.declare(&result, name, args);
        self.instruction(result, format_args!("call {result} @{name}({}){metadata}", joined(args)))
    }

    pub fn call_void(&mut self, name: &str, args: &[&Val], metadata: &str) {
        self.declare(&"void", name, args);
        self.statement(format_args!("call void @{name}({}){metadata}", joined(args)));
    }

    /// Ends the current block.
    pub fn trap(&mut self) {
        self.call_void("llvm.trap", &[], "");
        self.statement(format_args!("unreachable"));
    }

    /// An intrinsic that is overloaded on its first argument, and returns that type.
    pub fn intrinsic(&mut self, stem: &str, args: &[&Val]) -> Val {
        self.call(args[0].ty, &format!("llvm.{stem}.{}", args[0].ty.suffix()), args, "")
    }

    pub fn extract(&mut self, vector: &Val, lane: &Val) -> Val {
        self.instruction(vector.ty.element(), format_args!("extractelement {vector}, {lane}"))
    }

    pub fn insert(&mut self, vector: &Val, scalar: &Val, lane: &Val) -> Val {
        self.instruction(vector.ty, format_args!("insertelement {vector}, {scalar}, {lane}"))
    }

    /// Picks lanes from two vectors of one type, laid end to end.
    pub fn shuffle(&mut self, first: &Val, second: &Val, lanes: impl IntoIterator<Item = usize>) -> Val {
        let lanes: Vec<Val> = lanes.into_iter().map(|lane| Ty::I32.int(lane as i64)).collect();
        let (ty, mask) = (first.ty.times(lanes.len()), Ty::I32.times(lanes.len()).lanes_of(lanes));
        self.instruction(ty, format_args!("shufflevector {first}, {second}, {mask}"))
    }

    pub fn pick(&mut self, vector: &Val, lanes: impl IntoIterator<Item = usize>) -> Val {
        self.shuffle(vector, &vector.ty.named("poison"), lanes)
    }

    pub fn broadcast(&mut self, scalar: &Val, lanes: usize) -> Val {
        let ty = scalar.ty.times(lanes);
        let first = self.insert(&ty.named("poison"), scalar, &Ty::I64.int(0));
        self.instruction(ty, format_args!("shufflevector {first}, {ty} poison, <{lanes} x i32> zeroinitializer"))
    }
}
