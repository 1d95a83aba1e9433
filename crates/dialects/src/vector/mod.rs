//! The `vector` dialect, for vectors of one dimension. Only `shape_cast` knows others.

mod build;
mod transfer;
mod verify;

pub use build::*;
pub use transfer::*;

use crate::arith::FASTMATH_ATTR;
use tilery_ir::definition::{AttrKind, AttrSpec, Directive, INDEX, MEMREF, Port, TypeRule};
use tilery_ir::definition::{attr, element_of, many, one, optional, same_as};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, DYNAMIC, Dialect, Ir, Op, OpDef, ParametricDef, Result, Traits, Type};

/// How `vector.reduction` combines lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CombiningKind {
    Add,
    Mul,
    MinUI,
    MinSI,
    MinNumF,
    MaxUI,
    MaxSI,
    MaxNumF,
    And,
    Or,
    Xor,
    MinimumF,
    MaximumF,
}

impl CombiningKind {
    pub const ALL: [Self; 13] = {
        use CombiningKind::*;
        [Add, Mul, MinUI, MinSI, MinNumF, MaxUI, MaxSI, MaxNumF, And, Or, Xor, MinimumF, MaximumF]
    };
    pub(crate) const WORDS: &[&str] = &[
        "add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "minimumf",
        "maximumf",
    ];

    /// The scalar op that it applies to elements of this type.
    pub fn combiner(self, element: &Type) -> &'static OpDef {
        use crate::arith;
        match self {
            Self::Add if element.is_float() => &arith::ADDF,
            Self::Add => &arith::ADDI,
            Self::Mul if element.is_float() => &arith::MULF,
            Self::Mul => &arith::MULI,
            Self::MinUI => &arith::MINUI,
            Self::MinSI => &arith::MINSI,
            Self::MinNumF => &arith::MINNUMF,
            Self::MaxUI => &arith::MAXUI,
            Self::MaxSI => &arith::MAXSI,
            Self::MaxNumF => &arith::MAXNUMF,
            Self::And => &arith::ANDI,
            Self::Or => &arith::ORI,
            Self::Xor => &arith::XORI,
            Self::MinimumF => &arith::MINIMUMF,
            Self::MaximumF => &arith::MAXIMUMF,
        }
    }

    /// The kind of a verified reduction.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let case = ir.attr(op, "kind").and_then(|kind| kind.as_instance(&KIND)?.get("value")?.as_int());
        Self::ALL[case.expect("a reduction has a kind") as usize]
    }
}

pub static KIND: ParametricDef = ParametricDef::new("vector.kind", "How lanes are combined")
    .params(&[attr("value", AttrKind::Enum(CombiningKind::WORDS))])
    .format("`<` $value `>`");

fn is_lanes(ty: &Type) -> bool {
    ty.is_vector() && ty.rank() == 1 && ty.shape()[0] > 0
}

const LANES: TypeRule = TypeRule::Such("a vector of one dimension", is_lanes);
const ANY_SHAPE: TypeRule = TypeRule::Such("a vector", Type::is_vector);
const RESULT: &[Port] = &[one("result", LANES)];
const BASE: Port = one("base", MEMREF);
const INDICES: Port = many("indices", INDEX);
const OFFSETS: Port =
    one("index_vec", TypeRule::Such("a vector of integers", |ty| is_lanes(ty) && ty.element().is_int_or_index()));
const PASS_THRU: Port = one("pass_thru", same_as("result"));
const STORED: Port = one("valueToStore", LANES);
const STATIC_POSITION: &[AttrSpec] = &[attr("static_position", AttrKind::I64Array)];
const POSITION: &[Directive] = &[Directive { name: "Position", parse: parse_position, print: print_position }];

const fn mask_for(port: &'static str) -> Port {
    one("mask", TypeRule::From(port, |ty| ty.with_element(Type::I1)))
}

const fn read(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).with(Traits::ERASABLE).results(RESULT).verify(|ir, op| verify::access(ir, op, "result"))
}

const fn write(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).verify(|ir, op| verify::access(ir, op, "valueToStore"))
}

const fn lanewise(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).pure().results(RESULT)
}

crate::define_ops! { OPS:
    BROADCAST = lanewise("vector.broadcast", "Repeats a scalar in every lane")
        .operands(&[one("source", element_of("result"))])
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .fold(build::fold_broadcast);
    EXTRACT = lanewise("vector.extract", "One lane")
        .operands(&[one("source", LANES), optional("dynamic_position", INDEX)])
        .results(&[one("result", element_of("source"))])
        .attrs(STATIC_POSITION)
        .directives(POSITION)
        .format(
            "$source custom<Position>($dynamic_position, $static_position) attr-dict `:` type($result) `from` \
             type($source)",
        )
        .verify(|ir, op| verify::position(ir, op, "source"));
    INSERT = lanewise("vector.insert", "Replaces one lane")
        .operands(&[one("valueToStore", element_of("dest")), one("dest", LANES), optional("dynamic_position", INDEX)])
        .results(&[one("result", same_as("dest"))])
        .attrs(STATIC_POSITION)
        .directives(POSITION)
        .format(
            "$valueToStore `,` $dest custom<Position>($dynamic_position, $static_position) attr-dict `:` \
             type($valueToStore) `into` type($dest)",
        )
        .verify(|ir, op| verify::position(ir, op, "dest"));
    STEP = lanewise("vector.step", "Each lane's own number")
        .results(&[one("result", TypeRule::Such("a vector of integers", |ty| is_lanes(ty) && ty.element().is_int_or_index()))])
        .format("attr-dict `:` type($result)");
    CREATE_MASK = lanewise("vector.create_mask", "True in the lanes whose number is below a signed count")
        .operands(&[one("count", INDEX)])
        .results(&[one("result", TypeRule::Such("a vector of i1", |ty| is_lanes(ty) && *ty.element() == Type::I1))])
        .format("$count attr-dict `:` type($result)");
    LOAD = read("vector.load", "Reads neighbouring elements")
        .operands(&[BASE, INDICES])
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)");
    STORE = write("vector.store", "Writes neighbouring elements")
        .operands(&[STORED, BASE, INDICES])
        .format("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)");
    MASKED_LOAD = read("vector.maskedload", "Reads the neighbouring elements that a mask allows")
        .operands(&[BASE, INDICES, mask_for("result"), PASS_THRU])
        .format(
            "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` \
             type($pass_thru) `into` type($result)",
        );
    MASKED_STORE = write("vector.maskedstore", "Writes the neighbouring elements that a mask allows")
        .operands(&[BASE, INDICES, mask_for("valueToStore"), STORED])
        .format(
            "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` type($mask) `,` \
             type($valueToStore)",
        );
    GATHER = read("vector.gather", "Reads each lane at its own signed offset, where a mask allows")
        .operands(&[BASE, INDICES, OFFSETS, mask_for("result"), PASS_THRU])
        .format(
            "$base `[` $indices `]` ` ` `[` $index_vec `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` \
             type($index_vec) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        );
    SCATTER = write("vector.scatter", "Writes each lane at its own signed offset, where a mask allows")
        .operands(&[BASE, INDICES, OFFSETS, mask_for("valueToStore"), STORED])
        .format(
            "$base `[` $indices `]` ` ` `[` $index_vec `]` `,` $mask `,` $valueToStore attr-dict `:` type($base) `,` \
             type($index_vec) `,` type($mask) `,` type($valueToStore)",
        );
    SHUFFLE = lanewise("vector.shuffle", "Picks lanes from two vectors laid end to end")
        .operands(&[one("v1", LANES), one("v2", LANES)])
        .attrs(&[attr("mask", AttrKind::I64Array)])
        .directives(&[Directive { name: "Shuffled", parse: infer_shuffled, print: |_, _, _| {} }])
        .format("$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2) custom<Shuffled>(type($result))")
        .verify(verify::shuffle);
    INTERLEAVE = lanewise("vector.interleave", "Takes lanes from two vectors in turn")
        .operands(&[one("lhs", LANES), one("rhs", same_as("lhs"))])
        .format("$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")
        .verify(verify::interleave);
    BITCAST = lanewise("vector.bitcast", "Reads the same bits as other lanes")
        .operands(&[one("source", LANES)])
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify::bitcast);
    SHAPE_CAST = lanewise("vector.shape_cast", "The same lanes in another shape")
        .operands(&[one("source", ANY_SHAPE)])
        .results(&[one("result", ANY_SHAPE)])
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify::shape_cast);
    REDUCTION = lanewise("vector.reduction", "Combines all lanes, in any order")
        .operands(&[one("vector", LANES), optional("acc", same_as("dest"))])
        .results(&[one("dest", element_of("vector"))])
        .attrs(&[attr("kind", AttrKind::Stripped(&KIND)), FASTMATH_ATTR[0]])
        .format(
            "` ` $kind `,` $vector (`,` $acc^)? (`fastmath` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)",
        )
        .verify(verify::reduction);
    EXTRACT_STRIDED_SLICE = lanewise("vector.extract_strided_slice", "A run of neighbouring lanes")
        .operands(&[one("source", LANES)])
        .attrs(&[attr("offsets", AttrKind::Array), attr("sizes", AttrKind::Array), attr("strides", AttrKind::Array)])
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify::slice);
}

fn parse_position(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    parser.expect("[")?;
    let position = if parser.at("%") {
        state.add_operands(names[0], [parser.operand()?]);
        DYNAMIC
    } else {
        parser.integer()?
    };
    state.attrs.set(names[1], Attr::i64_array([position]));
    parser.expect("]")
}

fn print_position(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    match ir.port(op, names[0]) {
        [] => printer.delimited("[", "]", ir.array_attr(op, names[1]), Printer::raw),
        values => printer.delimited("[", "]", values.iter().copied(), Printer::value),
    }
}

fn infer_shuffled(_: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let lanes = state.attrs.get("mask").and_then(Attr::as_dense_array).map_or(0, <[i64]>::len);
    let ty = state.types("v1")[0].with_shape([lanes as i64]);
    state.add_types(names[0], [ty]);
    Ok(())
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, TRANSFER_OPS].concat(), attrs: vec![&KIND], ..Dialect::default() }
}
