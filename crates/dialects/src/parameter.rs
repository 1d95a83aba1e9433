//! Named parameters: tensors whose bytes come from a file when the module is loaded.

use tilery_ir::definition::{AttrKind, AttrSpec, SELF_TYPE, attr, optional_attr};
use tilery_ir::{Attr, Attrs, ParametricDef, Type};

pub static FLOW_NAMED: ParametricDef = define("flow.parameter.named");
/// Another spelling of [`FLOW_NAMED`].
pub static STREAM_NAMED: ParametricDef = define("stream.parameter.named");

const fn define(name: &'static str) -> ParametricDef {
    const PARAMS: &[AttrSpec] = &[
        attr("reference", REFERENCE),
        optional_attr("config", AttrKind::Dict),
        optional_attr(SELF_TYPE, AttrKind::Type),
    ];
    ParametricDef::new(name, "A tensor that a parameter file holds under a key")
        .params(PARAMS)
        .format("`<` $reference (`,` $config^)? `>` (`:` $self_type^)?")
}

/// `"key"` or `"scope"::"key"`, kept as an array of the two, with an empty scope for none.
const REFERENCE: AttrKind = AttrKind::Custom(
    |parser| {
        let first = parser.string()?;
        Ok(Attr::array(if parser.eat("::") { [first, parser.string()?] } else { [String::new(), first] }))
    },
    |printer, reference| {
        let [scope, key] = scope_and_key(reference);
        if !scope.is_empty() {
            printer.string(scope);
            printer.raw("::");
        }
        printer.string(key);
    },
);

fn scope_and_key(reference: &Attr) -> [&str; 2] {
    [0, 1].map(|index| reference.as_array().and_then(|names| names[index].as_str()).expect("two strings"))
}

/// `#flow.parameter.named<"scope"::"key"> : ty`. An empty scope is none.
pub fn named(scope: &str, key: &str, ty: Type) -> Attr {
    FLOW_NAMED.attr(Attrs::default().with("reference", Attr::array([scope, key])).with(SELF_TYPE, ty))
}

/// What a named parameter refers to.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    /// Empty for none.
    pub scope: &'a str,
    pub key: &'a str,
    pub config: Option<&'a Attrs>,
}

impl<'a> Named<'a> {
    /// `None` unless `value` is a named parameter.
    pub fn of(value: &'a Attr) -> Option<Self> {
        let instance = value.as_instance(&FLOW_NAMED).or_else(|| value.as_instance(&STREAM_NAMED))?;
        let [scope, key] = scope_and_key(instance.get("reference")?);
        Some(Self { scope, key, config: instance.get("config").and_then(Attr::as_dict) })
    }
}
