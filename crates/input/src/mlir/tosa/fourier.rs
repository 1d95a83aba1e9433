//! TOSA's Fourier transforms of planes. Neither direction is normalised.

use super::operator::Operator;
use crate::onnx::emit::{Emitter, Tensor};
use tilery_dialects::linalg_ext;
use tilery_ir::Result;

/// Transforms the rows, and then makes them the columns.
fn transform_rows(e: &mut Emitter, parts: &[Tensor; 2]) -> [Tensor; 2] {
    linalg_ext::fft(&mut e.b, parts[0].value, parts[1].value, false).map(|value| {
        let part = e.tensor(value, parts[0].element, parts[0].dims.clone());
        e.transpose(&part, &[0, 2, 1])
    })
}

pub(super) fn transform(e: &mut Emitter, o: &Operator) -> Result<Vec<Tensor>> {
    let (real, wide) = (&o.tensors[0], o.tensors[0].element.widened());
    let imaginary = match o.tensors.get(1) {
        Some(given) => e.require_shape(given, &real.dims, "the imaginary part")?,
        None => e.zeros(real.element, &real.dims),
    };
    let real = e.tensor(real.value, real.element, imaginary.dims.clone());
    let mut parts = [e.cast(&real, wide)?, e.cast(&imaginary, wide)?];
    // Exchanging the parts before and after a transform turns it the other way.
    let turns = usize::from(o.flag("inverse"));
    parts.rotate_left(turns);
    parts = transform_rows(e, &parts);
    if o.name == "rfft2d" {
        e.require_at_most(&1.into(), &real.dims[2], "its rows are empty")?;
        let kept = e.floor_div(&real.dims[2], 2) + 1;
        parts = parts.map(|part| e.narrow(&part, 1, 0.into(), kept.clone()));
    }
    parts = transform_rows(e, &parts);
    parts.rotate_left(turns);
    parts.iter().map(|part| e.cast(part, real.element)).collect()
}
