//! Contractions and convolutions. Those that this leaves are lowered as ordinary reductions.

use super::{Choice, Launch, Request};
use crate::emit::Emitter;
use crate::kernel::Kernel;
use crate::lower::Scheme;
use tilery_ir::{Ir, Op, Result};

pub(super) fn select(_: &Ir, _: &Kernel, _anchor: Op, _: &Request) -> Result<Option<Choice>> {
    Ok(None)
}

pub(super) fn scheme(_: &mut Emitter, _: &Kernel, _: &Launch) -> Result<Option<Box<dyn Scheme>>> {
    Ok(None)
}
