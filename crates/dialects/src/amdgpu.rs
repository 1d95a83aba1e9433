//! The matrix instructions of AMD's GPUs, on what each lane holds of their operands.

use crate::iree_gpu::Mma;
use tilery_ir::definition::{ANY, AttrKind, Directive, Port, Verdict, attr, one, optional_attr, same_as};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Builder, Dialect, Ir, Op, OpDef, Result, Traits, Type, Value, ensure};

const OPERANDS: &[Port] = &[one("sourceA", ANY), one("sourceB", ANY), one("destC", ANY)];
const RESULTS: &[Port] = &[one("destD", same_as("destC"))];
const SIZES: &[Directive] = &[Directive { name: "Sizes", parse: parse_sizes, print: print_sizes }];
const SIZE_NAMES: [&str; 3] = ["m", "n", "k"];

/// Which lanes lend their part of B to the others, in the order of the instruction's field.
pub const B_PERMUTATIONS: &[&str] = &[
    "none",
    "bcast_first_32",
    "bcast_second_32",
    "rotate_16_right",
    "bcast_first_16",
    "bcast_second_16",
    "bcast_third_16",
    "bcast_fourth_16",
];

// All lanes take part, so neither op is ever merged or moved.
crate::define_ops! { OPS:
    MFMA = OpDef::new("amdgpu.mfma", "A product of matrices that the 64 lanes of a CDNA wave hold, added to a third")
        .with(Traits::ERASABLE)
        .attrs(&[
            attr("m", AttrKind::I32),
            attr("n", AttrKind::I32),
            attr("k", AttrKind::I32),
            optional_attr("blocks", AttrKind::I32),
            optional_attr("blgp", AttrKind::Enum(B_PERMUTATIONS)),
        ])
        .operands(OPERANDS)
        .results(RESULTS)
        .directives(SIZES)
        .format(
            "custom<Sizes>($m, $n, $k) $sourceA `*` $sourceB `+` $destC attr-dict (`blgp` `=` $blgp^)? `:` \
             type($sourceA) `,` type($sourceB) `,` type($destC)",
        )
        .verify(verify);
    WMMA = OpDef::new("amdgpu.wmma", "A product of matrices that the lanes of an RDNA wave hold, added to a third")
        .with(Traits::ERASABLE)
        .attrs(&[
            attr("m", AttrKind::I32),
            attr("n", AttrKind::I32),
            attr("k", AttrKind::I32),
            optional_attr("unsignedA", AttrKind::Unit),
            optional_attr("unsignedB", AttrKind::Unit),
            optional_attr("clamp", AttrKind::Unit),
        ])
        .operands(OPERANDS)
        .results(RESULTS)
        .directives(SIZES)
        .format(
            "custom<Sizes>($m, $n, $k) $sourceA `*` $sourceB `+` $destC attr-dict `:` \
             type($sourceA) `,` type($sourceB) `,` type($destC)",
        )
        .verify(verify);
}

/// `16x16x4`, which the lexer sees as a number and a word.
fn parse_sizes(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let (start, first) = (parser.offset(), parser.integer()?);
    let rest = parser.word().unwrap_or_default().split('x').skip(1).map(|size| size.parse().ok());
    let sizes: Option<Vec<i32>> = std::iter::once(first.try_into().ok()).chain(rest).collect();
    let sizes = sizes.filter(|sizes| sizes.len() == names.len());
    let sizes = sizes.ok_or_else(|| parser.error_at(start, "expected three sizes, such as 16x16x4"))?;
    names.iter().zip(sizes).for_each(|(&name, size)| state.attrs.set(name, Attr::int(size.into(), Type::I32)));
    Ok(())
}

fn print_sizes(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let sizes = sizes_of(printer.ir, op);
    printer.raw(format_args!(" {sizes}"));
}

fn sizes_of(ir: &Ir, op: Op) -> String {
    SIZE_NAMES.map(|name| ir.int_attr(op, name).unwrap_or_default().to_string()).join("x")
}

fn is_wmma(mma: &Mma) -> bool {
    mma.name.starts_with("WMMA")
}

/// The instruction that an [`MFMA`] or a [`WMMA`] stands for.
pub fn mma_of(ir: &Ir, op: Op) -> Option<Mma> {
    let [factor, sum] = [0, 2].map(|index| ir.ty(ir.operand(op, index)).element().to_string().to_uppercase());
    let family = if ir.is(op, &WMMA) { "WMMAR3" } else { "MFMA" };
    Mma::named(&format!("{family}_{sum}_{}_{factor}", sizes_of(ir, op)))
}

/// How many elements of each factor, and of the sum, one of `lanes` lanes holds.
pub fn elements_per_lane(mma: &Mma, lanes: i64) -> (i64, i64) {
    let [m, n, k] = mma.sizes;
    (if is_wmma(mma) { k } else { m * k / lanes }, m * n / lanes)
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let [a, b, c] = [0, 1, 2].map(|index| ir.ty(ir.operand(op, index)));
    ensure!(a == b, "needs two factors of one type");
    let mma = mma_of(ir, op).ok_or_else(|| {
        format!("has no instruction that adds a {} product of {} to {}", sizes_of(ir, op), a.element(), c.element())
    })?;
    ensure!(ir.int_attr(op, "blocks").unwrap_or(1) == 1, "can multiply only one block");
    for name in ["cbsz", "abid", "subwordOffset"] {
        ensure!(ir.int_attr(op, name).unwrap_or(0) == 0, "cannot have a '{name}'");
    }
    for name in ["reducePrecision", "negateA", "negateB", "negateC"] {
        ensure!(ir.attr(op, name).is_none(), "cannot have a '{name}'");
    }
    ensure!(mma.factor != Type::F64 || ir.int_attr(op, "blgp").unwrap_or(0) == 0, "cannot permute lanes of f64");
    let holds = |ty: &Type, count| if ty.is_vector() { ty.shape() == [count] } else { ty.is_scalar() && count == 1 };
    let fits = |&lanes: &i64| {
        let (factors, sums) = elements_per_lane(&mma, lanes);
        holds(a, factors) && holds(c, sums)
    };
    let waves: &[i64] = if is_wmma(&mma) { &[32, 64] } else { &[64] };
    let (factors, sums) = elements_per_lane(&mma, waves[0]);
    ensure!(waves.iter().any(fits), "needs {factors} elements of each factor and {sums} of the sum in a lane");
    Ok(())
}

/// `c + a * b`, from flat vectors of [`elements_per_lane`]. A factor of one element may be a scalar.
/// Integers are signed.
pub fn mma(builder: &mut Builder, mma: &Mma, a: Value, b: Value, c: Value) -> Value {
    let ty = builder.ty(c).clone();
    let mut op = if is_wmma(mma) { builder.op(&WMMA) } else { builder.op(&MFMA).attr("blgp", 0i64) };
    for (name, size) in SIZE_NAMES.into_iter().zip(mma.sizes) {
        op = op.attr(name, Attr::int(size, Type::I32));
    }
    op.operand(a).operand(b).operand(c).value(ty)
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
