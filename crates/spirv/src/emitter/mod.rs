//! Writes the instructions of one shader, which computes on scalars alone.

mod finish;
mod flow;

use rspirv::dr::Instruction;
use rspirv::dr::Operand::{self, IdRef, LiteralBit32, LiteralBit64};
use rspirv::spirv::{Capability, Decoration, GlslStd450Op as Glsl, Op as Code, StorageClass, Word};
use tilery_ir::HashMap;

const GLSL: Word = 1;
const FIRST_LABEL: Word = 2;

/// Integers have no sign. Those of 8 and 16 bits are only loaded and stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 => 8,
            Self::U16 => 16,
            Self::U32 | Self::F32 => 32,
            Self::U64 | Self::F64 => 64,
        }
    }

    /// The integer in which so many bits are computed.
    pub fn holding(bits: u32) -> Self {
        if bits <= 32 { Self::U32 } else { Self::U64 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// A scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Val {
    pub id: Word,
    pub ty: Ty,
}

pub fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn references(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(IdRef).collect()
}

/// What is emitted but never used is left out at the end, so offering a value in several forms costs nothing.
pub struct Emitter {
    last_id: Word,
    globals: Vec<Instruction>,
    interned: HashMap<(Code, Option<Word>, Vec<Operand>), Word>,
    annotations: Vec<Instruction>,
    /// What the use of a variable needs.
    needs: Vec<(Word, Capability)>,
    body: Vec<Instruction>,
    label: Word,
    constants: HashMap<Word, u64>,
    /// The low halves of 64-bit integers, computed without them. An address needs no more.
    low_words: HashMap<Word, Val>,
}

impl Default for Emitter {
    fn default() -> Self {
        let (globals, interned, annotations, needs, body, constants, low_words) = Default::default();
        let label = FIRST_LABEL;
        Self { last_id: label, globals, interned, annotations, needs, body, label, constants, low_words }
    }
}

impl Emitter {
    fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// A type or a constant, which is declared once. `decorate` is called if it is new.
    fn intern(
        &mut self,
        code: Code,
        ty: Option<Word>,
        operands: Vec<Operand>,
        decorate: impl FnOnce(&mut Self, Word),
    ) -> Word {
        let key = (code, ty, operands);
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.push(Instruction::new(code, ty, Some(id), key.2.clone()));
        self.interned.insert(key, id);
        decorate(self, id);
        id
    }

    fn plain_type(&mut self, code: Code, operands: Vec<Operand>) -> Word {
        self.intern(code, None, operands, |_, _| {})
    }

    pub fn type_id(&mut self, ty: Ty) -> Word {
        match ty {
            Ty::Bool => self.plain_type(Code::TypeBool, Vec::new()),
            Ty::F32 | Ty::F64 => self.plain_type(Code::TypeFloat, vec![LiteralBit32(ty.bits())]),
            _ => self.plain_type(Code::TypeInt, vec![LiteralBit32(ty.bits()), LiteralBit32(0)]),
        }
    }

    /// One lane is a scalar.
    pub fn vector_type(&mut self, ty: Ty, lanes: u32) -> Word {
        let scalar = self.type_id(ty);
        if lanes == 1 { scalar } else { self.plain_type(Code::TypeVector, vec![IdRef(scalar), LiteralBit32(lanes)]) }
    }

    pub fn array_type(&mut self, ty: Ty, length: u32) -> Word {
        let ids = [self.type_id(ty), self.word(length).id];
        self.plain_type(Code::TypeArray, references(&ids))
    }

    /// An array as long as its buffer.
    pub fn open_array_type(&mut self, ty: Ty, lanes: u32) -> Word {
        let element = self.vector_type(ty, lanes);
        self.intern(Code::TypeRuntimeArray, None, vec![IdRef(element)], |out, id| {
            out.decorate(id, Decoration::ArrayStride, Some(LiteralBit32(lanes * ty.bits() / 8)));
        })
    }

    /// A structure that the host fills, whose members start a word apart.
    pub fn block_type(&mut self, members: &[Word]) -> Word {
        self.intern(Code::TypeStruct, None, references(members), |out, id| {
            out.decorate(id, Decoration::Block, None);
            for member in 0..members.len() as u32 {
                let operands =
                    vec![IdRef(id), LiteralBit32(member), Decoration::Offset.into(), LiteralBit32(4 * member)];
                out.annotations.push(Instruction::new(Code::MemberDecorate, None, None, operands));
            }
        })
    }

    fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.plain_type(Code::TypePointer, vec![class.into(), IdRef(pointee)])
    }

    pub fn variable(&mut self, class: StorageClass, ty: Word, initial: Option<Val>) -> Word {
        let (pointer, id) = (self.pointer_type(class, ty), self.id());
        let operands = [class.into()].into_iter().chain(initial.map(|value| IdRef(value.id))).collect();
        self.globals.push(Instruction::new(Code::Variable, Some(pointer), Some(id), operands));
        id
    }

    pub fn require(&mut self, variable: Word, capability: Capability) {
        self.needs.push((variable, capability));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, argument: Option<Operand>) {
        let operands = [IdRef(id), decoration.into()].into_iter().chain(argument).collect();
        self.annotations.push(Instruction::new(Code::Decorate, None, None, operands));
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Val {
        let bits = bits & ones(ty.bits());
        let (code, operands) = match ty {
            Ty::Bool => (if bits == 1 { Code::ConstantTrue } else { Code::ConstantFalse }, Vec::new()),
            Ty::U64 | Ty::F64 => (Code::Constant, vec![LiteralBit64(bits)]),
            _ => (Code::Constant, vec![LiteralBit32(bits as u32)]),
        };
        let type_id = self.type_id(ty);
        Val { id: self.intern(code, Some(type_id), operands, |out, id| _ = out.constants.insert(id, bits)), ty }
    }

    pub fn word(&mut self, number: u32) -> Val {
        self.constant(Ty::U32, number.into())
    }

    pub fn float(&mut self, ty: Ty, number: f64) -> Val {
        self.constant(ty, if ty == Ty::F32 { (number as f32).to_bits().into() } else { number.to_bits() })
    }

    /// The bits of a constant.
    pub fn known(&self, value: Val) -> Option<u64> {
        self.constants.get(&value.id).copied()
    }

    fn result(&mut self, code: Code, type_id: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.body.push(Instruction::new(code, Some(type_id), Some(id), operands));
        id
    }

    /// An instruction on ids, whose result need not be a scalar.
    pub fn instruction(&mut self, code: Code, type_id: Word, operands: &[Word]) -> Word {
        self.result(code, type_id, references(operands))
    }

    pub fn statement(&mut self, code: Code, operands: &[Word]) {
        self.body.push(Instruction::new(code, None, None, references(operands)));
    }

    pub fn apply(&mut self, code: Code, ty: Ty, operands: &[Val]) -> Val {
        let type_id = self.type_id(ty);
        Val { id: self.result(code, type_id, operands.iter().map(|value| IdRef(value.id)).collect()), ty }
    }

    /// A function of GLSL's, whose result is like its first argument.
    pub fn call(&mut self, function: Glsl, args: &[Val]) -> Val {
        let (ty, head) = (args[0].ty, [IdRef(GLSL), Operand::LiteralExtInstInteger(function as u32)]);
        let (type_id, operands) = (self.type_id(ty), head.into_iter().chain(args.iter().map(|arg| IdRef(arg.id))));
        let result = Val { id: self.result(Code::ExtInst, type_id, operands.collect()), ty };
        if function == Glsl::Fma { self.as_written(result) } else { result }
    }

    /// The f16 in the low half of a word, as f32.
    pub fn unpack_half(&mut self, word: Val) -> Val {
        let (pair, single) = (self.vector_type(Ty::F32, 2), self.type_id(Ty::F32));
        let function = Operand::LiteralExtInstInteger(Glsl::UnpackHalf2x16 as u32);
        let both = self.result(Code::ExtInst, pair, vec![IdRef(GLSL), function, IdRef(word.id)]);
        Val { id: self.result(Code::CompositeExtract, single, vec![IdRef(both), LiteralBit32(0)]), ty: Ty::F32 }
    }

    /// Forbids the driver to fuse or regroup the arithmetic that gives this float.
    fn as_written(&mut self, value: Val) -> Val {
        self.decorate(value.id, Decoration::NoContraction, None);
        value
    }

    pub fn binary(&mut self, code: Code, lhs: Val, rhs: Val) -> Val {
        use Code::{BitwiseAnd, BitwiseOr, BitwiseXor, IAdd, IMul, ISub, ShiftLeftLogical, ShiftRightLogical};
        match (code, self.known(lhs), self.known(rhs)) {
            (IAdd, Some(a), Some(b)) => return self.constant(lhs.ty, a.wrapping_add(b)),
            (IAdd | BitwiseOr | ShiftLeftLogical | ShiftRightLogical, _, Some(0)) => return lhs,
            (IAdd | BitwiseOr, Some(0), _) | (Code::LogicalAnd, Some(1), _) => return rhs,
            _ => {}
        }
        let result = self.apply(code, lhs.ty, &[lhs, rhs]);
        if lhs.ty.is_float() {
            return self.as_written(result);
        } else if lhs.ty != Ty::U64 {
            return result;
        }
        let low = match (code, self.known(rhs)) {
            (ShiftLeftLogical, Some(32..)) => self.word(0),
            (ShiftLeftLogical, Some(_)) | (IAdd | ISub | IMul | BitwiseAnd | BitwiseOr | BitwiseXor, _) => {
                let (lhs, rhs) = (self.low_word(lhs), self.low_word(rhs));
                self.binary(code, lhs, rhs)
            }
            _ => return result,
        };
        self.low_words.insert(result.id, low);
        result
    }

    pub fn with_int(&mut self, code: Code, lhs: Val, rhs: u64) -> Val {
        let rhs = self.constant(lhs.ty, rhs);
        self.binary(code, lhs, rhs)
    }

    pub fn compare(&mut self, code: Code, lhs: Val, rhs: Val) -> Val {
        self.apply(code, Ty::Bool, &[lhs, rhs])
    }

    pub fn compare_int(&mut self, code: Code, lhs: Val, rhs: u64) -> Val {
        let rhs = self.constant(lhs.ty, rhs);
        self.compare(code, lhs, rhs)
    }

    pub fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        if let Some(holds) = self.known(condition) {
            return if holds == 1 { if_true } else { if_false };
        }
        let result = self.apply(Code::Select, if_true.ty, &[condition, if_true, if_false]);
        if result.ty == Ty::U64 {
            let (if_true, if_false) = (self.low_word(if_true), self.low_word(if_false));
            let low = self.select(condition, if_true, if_false);
            self.low_words.insert(result.id, low);
        }
        result
    }

    /// The low 32 bits of an integer.
    pub fn low_word(&mut self, value: Val) -> Val {
        match (self.known(value), self.low_words.get(&value.id)) {
            _ if value.ty == Ty::U32 => value,
            (Some(bits), _) => self.word(bits as u32),
            (None, Some(&low)) => low,
            (None, None) => self.apply(Code::UConvert, Ty::U32, &[value]),
        }
    }

    /// A word as an integer of 64 bits.
    pub fn extend(&mut self, word: Val, is_signed: bool) -> Val {
        if let Some(bits) = self.known(word) {
            return self.constant(Ty::U64, if is_signed { bits as i32 as u64 } else { bits });
        }
        // Mesa 22 narrows a signed comparison of an `SConvert` with a constant, and gets the least word wrong in that. Its
        // own folding makes constants too, so the sign is extended by arithmetic.
        let result = if is_signed {
            let biased = self.with_int(Code::BitwiseXor, word, 1 << 31);
            let (wide, bias) = (self.apply(Code::UConvert, Ty::U64, &[biased]), self.constant(Ty::U64, 1 << 31));
            self.apply(Code::ISub, Ty::U64, &[wide, bias])
        } else {
            self.apply(Code::UConvert, Ty::U64, &[word])
        };
        self.low_words.insert(result.id, word);
        result
    }

    /// A pointer to a part of a variable.
    pub fn address(&mut self, variable: Word, class: StorageClass, pointee: Word, path: &[Val]) -> Word {
        let pointer = self.pointer_type(class, pointee);
        let ids: Vec<Word> = [variable].into_iter().chain(path.iter().map(|step| step.id)).collect();
        self.instruction(Code::AccessChain, pointer, &ids)
    }

    /// Loads a scalar or a vector, as its lanes.
    pub fn load(&mut self, address: Word, ty: Ty, lanes: u32) -> Vec<Val> {
        let (whole, scalar) = (self.vector_type(ty, lanes), self.type_id(ty));
        let id = self.instruction(Code::Load, whole, &[address]);
        let lane = |lane| match lanes {
            1 => Val { id, ty },
            _ => Val { id: self.result(Code::CompositeExtract, scalar, vec![IdRef(id), LiteralBit32(lane)]), ty },
        };
        (0..lanes).map(lane).collect()
    }

    pub fn store(&mut self, address: Word, lanes: &[Val]) {
        let ids: Vec<Word> = lanes.iter().map(|lane| lane.id).collect();
        let whole = self.vector_type(lanes[0].ty, ids.len() as u32);
        let id = if let [only] = ids[..] { only } else { self.instruction(Code::CompositeConstruct, whole, &ids) };
        self.statement(Code::Store, &[address, id]);
    }
}
