//! The attributes of TOSA's operators.

use tilery_ir::definition::{AttrKind, AttrSpec, attr, optional_attr};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, ParametricDef};

const NAN_MODES: &[&str] = &["PROPAGATE", "IGNORE"];
const RESIZE_MODES: &[&str] = &["NEAREST_NEIGHBOR", "BILINEAR"];
const ROUNDING_MODES: &[&str] = &["SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"];

static NAN_MODE_CASE: ParametricDef = ParametricDef::new("tosa.nan_mode", "Whether a NaN wins a comparison")
    .params(&[attr("value", AttrKind::OneOf(NAN_MODES))])
    .format("`<` $value `>`");
static RESIZE_MODE_CASE: ParametricDef = ParametricDef::new("tosa.resize_mode", "How a resize interpolates")
    .params(&[attr("value", AttrKind::OneOf(RESIZE_MODES))])
    .format("`<` $value `>`");
static ROUNDING_MODE_CASE: ParametricDef = ParametricDef::new("tosa.rounding_mode", "How a scaled integer is rounded")
    .params(&[attr("value", AttrKind::OneOf(ROUNDING_MODES))])
    .format("`<` $value `>`");

pub(super) static ENUMS: &[&ParametricDef] = &[&NAN_MODE_CASE, &RESIZE_MODE_CASE, &ROUNDING_MODE_CASE];

/// The enumeration that attributes of this name hold.
pub(super) fn enumeration(name: &str) -> Option<&'static ParametricDef> {
    match name {
        "nan_mode" => Some(&NAN_MODE_CASE),
        "mode" => Some(&RESIZE_MODE_CASE),
        "rounding_mode" => Some(&ROUNDING_MODE_CASE),
        _ => None,
    }
}

/// Older programs give a case as a string.
fn word(attr: &Attr) -> Option<&str> {
    match attr {
        Attr::Dialect(instance) => instance.get("value")?.as_str(),
        _ => attr.as_str(),
    }
}

/// The case that an op's enumeration `name` has.
pub fn case<'a>(attrs: &'a Attrs, name: &str) -> Option<&'a str> {
    attrs.get(name).and_then(word)
}

fn is_among(attr: &Attr, words: &[&str]) -> bool {
    word(attr).is_some_and(|word| words.contains(&word))
}

pub(super) const NAN_MODE: AttrSpec =
    optional_attr("nan_mode", AttrKind::Such("PROPAGATE or IGNORE", |attr| is_among(attr, NAN_MODES)));
pub(super) const RESIZE_MODE: AttrSpec =
    attr("mode", AttrKind::Such("NEAREST_NEIGHBOR or BILINEAR", |attr| is_among(attr, RESIZE_MODES)));
pub(super) const ROUNDING_MODE: AttrSpec = attr(
    "rounding_mode",
    AttrKind::Such("SINGLE_ROUND, INEXACT_ROUND or DOUBLE_ROUND", |attr| is_among(attr, ROUNDING_MODES)),
);

pub(super) const AXIS: AttrSpec = attr("axis", AttrKind::I32);
pub(super) const ACC_TYPE: AttrSpec = attr("acc_type", AttrKind::Type);
pub(super) const LOCAL_BOUND: AttrSpec = optional_attr("local_bound", AttrKind::Bool);
pub(super) const VALUES: AttrSpec = attr("values", AttrKind::Such("dense elements", |attr| attr.as_dense().is_some()));

/// `[1, 0]`, stored as `array<i32: 1, 0>`.
pub(super) const PERMS: AttrSpec = attr(
    "perms",
    AttrKind::Custom(
        |parser| parser.delimited("[", "]", |parser| parser.integer()).map(Attr::i32_array),
        |printer, perms| printer.delimited("[", "]", perms.as_dense_array().unwrap_or_default(), Printer::raw),
    ),
);

pub(super) const fn list(name: &'static str) -> AttrSpec {
    attr(name, AttrKind::I64Array)
}

pub(super) const fn flag(name: &'static str) -> AttrSpec {
    attr(name, AttrKind::Bool)
}

pub(super) const fn number(name: &'static str) -> AttrSpec {
    attr(name, AttrKind::Such("a number", |attr| attr.bits().is_some()))
}
