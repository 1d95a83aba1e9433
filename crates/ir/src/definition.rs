//! The static data that defines an op, attribute or type. Shared code parses, prints and verifies from it.
//!
//! Formats are MLIR's declarative assembly formats; see the `format` module for what is understood.

use crate::format::Format;
use crate::parse::{OpState, Parser};
use crate::print::Printer;
use crate::{Attr, Attrs, Builder, Ir, Op, Parametric, Result, Type, Value};
use std::sync::{Arc, OnceLock};

/// `Err` says what is wrong, without naming the op.
pub type Verdict = Result<(), String>;

/// Returns the values that replace the op's results. It may build ops, but only if it returns `Some`.
pub type Fold = fn(&mut Builder, Op) -> Option<Vec<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u32);

impl Traits {
    pub const NONE: Self = Self(0);
    /// No effect: equal ops may be merged and unused ones erased.
    pub const PURE: Self = Self(1);
    /// May be erased when unused, but not merged: it reads or allocates memory.
    pub const ERASABLE: Self = Self(1 << 1);
    /// Has exactly the effects of the ops in its regions.
    pub const RECURSIVE_EFFECTS: Self = Self(1 << 2);
    pub const TERMINATOR: Self = Self(1 << 3);
    /// Its regions use no value from outside.
    pub const ISOLATED: Self = Self(1 << 4);
    /// Its one result is its `value` attribute.
    pub const CONSTANT: Self = Self(1 << 5);
    pub const SYMBOL_TABLE: Self = Self(1 << 6);
    /// Its blocks need no terminator.
    pub const NO_TERMINATOR: Self = Self(1 << 7);
    /// In its regions a use need not follow its definition.
    pub const GRAPH: Self = Self(1 << 8);
    /// Each region has at most one block.
    pub const SINGLE_BLOCK: Self = Self(1 << 9);
    /// Has a `function_type` attribute and its body as its first region.
    pub const FUNCTION: Self = Self(1 << 10);
    /// Calls the function named by `callee` with all its operands.
    pub const CALL: Self = Self(1 << 11);
    /// Leaves a function with all its operands as the results.
    pub const RETURN: Self = Self(1 << 12);
    /// Can fail at run time, so it must not be moved to where it would otherwise not run.
    pub const MAY_TRAP: Self = Self(1 << 13);
    /// Its regions may use outer values, but ops in them are not merged with, or moved to, the outside.
    pub const SELF_CONTAINED: Self = Self(1 << 14);
    /// Runs its regions any number of times.
    pub const LOOP: Self = Self(1 << 15);
    /// Though pure on tensors, it may write its memref operands even when it has results.
    pub const WRITES_MEMREFS: Self = Self(1 << 16);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Many,
}

/// What type a port's values have. All but `Any` and `Such` let the parser infer it.
#[derive(Clone, Copy)]
pub enum TypeRule {
    Any,
    /// A description such as "a tensor", and its test.
    Such(&'static str, fn(&Type) -> bool),
    Exactly(fn() -> Type),
    /// As the named port. Between two variadic ports, value by value.
    SameAs(&'static str),
    /// Computed from the named port's type.
    From(&'static str, fn(&Type) -> Type),
    /// The type of the named attribute.
    OfAttr(&'static str),
}

pub const ANY: TypeRule = TypeRule::Any;
pub const INDEX: TypeRule = TypeRule::Exactly(|| Type::Index);
pub const I1: TypeRule = TypeRule::Exactly(|| Type::I1);
pub const I32: TypeRule = TypeRule::Exactly(|| Type::I32);
pub const I64: TypeRule = TypeRule::Exactly(|| Type::I64);
pub const TENSOR: TypeRule = TypeRule::Such("a ranked tensor", Type::is_tensor);
pub const VECTOR: TypeRule = TypeRule::Such("a vector", Type::is_vector);
pub const MEMREF: TypeRule = TypeRule::Such("a memref", Type::is_memref);
pub const TENSOR_OR_MEMREF: TypeRule =
    TypeRule::Such("a ranked tensor or a memref", |ty| ty.is_tensor() || ty.is_memref());

pub const fn same_as(port: &'static str) -> TypeRule {
    TypeRule::SameAs(port)
}

pub const fn element_of(port: &'static str) -> TypeRule {
    TypeRule::From(port, |ty| ty.element().clone())
}

/// A named group of operands or results.
#[derive(Clone, Copy)]
pub struct Port {
    pub name: &'static str,
    pub arity: Arity,
    pub rule: TypeRule,
}

pub const fn one(name: &'static str, rule: TypeRule) -> Port {
    Port { name, arity: Arity::One, rule }
}

pub const fn optional(name: &'static str, rule: TypeRule) -> Port {
    Port { name, arity: Arity::Optional, rule }
}

pub const fn many(name: &'static str, rule: TypeRule) -> Port {
    Port { name, arity: Arity::Many, rule }
}

/// What an attribute holds, and so how a format spells it.
#[derive(Clone, Copy)]
pub enum AttrKind {
    /// Any attribute in its full spelling.
    Any,
    /// In full spelling, with a description and a test.
    Such(&'static str, fn(&Attr) -> bool),
    Unit,
    Bool,
    /// A bare integer, stored as `i32`, `i64` or `index`.
    I32,
    I64,
    Index,
    Str,
    /// A string, written bare.
    Keyword,
    /// One of these bare words, stored as a string.
    OneOf(&'static [&'static str]),
    /// Bare words from this list between commas, stored as one string.
    Flags(&'static [&'static str]),
    /// One of these bare words, stored as its position in an `i64`.
    Enum(&'static [&'static str]),
    /// A string, written `@name`.
    SymbolName,
    /// A reference such as `@a::@b`.
    Symbol,
    Type,
    /// `[1, 2]`, stored as `array<i64: 1, 2>`.
    I64Array,
    Array,
    Dict,
    /// An instance of this definition, written without its `#name`.
    Stripped(&'static ParametricDef),
    /// A parameter's own spelling.
    Custom(fn(&mut Parser) -> Result<Attr>, fn(&mut Printer, &Attr)),
}

#[derive(Clone, Copy)]
pub struct AttrSpec {
    pub name: &'static str,
    pub kind: AttrKind,
    pub required: bool,
}

pub const fn attr(name: &'static str, kind: AttrKind) -> AttrSpec {
    AttrSpec { name, kind, required: true }
}

pub const fn optional_attr(name: &'static str, kind: AttrKind) -> AttrSpec {
    AttrSpec { name, kind, required: false }
}

#[derive(Clone, Copy)]
pub struct Successor {
    pub name: &'static str,
    /// The operand port that holds the block's arguments. Empty for a [`resumption`].
    pub operands: &'static str,
    /// For a list of successors, which must come last: the attribute that splits the port among them.
    pub segments: Option<&'static str>,
}

pub const fn successor(name: &'static str, operands: &'static str) -> Successor {
    Successor { name, operands, segments: None }
}

/// A successor whose arguments are made by the op, which checks their types itself.
pub const fn resumption(name: &'static str) -> Successor {
    successor(name, "")
}

/// Hand-written syntax, used in a format as `custom<Name>($a, type($b))`. Both functions get the
/// arguments' names. An attribute named there is left out of `attr-dict`.
#[derive(Clone, Copy)]
pub struct Directive {
    pub name: &'static str,
    pub parse: fn(&mut Parser, &mut OpState, &[&'static str]) -> Result<()>,
    pub print: fn(&mut Printer, Op, &[&'static str]),
}

/// Defines an op. Its address is its identity, so it is a `static`, or leaked once.
pub struct OpDef {
    pub name: &'static str,
    pub summary: &'static str,
    pub traits: Traits,
    pub operands: &'static [Port],
    pub results: &'static [Port],
    pub attrs: &'static [AttrSpec],
    pub regions: &'static [&'static str],
    /// The last region is a list of any length.
    pub variadic_regions: bool,
    pub successors: &'static [Successor],
    /// Added by the parser where a region lacks one, and without operands printed only to show its location.
    /// With [`Traits::NO_TERMINATOR`] it exists in text alone: the parser drops it, and the generic form shows it.
    pub implicit_terminator: Option<&'static OpDef>,
    /// The ops that may directly hold this one; any, if empty.
    pub parents: &'static [&'static str],
    /// Inside its regions this dialect's prefix may be left out.
    pub default_dialect: &'static str,
    /// Without a format an op has only the generic form.
    pub format: Option<&'static str>,
    pub directives: &'static [Directive],
    /// Runs after the declared ports, attributes and regions are found in order.
    pub verify: Option<fn(&Ir, Op) -> Verdict>,
    /// Checks the op against the symbol that the named attribute refers to, which must exist. For an array of
    /// references, checks it against each symbol that exists.
    pub verify_symbol: Option<(&'static str, VerifySymbol)>,
    pub fold: Option<Fold>,
    pub registered: bool,
    compiled: OnceLock<Format>,
}

pub type VerifySymbol = fn(&Ir, Op, Op) -> Verdict;

macro_rules! setters {
    ($($name:ident($($arg:ident: $ty:ty),*) => $field:ident = $value:expr;)*) => {
        $(pub const fn $name(mut self, $($arg: $ty),*) -> Self {
            self.$field = $value;
            self
        })*
    };
}

impl OpDef {
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            traits: Traits::NONE,
            operands: &[],
            results: &[],
            attrs: &[],
            regions: &[],
            variadic_regions: false,
            successors: &[],
            implicit_terminator: None,
            parents: &[],
            default_dialect: "",
            format: None,
            directives: &[],
            verify: None,
            verify_symbol: None,
            fold: None,
            registered: true,
            compiled: OnceLock::new(),
        }
    }

    setters! {
        operands(ports: &'static [Port]) => operands = ports;
        results(ports: &'static [Port]) => results = ports;
        attrs(specs: &'static [AttrSpec]) => attrs = specs;
        regions(names: &'static [&'static str]) => regions = names;
        variadic_regions() => variadic_regions = true;
        successors(list: &'static [Successor]) => successors = list;
        implicit_terminator(def: &'static OpDef) => implicit_terminator = Some(def);
        parents(names: &'static [&'static str]) => parents = names;
        default_dialect(name: &'static str) => default_dialect = name;
        format(text: &'static str) => format = Some(text);
        directives(list: &'static [Directive]) => directives = list;
        verify(check: fn(&Ir, Op) -> Verdict) => verify = Some(check);
        verify_symbol(attr: &'static str, check: VerifySymbol) => verify_symbol = Some((attr, check));
        fold(fold: Fold) => fold = Some(fold);
    }

    pub const fn with(mut self, traits: Traits) -> Self {
        self.traits = self.traits.and(traits);
        self
    }

    pub const fn pure(self) -> Self {
        self.with(Traits::PURE)
    }

    pub const fn terminator(self) -> Self {
        self.with(Traits::TERMINATOR.and(Traits::PURE))
    }

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    /// Whether the op records the size of each operand port in `operandSegmentSizes`.
    pub fn has_operand_segments(&self) -> bool {
        self.operands.iter().filter(|port| port.arity != Arity::One).count() > 1
    }

    pub(crate) fn textual_terminator(&self) -> Option<&'static OpDef> {
        self.implicit_terminator.filter(|_| self.has(Traits::NO_TERMINATOR))
    }

    pub(crate) fn attr_spec(&self, name: &str) -> Option<&'static AttrSpec> {
        self.attrs.iter().find(|spec| spec.name == name)
    }

    pub(crate) fn compiled_format(&self) -> Option<&Format> {
        let text = self.format?;
        Some(self.compiled.get_or_init(|| Format::compile(self.name, text)))
    }
}

impl PartialEq for OpDef {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The parameter that holds the type of a typed attribute, as in `#name<..> : type`. [`Attr::ty`] returns it.
pub const SELF_TYPE: &str = "self_type";

/// Defines a dialect's attribute or type. Its format also knows `struct($a, $b)`, for `a = 1, b = 2`.
pub struct ParametricDef {
    pub name: &'static str,
    pub summary: &'static str,
    pub params: &'static [AttrSpec],
    pub format: &'static str,
    pub verify: Option<fn(&Attrs) -> Verdict>,
    /// Written `#dialect<name ..>`, as an attribute is whose parameters have no angle brackets of their own.
    pub is_enclosed: bool,
    compiled: OnceLock<Format>,
}

impl ParametricDef {
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, params: &[], format: "", verify: None, is_enclosed: false, compiled: OnceLock::new() }
    }

    /// An attribute whose meaning does not matter, kept as the text from its `<` to its `>`.
    pub const fn verbatim(name: &'static str, summary: &'static str) -> Self {
        const TEXT: AttrKind = AttrKind::Custom(
            |parser| if parser.at("<") { parser.balanced().map(Attr::from) } else { Err(parser.expected("'<'")) },
            |printer, text| printer.raw(text.as_str().unwrap_or_default()),
        );
        const PARAMS: &[AttrSpec] = &[attr("text", TEXT)];
        Self::new(name, summary).params(PARAMS).format("`` $text")
    }

    setters! {
        params(specs: &'static [AttrSpec]) => params = specs;
        format(text: &'static str) => format = text;
        verify(check: fn(&Attrs) -> Verdict) => verify = Some(check);
        enclosed() => is_enclosed = true;
    }

    pub fn attr(&'static self, params: Attrs) -> Attr {
        Attr::Dialect(Arc::new(Parametric::Registered { def: self, params }))
    }

    pub fn ty(&'static self, params: Attrs) -> Type {
        Type::Dialect(Arc::new(Parametric::Registered { def: self, params }))
    }

    pub(crate) fn param(&self, name: &str) -> &'static AttrSpec {
        let spec = self.params.iter().find(|spec| spec.name == name);
        spec.unwrap_or_else(|| panic!("the format of {} names the unknown parameter {name}", self.name))
    }

    pub(crate) fn compiled_format(&self) -> &Format {
        self.compiled.get_or_init(|| Format::compile(self.name, self.format))
    }
}

/// Returns `Err` with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
