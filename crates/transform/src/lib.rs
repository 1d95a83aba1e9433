//! Internal to Tilery, with no stable API: the interpreter of transform scripts.
//!
//! A new op is a definition in `tilery_dialects::transform` and a row in `steps`.

mod interpreter;
mod kernels;
mod matchers;
mod navigation;
mod passes;
pub mod specs;
mod steps;
mod tiling;

pub use interpreter::apply;
pub use kernels::{LOWER_USING_TRANSFORM_DIALECT, LOWERING_CONFIG_INTERPRETER};

use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::transform::NAMED_SEQUENCE;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Error, Ir, Module, Op, Result};
use tilery_passes::{Options, Pass};

pub static INTERPRETER: Pass =
    Pass::new("transform-interpreter", "Applies a named sequence in the module to the module", |ir, root, options| {
        run(&Module::extract(ir, root), ir, root, options)
    })
    .options(&["entry-point"]);

pub static IREE_INTERPRETER: Pass = Pass::new(
    "iree-transform-dialect-interpreter",
    "Applies a named sequence, from a library file or else from the module, to the module",
    |ir, root, options| {
        let path: String = options.get("library-file-name", String::new())?;
        let script = if path.is_empty() { Module::extract(ir, root) } else { read_library(&path)? };
        run(&script, ir, root, options)
    },
)
.options(&["entry-point", "library-file-name"]);

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &INTERPRETER,
    &IREE_INTERPRETER,
    &LOWERING_CONFIG_INTERPRETER,
    &LOWER_USING_TRANSFORM_DIALECT,
    &specs::LINK_TUNING_SPECS,
];

fn read_library(path: &str) -> Result<Module> {
    tilery_passes::outside::depends_on(path.as_ref());
    let text =
        tilery_files::text::read_program(path).map_err(|error| Error::new(format!("cannot read {path}: {error}")))?;
    let library = parse_module(tilery_dialects::registry(), &text, path, ParseOptions::default())?;
    tilery_ir::verify(&library.ir, library.root)?;
    Ok(library)
}

fn run(script: &Module, payload: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let name: String = options.get("entry-point", "__transform_main".to_string())?;
    let sequences = script.ir.find_all(script.root, &NAMED_SEQUENCE);
    let entry = sequences.into_iter().find(|&op| script.ir.symbol_name(op) == Some(&name)).ok_or_else(|| {
        Error::new(format!("there is no transform.named_sequence @{name}"))
            .help("add it, or name another with the option entry-point")
    })?;
    apply(&script.ir, entry, payload, vec![vec![root]]).map(drop)
}

/// The loops and maps of any op of linalg, named or not.
fn loops_of(ir: &Ir, op: Op) -> Option<Generic> {
    if ir.is(op, &linalg::GENERIC) { Some(Generic::of(ir, op)) } else { linalg::as_generic(ir, op) }
}
