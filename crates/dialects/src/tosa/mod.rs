//! The `tosa` dialect: TOSA 1.0, and the arithmetic on shapes that MLIR has added since.

mod attrs;
mod control;
mod operators;
mod syntax;
mod verify;

pub use attrs::case;
pub use control::{COND_IF, VARIABLE, VARIABLE_READ, VARIABLE_WRITE, WHILE_LOOP, variable_type};
pub use operators::is_operator;
pub use verify::{shape_rank, verify_operator};

use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{Attr, Dialect, ParametricDef};

static SHAPE: ParametricDef = ParametricDef::new("tosa.shape", "A list of sizes, of a fixed length")
    .params(&[attr("rank", AttrKind::I64)])
    .format("`<` $rank `>`");

const WORDS: AttrKind = AttrKind::Custom(
    |parser| parser.delimited("[", "]", |parser| parser.word_or_string()).map(Attr::array),
    |printer, words| {
        let words = words.as_array().unwrap_or_default().iter().filter_map(Attr::as_str);
        printer.delimited("[", "]", words, |printer, word| printer.word_or_string(word));
    },
);

static TARGET_ENV: ParametricDef = ParametricDef::new("tosa.target_env", "The parts of TOSA that a program may use")
    .params(&[
        attr("specification_version", AttrKind::Keyword),
        attr("level", AttrKind::Keyword),
        attr("profiles", WORDS),
        attr("extensions", WORDS),
    ])
    .format("`<` struct($specification_version, $level, $profiles, $extensions) `>`");

pub(crate) fn dialect() -> Dialect {
    let ops = control::OPS.iter().copied().chain(operators::definitions()).collect();
    Dialect { ops, attrs: [attrs::ENUMS, &[&TARGET_ENV]].concat(), types: vec![&SHAPE] }
}
