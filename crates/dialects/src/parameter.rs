//! Parameters: tensors whose bytes come from a file when the module is loaded or called.

use crate::{flow, string, util};
use tilery_ir::definition::{
    AttrKind, AttrSpec, Directive, I64, INDEX, Port, SELF_TYPE, TypeRule, Verdict, attr, one, optional, optional_attr,
};
use tilery_ir::{Attr, Attrs, Ir, Op, ParametricDef, Type, ensure};

pub static FLOW_NAMED: ParametricDef = define("flow.parameter.named");
/// Another spelling of [`FLOW_NAMED`].
pub static STREAM_NAMED: ParametricDef = define("stream.parameter.named");

/// In a configuration, the byte at which the tensor starts. With it, the tensor may be any part of its parameter.
pub const OFFSET_KEY: &str = "offset";
/// In a configuration, the number of bytes that the tensor takes.
pub const LENGTH_KEY: &str = "length";
/// In a configuration, the least and the greatest integer that the parameter is likely to hold. It is no promise:
/// code that needs it to be true checks that when the module is loaded.
pub const LIKELY_RANGE_KEY: &str = "tilery.likely_range";

const fn define(name: &'static str) -> ParametricDef {
    const PARAMS: &[AttrSpec] =
        &[attr("names", NAMES), optional_attr("config", AttrKind::Dict), optional_attr(SELF_TYPE, AttrKind::Type)];
    ParametricDef::new(name, "A tensor that a parameter file holds under a key")
        .params(PARAMS)
        .format("`<` $names (`,` $config^)? `>` (`:` $self_type^)?")
        .verify(verify)
}

/// `"key"` or `"scope"::"key"`, kept as an array of the two, with an empty scope for none.
const NAMES: AttrKind = AttrKind::Custom(
    |parser| {
        let first = parser.string()?;
        Ok(Attr::array(if parser.eat("::") { [first, parser.string()?] } else { [String::new(), first] }))
    },
    |printer, names| {
        let [scope, key] = scope_and_key(names);
        if !scope.is_empty() {
            printer.string(scope);
            printer.raw("::");
        }
        printer.string(key);
    },
);

fn scope_and_key(names: &Attr) -> [&str; 2] {
    [0, 1].map(|index| names.as_array().and_then(|names| names[index].as_str()).expect("two strings"))
}

fn verify(params: &Attrs) -> Verdict {
    for name in [OFFSET_KEY, LENGTH_KEY] {
        let given = params.get("config").and_then(Attr::as_dict).and_then(|config| config.get(name));
        ensure!(given.is_none_or(|bytes| bytes.as_int() >= Some(0)), "needs a number of bytes as its {name}");
    }
    Ok(())
}

/// `#flow.parameter.named<"scope"::"key"> : ty`. An empty scope is none.
pub fn named(scope: &str, key: &str, ty: Type) -> Attr {
    Named { scope, key, config: None }.with_type(ty)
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
        let [scope, key] = scope_and_key(instance.get("names")?);
        Some(Self { scope, key, config: instance.get("config").and_then(Attr::as_dict) })
    }

    /// The parameter that a `util.global` starts as, if it does.
    pub fn of_global(ir: &'a Ir, global: Op) -> Option<Self> {
        Self::of(ir.attr(global, "initial_value")?)
    }

    pub fn with_type(self, ty: Type) -> Attr {
        let mut params = Attrs::default().with("names", Attr::array([self.scope, self.key])).with(SELF_TYPE, ty);
        self.config.filter(|config| !config.is_empty()).into_iter().for_each(|it| params.set("config", it.clone()));
        FLOW_NAMED.attr(params)
    }

    pub fn offset(self) -> i64 {
        self.config.and_then(|config| config.int(OFFSET_KEY)).unwrap_or(0)
    }

    /// Whether the parameter may have more than the tensor.
    pub fn is_part(self) -> bool {
        self.config.is_some_and(|config| config.get(OFFSET_KEY).or(config.get(LENGTH_KEY)).is_some())
    }
}

/// The bytes that a tensor of a static shape, or a scalar, takes in a parameter.
pub fn byte_length(ty: &Type) -> Option<i64> {
    let count = if ty.is_tensor() { ty.element_count()? } else { 1 };
    let bits = count.checked_mul(flow::serialized_bits(ty.element())?.into())?;
    Some(bits.unsigned_abs().div_ceil(8) as i64)
}

pub(crate) const SCOPE: Port = optional("scope", TypeRule::Exactly(util::buffer));
pub(crate) const KEY: Port = one("key", TypeRule::Exactly(util::buffer));
pub(crate) const OFFSET: Port = one("offset", I64);
pub(crate) const LENGTH: Port = one("length", INDEX);

/// `%key` or `%scope::%key`.
pub(crate) const REFERENCE: Directive = Directive {
    name: "Reference",
    parse: |parser, state, _| {
        let first = parser.operand()?;
        let (scope, key) = if parser.eat("::") { (Some(first), parser.operand()?) } else { (None, first) };
        state.add_operands("scope", scope);
        state.add_operands("key", [key]);
        Ok(())
    },
    print: |printer, op, _| {
        let ir = printer.ir;
        printer.space();
        for &scope in ir.port(op, "scope") {
            printer.value(scope);
            printer.raw("::");
        }
        printer.value(ir.get(op, "key"));
    },
};

/// The scope and the key that an op loads or writes, each where it is constant.
pub struct Reference {
    pub scope: Option<String>,
    pub key: Option<String>,
}

impl Reference {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let scope = ir.port(op, "scope").first().map_or(Some(String::new()), |&scope| string::known(ir, scope));
        Self { scope, key: string::known(ir, ir.get(op, "key")) }
    }
}

/// The parameters that a program may write.
pub struct Writes(Vec<Reference>);

impl Writes {
    pub fn within(ir: &Ir, root: Op) -> Self {
        Self(ir.find_all(root, &flow::PARAMETER_WRITE).into_iter().map(|op| Reference::of(ir, op)).collect())
    }

    /// `None` stands for any key. Scopes tell nothing apart, since one file may be given under several.
    pub fn may_change(&self, key: Option<&str>) -> bool {
        self.0.iter().any(|written| written.key.as_deref().zip(key).is_none_or(|(written, key)| written == key))
    }

    /// The named parameter that a `flow.parameter.load` gives, if it is the same whenever it runs.
    pub fn fixed_value(&self, ir: &Ir, load: Op) -> Option<Attr> {
        let (Reference { scope, key }, ty) = (Reference::of(ir, load), ir.ty(ir.result(load)));
        let offset = ir.constant_int(ir.get(load, "offset")).filter(|&offset| offset >= 0)?;
        (ty.has_static_shape() && !self.may_change(key.as_deref())).then_some(())?;
        let config = Attrs::default().with(OFFSET_KEY, offset);
        Some(Named { scope: &scope?, key: &key?, config: Some(&config) }.with_type(ty.clone()))
    }
}
