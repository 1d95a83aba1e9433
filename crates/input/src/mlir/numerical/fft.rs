//! `stablehlo.fft`, as one complex transform along each of its axes.

use crate::formula::Site;
use crate::mlir::checked;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::stablehlo::numerical::{COMPLEX, IMAG, REAL, spectrum_length};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{complex, linalg, linalg_ext, stablehlo};
use tilery_ir::{AffineMap, Builder, Op, Value};

/// The real and the imaginary parts.
type Signal = [Value; 2];

pub(super) fn fft(b: &mut Builder, op: Op) -> Value {
    let (source, lengths) = (b.operand(op, 0), b.array_attr(op, "fft_length").to_vec());
    let kind = b.attr(op, "fft_type").and_then(stablehlo::case_of).unwrap_or_default().to_string();
    let part = complex::part_type(b.ty(source)).unwrap_or(b.ty(source).clone());
    let (last, length, is_inverse) = (part.rank() - 1, lengths[lengths.len() - 1], kind.starts_with('I'));
    let mut sizes = symbolic::dims(b, source);
    let mut signal = [&REAL, &IMAG].map(|def| {
        let taken = b.op(def).operand(source).value(part.clone());
        let count = sizes.len() - lengths.len();
        let spectrum =
            |at: usize| if kind == "IRFFT" && at + 1 == lengths.len() { spectrum_length(length) } else { lengths[at] };
        (0..lengths.len()).for_each(|at| sizes[count + at] = spectrum(at).into());
        checked::cast(b, taken, symbolic::tensor_type(&sizes, part.element().clone()))
    });
    if !is_inverse {
        signal = along(b, signal, last, false);
    }
    if kind == "RFFT" {
        sizes[last] = spectrum_length(length).into();
        signal = signal.map(|part| tensor::extract_slice(b, part, &Slice::whole(&sizes)));
    }
    signal = (last + 1 - lengths.len()..last).fold(signal, |signal, axis| along(b, signal, axis, is_inverse));
    if kind == "IRFFT" {
        let whole = mirrored(b, signal, length);
        return along(b, whole, last, true)[0];
    }
    if is_inverse {
        signal = along(b, signal, last, true);
    }
    let ty = complex::of_parts(b.ty(signal[0]));
    b.op(&COMPLEX).operands(&signal).value(ty)
}

fn along(b: &mut Builder, signal: Signal, axis: usize, is_inverse: bool) -> Signal {
    let last = b.ty(signal[0]).rank() - 1;
    let exchanged = |b: &mut Builder, part: Value| {
        let (mut sizes, mut order) = (symbolic::dims(b, part), Vec::from_iter(0..=last));
        sizes.swap(axis, last);
        order.swap(axis, last);
        let (inputs, element) = ([(part, AffineMap::projection(last + 1, order))], b.ty(part).element().clone());
        if axis == last { part } else { linalg::elementwise(b, &inputs, &sizes, element, |_, args| args[0]) }
    };
    let [re, im] = signal.map(|part| exchanged(b, part));
    linalg_ext::fft(b, re, im, is_inverse).map(|part| exchanged(b, part))
}

/// The whole spectrum of a real signal: its second half is the conjugate of the first, backwards.
fn mirrored(b: &mut Builder, signal: Signal, length: i64) -> Signal {
    let (mut sizes, element): (Vec<Size>, _) = (symbolic::dims(b, signal[0]), b.ty(signal[0]).element().clone());
    let last = sizes.len() - 1;
    sizes[last] = length.into();
    [0, 1].map(|part| {
        linalg::elementwise(b, &[], &sizes, element.clone(), |b, _| {
            let mut position: Vec<Value> = (0..=last).map(|axis| linalg::index(b, axis)).collect();
            let site = Site::new(b);
            let forwards = site.term(position[last]);
            let backwards = site.build(|b| b.index(length)) - forwards;
            position[last] = forwards.min(backwards).value;
            let stored = site.build(|b| tensor::extract(b, signal[part], &position));
            let is_own_mirror = forwards.equals(0) | forwards.equals(backwards);
            if part == 0 {
                stored
            } else {
                stored.unless(backwards.below(forwards), -stored).unless(is_own_mirror, 0.0)
            }
            .value
        })
    })
}
