//! VMVX as a target: kernels are bytecode, which may call the runtime's microkernels.

use crate::hal::executable::TARGET;
use crate::target::{Architecture, Target};
use tilery_ir::{Attr, Attrs, Parametric};

/// Its name for `--target`, and that of its back end.
pub const NAME: &str = tilery_abi::vmvx::NAME;
/// Its only feature.
const MICROKERNELS: &str = "microkernels";

impl Target {
    pub fn vmvx(with_microkernels: bool) -> Self {
        Self::new(Architecture::Vmvx, with_microkernels.then_some(MICROKERNELS))
    }

    pub fn is_vmvx(&self) -> bool {
        self.architecture == Architecture::Vmvx
    }

    pub fn has_vmvx_microkernels(&self) -> bool {
        self.is_vmvx() && self.has(MICROKERNELS)
    }
}

pub(crate) fn to_attr(target: &Target) -> Attr {
    let configuration = Attrs::default().with("ukernels", if target.has_vmvx_microkernels() { "all" } else { "none" });
    let params = Attrs::default().with("backend", NAME).with("format", Architecture::Vmvx.format());
    TARGET.attr(params.with("configuration", configuration))
}

/// `None` unless the executable target is VMVX.
pub(crate) fn from_attr(target: &Parametric) -> Option<Target> {
    let microkernels = target.get("configuration").and_then(Attr::as_dict).and_then(|given| given.str("ukernels"));
    let is_vmvx = target.get("format")?.as_str()? == Architecture::Vmvx.format();
    is_vmvx.then(|| Target::vmvx(microkernels.is_some_and(|which| which != "none")))
}
