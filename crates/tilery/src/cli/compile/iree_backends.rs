//! The targets that IREE's flags for devices and back ends stand for.

use super::target::Request;
use crate::cli::report;

pub const MICROKERNELS_FLAG: &str = "iree-vmvx-enable-microkernels";

#[derive(Default)]
pub struct Backends {
    has_cpu: bool,
    has_vmvx: bool,
    pub microkernels: Option<bool>,
}

impl Backends {
    /// Whether it is one that Tilery has.
    pub fn add(&mut self, name: &str) -> bool {
        match name {
            "llvm-cpu" | "cpu" => self.has_cpu = true,
            "vmvx" => self.has_vmvx = true,
            _ => return name == "local",
        }
        true
    }

    /// VMVX joins any CPU that is asked for, as its last variant.
    pub fn apply(self, request: &mut Request) {
        let mut names: Vec<&str> = request.name.iter().flat_map(|list| list.split(',')).collect();
        let has_native = names.iter().any(|name| !name.starts_with("vmvx"));
        if self.has_vmvx && !self.has_cpu && has_native {
            report::warning("the back end is vmvx, but a CPU is named too, so the module holds machine code as well");
        } else if self.has_cpu && !has_native && !names.is_empty() {
            report::warning("the back end llvm-cpu has no effect: the target is VMVX");
        }
        if self.has_vmvx && !names.iter().any(|name| name.starts_with("vmvx")) {
            names.extend((self.has_cpu && names.is_empty()).then_some("host"));
            names.push("vmvx");
        }
        match (self.microkernels, names.iter_mut().find(|name| name.starts_with("vmvx"))) {
            (Some(are_on), Some(name)) => *name = if are_on { "vmvx" } else { "vmvx+nomicrokernels" },
            (Some(_), None) => report::warning(&format!("--{MICROKERNELS_FLAG} has no effect: the target is not VMVX")),
            (None, _) => {}
        }
        request.name = (!names.is_empty()).then(|| names.join(","));
    }
}
