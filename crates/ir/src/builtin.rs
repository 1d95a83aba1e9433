//! The `builtin` dialect.

use crate::definition::{ANY, AttrKind, Verdict, many, optional_attr};
use crate::{Attr, Dialect, Ir, Op, OpDef, ParametricDef, Traits, ensure};

pub static MODULE: OpDef = OpDef::new("builtin.module", "A container of functions, globals and other symbols")
    .with(Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::NO_TERMINATOR))
    .with(Traits::GRAPH.and(Traits::SINGLE_BLOCK))
    .attrs(&[optional_attr("sym_name", AttrKind::SymbolName)])
    .regions(&["body"])
    .format("($sym_name^)? attr-dict-with-keyword $body")
    .verify(verify_module);

pub static UNREALIZED_CONVERSION_CAST: OpDef =
    OpDef::new("builtin.unrealized_conversion_cast", "Stands between two type systems during a conversion")
        .pure()
        .operands(&[many("inputs", ANY)])
        .results(&[many("outputs", ANY)])
        .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict");

/// `dense_resource<__elided__> : type`. It has only its type, and is read only where unregistered ops are.
pub(crate) static ELIDED: ParametricDef =
    ParametricDef::new("builtin.elided", "A constant that was left out of the text");

pub fn is_elided(attr: &Attr) -> bool {
    matches!(attr, Attr::Dialect(instance) if instance.is(&ELIDED))
}

fn verify_module(ir: &Ir, op: Op) -> Verdict {
    let blocks = ir.blocks(ir.regions(op)[0]);
    ensure!(blocks.len() == 1 && ir.args(blocks[0]).is_empty(), "needs one block, without arguments");
    Ok(())
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: vec![&MODULE, &UNREALIZED_CONVERSION_CAST], ..Dialect::default() }
}
