//! Internal to Tilery, with no stable API: C output. A `vm.module` becomes two `emitc.file`s, which print as C99.
//!
//! For the name `N`, with `i32`, `i64`, `f32`, `f64` and references as `int32_t` .. `double` and `tilery_ref`:
//!
//! - `tilery_status N_state_init(N_state *, const N_setup *)` starts a state that the caller owns (the setup may be
//!   null), and `N_state_deinit(N_state *)` ends it. A status is a struct: `code` (0 for success), `message`, `location`.
//! - The export `f` is `tilery_status N_f(N_state *, arguments.., pointers to results..)`.
//! - The import `@m.f` is `tilery_status m_f(struct m_state *, arguments.., pointers to results..)`, just as the export
//!   of a module named `m` is. It gets the setup's `m_module`. An optional import is a pointer in the setup. A variadic
//!   parameter is a `size_t` and an array for each part of its tuple.
//! - Arguments are borrowed, and results are the caller's to release. A failure writes no result.
//! - [`SYMBOL`] and [`INCLUDE`] change where an import or constant bytes come from.

mod convert;
mod names;
mod print;
mod text;

pub use names::{Names, identifier};
pub use text::string;

use std::io::Write;
use tilery_dialects::{emitc, vm};
use tilery_ir::{Error, Ir, Location, Op, Result};
use tilery_passes::{Options, Pass, PassManager, Step};

/// On a `vm.rodata`: its bytes are the `extern` array of this name. On a `vm.import`: its name in C.
pub const SYMBOL: &str = "emitc.symbol";
/// On a `vm.import`: this header declares or defines it, and it takes no `struct m_state *`.
pub const INCLUDE: &str = "emitc.include";

/// How every file of C that Tilery writes starts.
pub const MARK: &str = "/* Written by Tilery";

pub const SUPPORT_HEADER_NAME: &str = "tilery_vm.h";
pub const SUPPORT_HEADER: &str = concat!(
    "/* Written by Tilery: all that its C output needs beyond libc and libm. */\n",
    "#ifndef TILERY_VM_H\n#define TILERY_VM_H\n\n",
    include_str!("../support/base.h"),
    "\n",
    include_str!("../support/frames.h"),
    "\n",
    include_str!("../support/scalars.h"),
    "\n",
    include_str!("../support/buffers.h"),
    "\n",
    include_str!("../support/lists.h"),
    "\n#endif\n",
);

pub static CONVERT_VM_TO_EMITC: Pass = Pass::new(
    "iree-convert-vm-to-emitc",
    "Finishes a vm.module and turns it into a header and a source file of emitc",
    |ir, root, options| {
        let name: String = options.get("name", String::new())?;
        finish_and_convert(ir, root, Some(name.as_str()).filter(|name| !name.is_empty()), options)
    },
)
.options(&["name"]);

pub static TO_C_MODULE: Pass = Pass::new(
    "iree-vm-ir-to-c-module",
    "Writes a vm.module as one file of C that needs no other, in place of MLIR",
    |ir, root, options| {
        if !ir.find_all(root, &emitc::FILE).is_empty() && ir.find_all(root, &vm::MODULE).is_empty() {
            return Ok(());
        }
        let name: String = options.get("name", String::new())?;
        lower_with(ir, root, Some(name.as_str()).filter(|name| !name.is_empty()), options)
    },
)
.options(&["name"]);

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&CONVERT_VM_TO_EMITC, &TO_C_MODULE];

/// Replaces the `vm.module` in `root` with the files `NAME.h` and `NAME.c`. The default name is the module's own.
pub fn lower(ir: &mut Ir, root: Op, name: Option<&str>) -> Result<()> {
    lower_with(ir, root, name, &Options::default())
}

fn lower_with(ir: &mut Ir, root: Op, name: Option<&str>, options: &Options) -> Result<()> {
    tilery_vm::DROP_EXCLUDED_EXPORTS.apply(ir, root)?;
    finish_and_convert(ir, root, name, options)
}

fn finish_and_convert(ir: &mut Ir, root: Op, name: Option<&str>, options: &Options) -> Result<()> {
    if ir.is(root, &vm::MODULE) {
        return Err(ir.error(root, "a vm.module cannot replace itself").help("run the pass on the module around it"));
    }
    name.map_or(Ok(()), check_name)?;
    // A module is finished for C as it is for bytecode.
    let steps =
        [&tilery_vm::TO_BYTECODE_MODULE, &tilery_vm::CHECK_LOWERED].map(|pass| Step::Pass(pass, options.clone()));
    PassManager { verify_each: false, observer: &mut () }.run(&steps, ir, root)?;
    if ir.attr(root, tilery_vm::STRIP_ATTR).is_some() {
        ir.descendants(root).into_iter().for_each(|op| ir.set_location(op, Location::UNKNOWN));
    }
    match ir.find_all(root, &vm::MODULE)[..] {
        [_, second, ..] => Err(ir.error(second, "a file of C holds one vm.module").help("compile each by itself")),
        ref modules => modules.iter().try_for_each(|&module| convert::module(ir, module, name)),
    }
}

/// Refuses a name for the files that `#include` cannot spell, or that the support header has.
pub fn check_name(name: &str) -> Result<()> {
    let help = "choose another name for the output";
    if format!("{name}.h").eq_ignore_ascii_case(SUPPORT_HEADER_NAME) {
        return Err(Error::new(format!("{SUPPORT_HEADER_NAME} is the name of the support header")).help(help));
    }
    if !text::can_be_included(name) {
        return Err(Error::new(format!("C cannot include a header named {:?}", format!("{name}.h"))).help(help));
    }
    Ok(())
}

/// The `emitc.file`s in `root`, each with its name.
pub fn files(ir: &Ir, root: Op) -> Vec<(&str, Op)> {
    let files = ir.find_all(root, &emitc::FILE).into_iter();
    files.map(|file| (ir.str_attr(file, "id").unwrap_or_default(), file)).collect()
}

/// Writes one `emitc.file` as C.
pub fn write_file(ir: &Ir, file: Op, out: &mut dyn Write) -> std::io::Result<()> {
    print::file(ir, file, &[], out)
}

/// Writes the support header and all files as one. An error of the compiler is wrapped.
pub fn write_as_one_file(ir: &Ir, root: Op, out: &mut dyn Write) -> std::io::Result<()> {
    let files = files(ir, root);
    let present: Vec<&str> = files.iter().map(|&(name, _)| name).chain([SUPPORT_HEADER_NAME]).collect();
    out.write_all(SUPPORT_HEADER.as_bytes())?;
    files.iter().try_for_each(|&(_, file)| writeln!(out).and_then(|()| print::file(ir, file, &present, out)))
}
