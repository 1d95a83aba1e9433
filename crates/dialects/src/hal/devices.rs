//! How a program names its devices, and says on which of them something happens.

use super::executable::TARGET as EXECUTABLE_TARGET;
use tilery_ir::definition::{AttrKind, AttrSpec, SELF_TYPE, attr, optional_attr};
use tilery_ir::{Attr, ParametricDef};

const TYPE: AttrSpec = optional_attr(SELF_TYPE, AttrKind::Type);
const QUEUES: AttrSpec = optional_attr("queues", AttrKind::I64Array);
const CONFIGURATION: AttrSpec = optional_attr("configuration", AttrKind::Dict);

pub static TARGET: ParametricDef = ParametricDef::new("hal.device.target", "A kind of device, and what it can run")
    .params(&[
        attr("id", AttrKind::Str),
        CONFIGURATION,
        optional_attr(
            "executable_targets",
            AttrKind::Such("an array of executable targets", |list| {
                all(list, |entry| entry.as_instance(&EXECUTABLE_TARGET).is_some())
            }),
        ),
        TYPE,
    ])
    .format("`<` $id (`,` $configuration^)? (`,` $executable_targets^)? `>` (`:` $self_type^)?");

pub static ALIAS: ParametricDef = ParametricDef::new("hal.device.alias", "A kind of device, by its name alone")
    .params(&[attr("id", AttrKind::Str), optional_attr("ordinal", AttrKind::I64), CONFIGURATION, TYPE])
    .format("`<` $id (`[` $ordinal^ `]`)? (`,` $configuration^)? `>` (`:` $self_type^)?");

pub static ORDINAL: ParametricDef =
    ParametricDef::new("hal.device.ordinal", "A device by its place in the host's list")
        .params(&[attr("ordinal", AttrKind::I64), TYPE])
        .format("`<` $ordinal `>` (`:` $self_type^)?");

pub static FALLBACK: ParametricDef = ParametricDef::new("hal.device.fallback", "The device that another global holds")
    .params(&[attr("device", AttrKind::Symbol), TYPE])
    .format("`<` $device `>` (`:` $self_type^)?");

pub static SELECT: ParametricDef = ParametricDef::new("hal.device.select", "The first of some devices that is there")
    .params(&[attr("devices", AttrKind::Such("an array of devices", |list| all(list, is_device))), TYPE])
    .format("`<` $devices `>` (`:` $self_type^)?");

pub static AFFINITY: ParametricDef = ParametricDef::new("hal.device.affinity", "The device that a global holds")
    .params(&[attr("device", AttrKind::Symbol), QUEUES])
    .format("`<` $device (`,` $queues^)? `>`");

/// Its name is a string, since no symbol needs to have it.
pub static PROMISE: ParametricDef = ParametricDef::new("hal.device.promise", "A device that is declared later")
    .params(&[attr("device", AttrKind::SymbolName), QUEUES])
    .format("`<` $device (`,` $queues^)? `>`");

pub static OPTIMAL: ParametricDef = ParametricDef::new("hal.device.optimal", "Whichever of some devices suits best")
    .params(&[attr("affinities", AttrKind::Such("an array of affinities", |list| all(list, is_affinity)))])
    .format("`<` $affinities `>`");

pub(super) static ATTRS: &[&ParametricDef] =
    &[&TARGET, &ALIAS, &ORDINAL, &FALLBACK, &SELECT, &AFFINITY, &PROMISE, &OPTIMAL];

/// For an op's attribute that says where it runs.
pub const ANY_AFFINITY: AttrKind = AttrKind::Such("an affinity", is_affinity);

pub fn is_affinity(attr: &Attr) -> bool {
    [&AFFINITY, &PROMISE, &OPTIMAL].into_iter().any(|def| attr.as_instance(def).is_some())
}

/// Whether a global of the type `!hal.device` can start with this value.
pub fn is_device(attr: &Attr) -> bool {
    [&TARGET, &ALIAS, &ORDINAL, &FALLBACK, &SELECT].into_iter().any(|def| attr.as_instance(def).is_some())
}

fn all(list: &Attr, test: fn(&Attr) -> bool) -> bool {
    list.as_array().is_some_and(|list| list.iter().all(test))
}
