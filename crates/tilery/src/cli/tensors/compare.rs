//! When a result agrees with the expected one.

use tilery_runtime::{ElementType, Number, Tensor};

/// What goes with a threshold in IREE.
const IREES_RTOL: f64 = 1e-5;

#[derive(Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Tolerance {
    /// A float may differ from the expected one by this share of it, plus --atol [default: 0.001; 0.01 for 16 bits]
    #[arg(long, value_name = "X")]
    rtol: Option<f64>,
    /// See --rtol [default: 0.0001 of the largest expected magnitude]
    #[arg(long, value_name = "X")]
    atol: Option<f64>,
    /// IREE's absolute tolerances, each for one type.
    #[arg(long = "expected_f16_threshold", hide = true)]
    f16_threshold: Option<f64>,
    #[arg(long = "expected_bf16_threshold", hide = true)]
    bf16_threshold: Option<f64>,
    #[arg(long = "expected_f32_threshold", hide = true)]
    f32_threshold: Option<f64>,
    #[arg(long = "expected_f64_threshold", hide = true)]
    f64_threshold: Option<f64>,
}

fn float(number: Number) -> Option<f64> {
    match number {
        Number::Integer(_) => None,
        Number::F32(value) => Some(value.into()),
        Number::F64(value) => Some(value),
    }
}

/// Such as `[1, 0, 2]`.
fn position(mut index: usize, shape: &[usize]) -> String {
    let mut position = vec![0; shape.len()];
    for (coordinate, &size) in position.iter_mut().zip(shape).rev() {
        (*coordinate, index) = (index % size, index / size);
    }
    format!("{position:?}")
}

impl Tolerance {
    /// How `result` differs, as the rest of a sentence. Integers must be equal, and a NaN agrees with a NaN.
    pub fn difference(self, result: &Tensor, expected: &Tensor) -> Option<String> {
        let ty = expected.element_type();
        if result.shape() != expected.shape() || !result.element_type().matches(ty) {
            return Some(format!("is {result}, but {expected} was expected"));
        }
        let magnitudes = expected.numbers().filter_map(float).map(f64::abs).filter(|value| value.is_finite());
        let threshold = match ty.component() {
            ElementType::F16 => self.f16_threshold,
            ElementType::BF16 => self.bf16_threshold,
            ElementType::F32 => self.f32_threshold,
            ElementType::F64 => self.f64_threshold,
            _ => None,
        };
        let atol = self.atol.or(threshold).unwrap_or_else(|| 1e-4 * magnitudes.fold(1e-3, f64::max));
        let usual_rtol = if matches!(ty, ElementType::F16 | ElementType::BF16) { 1e-2 } else { 1e-3 };
        let rtol = self.rtol.unwrap_or(if threshold.is_some() { IREES_RTOL } else { usual_rtol });
        let agree = |got: Number, want: Number| match float(got).zip(float(want)) {
            Some((got, want)) if want.is_nan() => got.is_nan(),
            Some((got, want)) if want.is_finite() => (got - want).abs() <= atol + rtol * want.abs(),
            _ => got == want,
        };
        let pairs = result.numbers_as(ty).zip(expected.numbers()).enumerate();
        let mut wrong = pairs.filter(|&(_, (got, want))| !agree(got, want));
        let (index, (got, want)) = wrong.next()?;
        let (count, total) = (1 + wrong.count(), expected.numbers().len());
        let place = position(index * ty.component().size() / ty.size(), expected.shape());
        Some(format!("differs in {count} of {total} numbers, first at {place}: {got}, but {want} was expected"))
    }
}
