//! The constants of a model, end to end.

use std::io::{self, Write};
use tilery_dialects::{composite, stream};
use tilery_ir::{Attr, Ir, Op};

/// Refers to the constants where they lie.
#[derive(Default)]
pub struct Weights {
    parts: Vec<(usize, Attr)>,
    size: usize,
}

fn values(ir: &Ir, constant: Op) -> &[Attr] {
    ir.attr(constant, "values").and_then(Attr::as_array).unwrap_or_default()
}

/// Of a `stream.resource.constant`.
pub(crate) fn size_of(ir: &Ir, constant: Op) -> usize {
    values(ir, constant).iter().filter_map(Attr::as_dense).map(stream::pooled_size).sum()
}

impl Weights {
    /// Appends a `stream.resource.constant`, and returns its offset.
    pub(crate) fn add(&mut self, ir: &Ir, constant: Op) -> usize {
        let start = self.size;
        for value in values(ir, constant) {
            self.parts.push((self.size, value.clone()));
            self.size += value.as_dense().map_or(0, stream::pooled_size);
        }
        start
    }

    /// In bytes, and never 0.
    pub fn size(&self) -> usize {
        self.size.max(stream::ALIGNMENT as usize)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let whole = composite::place(self.parts.iter().cloned(), self.size());
        composite::runs(&whole).iter().try_for_each(|(piece, times)| (0..*times).try_for_each(|_| out.write_all(piece)))
    }
}
