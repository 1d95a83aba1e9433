//! The encodings VOP1, VOP2 and VOPC with their DPP and SDWA words, VOP3 and VOP3P.
//!
//! Every opcode is taken to its number in VOP3, where each encoding has a range of its own.

use super::cross_lane::CrossLane;
use super::dpp::Dpp;
use super::lanewise::{Lanewise, Pass};
use super::matrix::Matrix;
use super::op::{Form, Op, Type};
use super::operand::{Destination, Field, Rest, Selection, Source};
use super::{Body, Instruction, bit, bits, table};
use crate::Arch;
use crate::wave::{AGPR0, LITERAL, Registers, VCC, VGPR0, is_scalar_operand};

const VOP2: u16 = 0x100;
const VOP1: u16 = 0x140;
const VOP3P: u16 = 0x380;
/// First sources that announce a second word.
const SDWA: u16 = 249;
const DPP: u16 = 250;
const OUTPUT_FACTORS: [f32; 4] = [1.0, 2.0, 4.0, 0.5];

/// What all encodings have.
struct Fields {
    opcode: u16,
    destination: u16,
    sources: [u16; 3],
    words: usize,
}

/// Decodes the instruction that `words` starts with, if it is known and whole.
pub fn decode(words: &[u32], arch: Arch) -> Option<Instruction> {
    let first = *words.first()?;
    let instruction = match first >> 26 {
        0..32 => decode_short(first, words.get(1).copied(), arch),
        0b110100 => decode_long(words, arch),
        _ => None,
    }?;
    instruction.reads().iter().chain(&instruction.writes()).all(is_within_a_file).then_some(instruction)
}

fn is_within_a_file(registers: &Registers) -> bool {
    registers.end <= 128 || registers.start >= VGPR0 && registers.start / 256 == (registers.end - 1) / 256
}

fn decode_short(word: u32, next: Option<u32>, arch: Arch) -> Option<Instruction> {
    let opcode = match bits(word, 25, 6) {
        0x3e => bits(word, 17, 8),
        0x3f => VOP1 + Some(bits(word, 9, 8)).filter(|opcode| *opcode < 0x80)?,
        opcode => VOP2 + opcode,
    };
    let first = bits(word, 0, 9);
    let mut fields =
        Fields { opcode, destination: bits(word, 17, 8), sources: [first, VGPR0 + bits(word, 9, 8), VCC], words: 1 };
    let Some(op) = table::find(opcode, arch) else { return decode_move(&fields, arch) };
    let has_more = matches!(first, SDWA | DPP | LITERAL) || op.form == Form::Literal;
    let extra = if has_more { next? } else { 0 };
    fields.words += usize::from(has_more);
    if matches!(first, SDWA | DPP) {
        if op.form == Form::Literal {
            return None;
        }
        let is_scalar = |index: u32| first == SDWA && bit(extra, index);
        fields.sources[0] = bits(extra, 0, 8) + if is_scalar(23) { 0 } else { VGPR0 };
        fields.sources[1] -= if is_scalar(31) { VGPR0 } else { 0 };
    }
    let mut lanewise = assemble(&op, &fields, (!matches!(first, SDWA | DPP)).then_some(extra))?;
    match first {
        SDWA => apply_sdwa(&mut lanewise, extra)?,
        DPP => {
            lanewise.dpp = Some(Dpp::decode(extra)?);
            for (source, neg) in lanewise.first.sources.iter_mut().zip([20, 22]) {
                *source = source.signed(bit(extra, neg + 1), bit(extra, neg));
            }
        }
        _ => {}
    }
    if op.form == Form::Packed {
        split(&mut lanewise, [0, 0b111], [0, 0]);
    }
    Some(finish(op, &fields, lanewise))
}

fn decode_long(words: &[u32], arch: Arch) -> Option<Instruction> {
    let &[low, high] = words.first_chunk()?;
    let sources = [0, 9, 18].map(|first| bits(high, first, 9));
    let fields = Fields { opcode: bits(low, 16, 10), destination: bits(low, 0, 8), sources, words: 2 };
    let Some(op) = table::find(fields.opcode, arch) else {
        return decode_move(&fields, arch).or_else(|| Matrix::decode(words, arch).filter(|_| fields.opcode >= VOP3P));
    };
    let mut lanewise = assemble(&op, &fields, None)?;
    if fields.opcode >= VOP3P {
        apply_vop3p(&mut lanewise, op.form, low, high);
    } else {
        apply_vop3(&mut lanewise, op.form, low, high);
    }
    Some(finish(op, &fields, lanewise))
}

fn finish(op: Op, fields: &Fields, lanewise: Lanewise) -> Instruction {
    Instruction { name: op.name, words: fields.words, body: Body::Lanewise(Box::new(lanewise)) }
}

fn source(code: u16, ty: Type, literal: Option<u32>) -> Option<Source> {
    let is_valid = match code {
        VGPR0.. => ty != Type::Mask,
        LITERAL => literal.is_some(),
        _ => is_scalar_operand(code),
    };
    is_valid.then(|| Source::new(code, ty, literal.unwrap_or(0)))
}

/// The op on its operands, with no modifiers.
fn assemble(op: &Op, fields: &Fields, literal: Option<u32>) -> Option<Lanewise> {
    let [first, second, third] = fields.sources;
    let third = match op.form {
        Form::Accumulates => VGPR0 + fields.destination,
        Form::Packed if fields.opcode < VOP3P => VGPR0 + fields.destination,
        Form::Literal => LITERAL,
        _ => third,
    };
    let sources = op.sources.iter().zip([first, second, third, VCC]).map(|(ty, code)| source(code, *ty, literal));
    let destination = op.value().map(|ty| Destination::new(VGPR0 + fields.destination, ty));
    Some(Lanewise {
        kernel: op.kernel,
        first: Pass { sources: sources.collect::<Option<_>>()?, destination },
        second: None,
        mask: op.gives_mask().then_some(VCC),
        sets_exec: op.form == Form::SetsExec,
        dpp: None,
        clamp: false,
        variant: op.variant,
    })
}

fn apply_output_modifiers(lanewise: &mut Lanewise, clamp: bool, factor: u16) {
    lanewise.clamp = clamp;
    if let Some(destination) = &mut lanewise.first.destination {
        (destination.clamp, destination.factor) = (clamp, OUTPUT_FACTORS[usize::from(factor)]);
    }
}

fn apply_sdwa(lanewise: &mut Lanewise, word: u32) -> Option<()> {
    let field = |first: u32| match bits(word, first, 3) {
        byte @ 0..4 => Some(Field::byte(byte)),
        half @ 4..6 => Some(Field::half(half == 5)),
        6 => Some(Field::WORD),
        _ => None,
    };
    for (source, first) in lanewise.first.sources.iter_mut().zip([16, 24]) {
        let selection = if bit(word, first + 3) { Selection::Signed } else { Selection::Unsigned };
        *source = source.selecting(selection(field(first)?)).signed(bit(word, first + 5), bit(word, first + 4));
    }
    let Some(destination) = &mut lanewise.first.destination else {
        lanewise.mask = Some(if bit(word, 15) { bits(word, 8, 7) } else { VCC });
        return Some(());
    };
    if destination.ty.bits() < 64 {
        let rest = *[Rest::Zeros, Rest::Sign, Rest::Kept].get(usize::from(bits(word, 11, 2)))?;
        *destination = destination.placed(field(8)?, rest);
    }
    apply_output_modifiers(lanewise, bit(word, 13), bits(word, 14, 2));
    Some(())
}

fn apply_vop3(lanewise: &mut Lanewise, form: Form, low: u32, high: u32) {
    let (mut abs, mut op_sel) = (u32::from(bits(low, 8, 3)), u32::from(bits(low, 11, 4)));
    let (neg, factor) = (high >> 29, bits(high, 27, 2));
    if lanewise.mask.is_some() && lanewise.first.destination.is_some() {
        (lanewise.mask, abs, op_sel) = (Some(bits(low, 8, 7)), 0, 0);
    } else if lanewise.mask.is_some() {
        lanewise.mask = Some(bits(low, 0, 8));
    }
    for (source, index) in lanewise.first.sources.iter_mut().zip(0..3) {
        *source = source.signed(bit(abs, index), bit(neg, index));
        match source.ty.bits() {
            8 => source.selection = Selection::Unsigned(Field::byte(bits(op_sel, 0, 2))),
            16 if bit(op_sel, index) => source.selection = Selection::Unsigned(Field::half(true)),
            _ => {}
        }
    }
    if let Some(destination) = &mut lanewise.first.destination {
        match destination.ty.bits() {
            8 => *destination = destination.placed(Field::byte(bits(op_sel, 2, 2)), Rest::Kept),
            16 if bit(op_sel, 3) || matches!(form, Form::Merges | Form::TruthTable) => {
                *destination = destination.placed(Field::half(bit(op_sel, 3)), Rest::Kept);
            }
            _ => {}
        }
    }
    if form == Form::TruthTable {
        lanewise.variant = (u32::from(factor) << 6 | abs << 3 | neg) as u8;
    } else {
        apply_output_modifiers(lanewise, bit(low, 15), factor);
    }
    if form == Form::Packed {
        split(lanewise, [0, 0b111], [0, 0]);
    }
}

fn apply_vop3p(lanewise: &mut Lanewise, form: Form, low: u32, high: u32) {
    let op_sel = [bits(low, 11, 3), bits(high, 27, 2) | bits(low, 14, 1) << 2].map(u32::from);
    let neg = [high >> 29, bits(low, 8, 3).into()];
    apply_output_modifiers(lanewise, bit(low, 15), 0);
    if form == Form::Packed {
        split(lanewise, op_sel, neg);
        if let (Type::U32, Some(second)) = (lanewise.first.sources[0].ty, &mut lanewise.second) {
            // The packed move takes a word of the first source and then one of the second.
            second.sources[0] = lanewise.first.sources.remove(1);
            second.sources.truncate(1);
        }
        return;
    }
    for (source, index) in lanewise.first.sources.iter_mut().zip(0..) {
        let (op_sel, neg) = (op_sel.map(|field| bit(field, index)), neg.map(|field| bit(field, index)));
        if let Form::Mixed { .. } = form {
            if op_sel[1] {
                (source.ty, source.selection) = (Type::F16, Selection::Unsigned(Field::half(op_sel[0])));
            }
            *source = source.signed(neg[1], neg[0]);
        } else if matches!(source.ty, Type::PairI16 | Type::PairF16 | Type::PairBf16) {
            source.selection = Selection::Halves(op_sel);
            source.flipped = source.ty.signs() & (u32::from(neg[0]) << 15 | u32::from(neg[1]) << 31);
        } else {
            *source = source.signed(false, neg[0]);
        }
    }
    if let (Form::Mixed { high }, Some(destination)) = (form, &mut lanewise.first.destination)
        && destination.ty == Type::F16
    {
        *destination = destination.placed(Field::half(high), Rest::Kept);
    }
}

/// Makes the two passes of a packed op. Each has a bit for each source in `op_sel` and in `neg`.
fn split(lanewise: &mut Lanewise, op_sel: [u32; 2], neg: [u32; 2]) {
    let [first, second] = [0, 1].map(|half| {
        let mut pass = lanewise.first.clone();
        for (source, index) in pass.sources.iter_mut().zip(0..) {
            *source = source.signed(false, bit(neg[half], index));
            match (bit(op_sel[half], index), source.ty.bits()) {
                (false, _) => {}
                (true, 16) => source.selection = Selection::Unsigned(Field::half(true)),
                (true, _) if source.registers().is_some() => source.code += 1,
                (true, _) => source.selection = Selection::HighWord,
            }
        }
        pass.destination = pass.destination.map(|destination| match (destination.ty.bits(), half) {
            (16, 0) => destination,
            (16, _) => destination.placed(Field::half(true), Rest::Kept),
            _ => Destination { register: destination.register + half as u16, ..destination },
        });
        pass
    });
    (lanewise.first, lanewise.second) = (first, Some(second));
}

/// The instructions that only move values, and whose operands no row can describe.
fn decode_move(fields: &Fields, arch: Arch) -> Option<Instruction> {
    let Fields { opcode, destination, sources: [first, second, _], words } = *fields;
    let vector = (first >= VGPR0).then_some(first);
    let scalar = |code: u16| source(code, Type::U32, None).filter(|source| !source.is_vector());
    let read = |lane| Some(Body::CrossLane(CrossLane::Read { scalar: destination, vector: vector?, lane }));
    let swap =
        |distance| Some(Body::CrossLane(CrossLane::Swap { registers: [VGPR0 + destination, vector?], distance }));
    let copy = |from: u16, file: u16| {
        let fields = Fields { destination: destination + file - VGPR0, sources: [from, 0, 0], ..*fields };
        Some(Body::Lanewise(Box::new(assemble(&table::copy(), &fields, None)?)))
    };
    let (name, body) = match opcode {
        0x140 if !matches!(first, SDWA | DPP) => ("nop", Body::Nothing),
        0x175 => ("clrexcp", Body::Nothing),
        0x142 => ("readfirstlane_b32", read(None)?),
        0x289 => ("readlane_b32", read(Some(scalar(second)?))?),
        0x28a => {
            let write = CrossLane::Write { vector: VGPR0 + destination, value: scalar(first)?, lane: scalar(second)? };
            ("writelane_b32", Body::CrossLane(write))
        }
        0x191 => ("swap_b32", swap(0)?),
        0x199 if arch == Arch::Gfx950 => ("permlane16_swap_b32", swap(16)?),
        0x19a if arch == Arch::Gfx950 => ("permlane32_swap_b32", swap(32)?),
        0x192 => ("accvgpr_mov_b32", copy(vector? - VGPR0 + AGPR0, AGPR0)?),
        0x3d8 => ("accvgpr_read_b32", copy(vector? - VGPR0 + AGPR0, VGPR0)?),
        0x3d9 => ("accvgpr_write_b32", copy(first, AGPR0)?),
        _ => return None,
    };
    Some(Instruction { name: name.to_string(), words, body })
}
