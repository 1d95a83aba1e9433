//! Lowers StableHLO's random numbers, Fourier transforms and matrix decompositions. Complex numbers stay whole here.

mod decompositions;
mod fft;
mod householder;
mod jacobi;
mod matrices;
mod rng;
mod triangular;

use super::checked;
use decompositions::{LAPACK, Routine};
use tilery_dialects::stablehlo::numerical::{FFT, RNG};
use tilery_ir::{Builder, Error, HashSet, Op, Value};
use tilery_passes::Pass;

/// `Err` says what cannot be compiled, without naming the op.
type Lowered<T = Vec<Value>> = Result<T, String>;

pub static LOWER_NUMERICAL_OPS: Pass = Pass::new(
    "tilery-lower-numerical-ops",
    "Turns StableHLO's random numbers, FFTs, factorizations and LAPACK calls into linalg and loops",
    |ir, root, _| {
        let (mut seen, mut errors, mut seeds) = (HashSet::default(), Vec::new(), rng::Seeds::new(root));
        for op in ir.descendants(root) {
            let b = &mut Builder::before(ir, op);
            let name = b.str_attr(op, "call_target_name").unwrap_or(b.name(op)).to_string();
            let lowered = match name.as_str() {
                _ if b.def(op).dialect() != "stablehlo" => continue,
                _ if b.is(op, &FFT) => Ok(vec![fft::fft(b, op)]),
                _ if b.is(op, &RNG) => Ok(vec![rng::draw(b, op, &mut seeds)]),
                "stablehlo.rng_bit_generator" | "stablehlo.dynamic_rng_bit_generator" => rng::bits(b, op),
                _ => match Routine::named(&name) {
                    Some(routine) => routine.lower(b, op),
                    None if name.starts_with("lapack_") => Err(format!("LAPACK's routines here are {LAPACK}")),
                    None => continue,
                },
            };
            if let Err(why) = lowered.and_then(|results| replace(b, op, &results)) {
                let message = format!("'{name}' cannot be compiled: {why}");
                errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message)));
            }
        }
        Error::all(errors)
    },
);

/// A custom call's types are not verified, and mean nothing for results that it is told to leave out.
fn replace(b: &mut Builder, op: Op, results: &[Value]) -> Lowered<()> {
    let declared = b.results(op).to_vec();
    if declared.len() != results.len() {
        return Err(format!("it gives {} results, not {}", results.len(), declared.len()));
    }
    for (old, &new) in declared.into_iter().zip(results) {
        let (wanted, found) = (b.ty(old).clone(), b.ty(new));
        if b.uses(old).is_empty() {
            continue;
        }
        if !wanted.is_tensor() || wanted.rank() != found.rank() || wanted.element() != found.element() {
            return Err(format!("it gives {found}, not {wanted}"));
        }
        let new = checked::cast(b, new, wanted);
        b.replace_uses(old, new);
    }
    b.erase(op);
    Ok(())
}
