//! Finds definitions by name.

use crate::definition::Verdict;
use crate::{HashMap, OpDef, ParametricDef, builtin};
use std::sync::Mutex;

#[derive(Default)]
pub struct Dialect {
    pub ops: Vec<&'static OpDef>,
    pub attrs: Vec<&'static ParametricDef>,
    pub types: Vec<&'static ParametricDef>,
}

#[derive(Clone)]
pub struct Registry {
    pub ops: HashMap<&'static str, &'static OpDef>,
    pub attrs: HashMap<&'static str, &'static ParametricDef>,
    pub types: HashMap<&'static str, &'static ParametricDef>,
    /// Set by whoever knows the passes, for attributes that name some.
    pub check_pass_pipeline: Option<fn(&str) -> Verdict>,
}

impl Registry {
    /// Holds `builtin` as well.
    pub fn new(dialects: impl IntoIterator<Item = Dialect>) -> Self {
        let mut registry = Self {
            ops: HashMap::default(),
            attrs: HashMap::default(),
            types: HashMap::default(),
            check_pass_pipeline: None,
        };
        for dialect in dialects.into_iter().chain([builtin::dialect()]) {
            registry.ops.extend(dialect.ops.into_iter().map(|def| (def.name, def)));
            registry.attrs.extend(dialect.attrs.into_iter().map(|def| (def.name, def)));
            registry.types.extend(dialect.types.into_iter().map(|def| (def.name, def)));
        }
        registry
    }
}

/// A definition that promises nothing, made once for each name.
pub(crate) fn unregistered_op(name: &str) -> &'static OpDef {
    static KNOWN: Mutex<Option<HashMap<&'static str, &'static OpDef>>> = Mutex::new(None);
    let mut known = KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let known = known.get_or_insert_default();
    if let Some(def) = known.get(name) {
        return def;
    }
    let mut def = OpDef::new(String::leak(name.to_string()), "An op of an unregistered dialect");
    def.registered = false;
    let def: &'static OpDef = Box::leak(Box::new(def));
    known.insert(def.name, def);
    def
}
