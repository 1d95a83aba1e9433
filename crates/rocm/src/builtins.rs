//! The builtins by name. Each is written out and parsed when it is first needed, and then kept.

use crate::catalog::{self, Part};
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};
use tilery_dialects::rocm::{DEFAULT_TUNING_SPEC_ATTR, TUNING_MODULE};
use tilery_dialects::target::Target;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Ir, Module, Op, Result};

pub(crate) struct Builtin {
    pub name: String,
    parts: Vec<Part>,
    module: OnceLock<Module>,
}

static BUILTINS: LazyLock<Vec<Builtin>> = LazyLock::new(|| {
    let mut by_name: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    catalog::parts().into_iter().for_each(|part| by_name.entry(part.builtin.clone()).or_default().push(part));
    by_name.into_iter().map(|(name, parts)| Builtin { name, parts, module: OnceLock::new() }).collect()
});

/// The builtins whose names start and end so.
#[derive(Clone, Copy)]
pub(crate) struct Family(&'static str, &'static str);

pub(crate) const TUNING_SPECS: Family = Family("iree_default_tuning_spec_", ".mlir");
pub(crate) const SPECIALIZATION_PATTERNS: Family = Family("specialization_patterns_", ".mlir");
pub(crate) const UKERNEL_PATTERNS: Family = Family("ukernel_patterns_", ".mlir");
pub(crate) const TENSOR_UKERNELS: Family = Family(catalog::UKERNEL_PREFIX, ".mlir");
pub(crate) const BITCODE_UKERNELS: Family = Family(catalog::UKERNEL_PREFIX, ".ll");

impl Family {
    pub fn members(self) -> impl Iterator<Item = &'static Builtin> {
        BUILTINS.iter().filter(move |builtin| builtin.name.starts_with(self.0) && builtin.name.ends_with(self.1))
    }

    /// The one for an architecture or a product.
    pub fn for_target(self, target: &str) -> Option<&'static Builtin> {
        let name = [self.0, target, self.1].concat();
        self.members().find(|builtin| builtin.name == name)
    }

    /// The one that `user` names.
    pub fn named(self, name: &str, ir: &Ir, user: Op) -> Result<&'static Builtin> {
        self.members().find(|builtin| builtin.name == name).ok_or_else(|| {
            let known: Vec<&str> = self.members().map(|builtin| builtin.name.as_str()).collect();
            ir.error(user, format!("there is no builtin '{name}'")).help(format!("name one of: {}", known.join(", ")))
        })
    }
}

impl Builtin {
    pub fn text(&self) -> String {
        self.parts.iter().map(Part::text).collect()
    }

    /// Not for LLVM IR.
    pub fn module(&self) -> &Module {
        self.module.get_or_init(|| {
            let parsed = parse_module(tilery_dialects::registry(), &self.text(), &self.name, ParseOptions::default());
            let verified = parsed.and_then(|module| tilery_ir::verify(&module.ir, module.root).map(|()| module));
            verified.unwrap_or_else(|error| panic!("the builtin {} is not valid: {error}", self.name))
        })
    }
}

/// The name and the module of the spec that the target of `variant` names, if it does.
pub fn default_tuning_spec(ir: &Ir, variant: Op) -> Result<Option<(&'static str, &'static Module)>> {
    let gpu = Target::of(ir, variant).gpu;
    let Some(stated) = gpu.as_ref().and_then(|gpu| gpu.configuration.get(DEFAULT_TUNING_SPEC_ATTR)) else {
        return Ok(None);
    };
    let name = stated.as_instance(&TUNING_MODULE).and_then(|spec| spec.get("builtin_filename")?.as_str());
    let name = name.ok_or_else(|| {
        let error = ir.error(variant, format!("its {DEFAULT_TUNING_SPEC_ATTR} must be a #{}", TUNING_MODULE.name));
        error.help("give a spec of your own with --tuning-spec")
    })?;
    let builtin = TUNING_SPECS.named(name, ir, variant)?;
    Ok(Some((&builtin.name, builtin.module())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pdl::Patterns;

    #[test]
    fn every_builtin_is_filled_in_and_valid() {
        for builtin in BUILTINS.iter() {
            assert!(!builtin.text().contains('$'), "{}", builtin.name);
            if builtin.name.ends_with(".mlir") {
                assert!(std::ptr::eq(builtin.module(), builtin.module()));
            }
        }
        let libraries = SPECIALIZATION_PATTERNS.members().chain(UKERNEL_PATTERNS.members()).map(Builtin::module);
        assert!(!Patterns::new(libraries).unwrap().is_empty());
    }
}
