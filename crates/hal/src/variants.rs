//! The host code that picks one of several linked executables by asking the device about its CPU.

use crate::objects::{binary_of, not_linked};
use tilery_abi::cpu::{QUERY_CATEGORY, UNASKED_BY_IREE};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::host;
use tilery_dialects::target::CpuTarget;
use tilery_dialects::variants::NEEDS_ATTR;
use tilery_dialects::{cf, func};
use tilery_ir::{Builder, InsertPoint, Op, Result, Type, Value};

/// What the function of [`loader`] returns.
pub(crate) fn loader_results() -> [Type; 2] {
    [host::executable(), Type::I32]
}

/// A function that loads the first of `candidates` that its device can run, and returns that and its position.
pub(crate) fn loader(b: &mut Builder, name: &str, candidates: &[Op]) -> Result<Op> {
    let target_of = |&candidate: &Op| {
        let unknown = || b.error(candidate, format!("an executable among fallbacks needs a CPU as {NEEDS_ATTR}"));
        b.attr(candidate, NEEDS_ATTR).and_then(CpuTarget::from_attr).ok_or_else(unknown)
    };
    let targets: Vec<CpuTarget> = candidates.iter().map(target_of).collect::<Result<_>>()?;
    let function = func::build(b, name, &[host::device()], &loader_results());
    b.set_attr(function, "sym_visibility", "private");
    let (entry, region) = (b.body(function), b.regions(function)[0]);
    let device = b.args(entry)[0];
    b.point = InsertPoint::End(entry);
    for (position, (&candidate, target)) in candidates.iter().zip(&targets).enumerate() {
        let (fits, mut next) = (can_run(b, device, target), None);
        if position + 1 == candidates.len() {
            let names = targets.iter().map(CpuTarget::name).collect::<Vec<_>>().join(", ");
            cf::assert(b, fits, format!("no variant of the module fits this CPU ({names}); compile for its --target"));
        } else {
            let [load, otherwise] = [(); 2].map(|()| b.append_block(region, &[]));
            cf::cond_br(b, fits, (load, &[]), (otherwise, &[]));
            (b.point, next) = (InsertPoint::End(load), Some(otherwise));
        }
        let binary = binary_of(b, candidate).ok_or_else(|| not_linked(b, candidate))?;
        let loaded = b.op(&host::EXECUTABLE_CREATE).operand(device).attr("target", binary).value(host::executable());
        let position = b.int(position as i64, &Type::I32);
        func::ret(b, &[loaded, position]);
        b.point = next.map_or(b.point, InsertPoint::End);
    }
    Ok(function)
}

fn can_run(b: &mut Builder, device: Value, target: &CpuTarget) -> Value {
    let format = ask(b, device, "hal.executable.format", target.architecture.format(), false);
    target.features.iter().filter(|_| !target.is_vmvx()).fold(format, |so_far, feature| {
        let has = ask(b, device, QUERY_CATEGORY, feature, UNASKED_BY_IREE.contains(&feature.as_str()));
        b.binary(&arith::ANDI, so_far, has)
    })
}

/// `default` is the answer if the device does not know the key.
fn ask(b: &mut Builder, device: Value, category: &str, key: &str, default: bool) -> Value {
    let query = b.op(&host::DEVICE_QUERY).operand(device).attr("category", category).attr("key", key);
    let query = query.results([Type::I1, Type::I64]).build();
    let (known, answer, zero) = (b.get(query, "known"), b.get(query, "value"), b.int(0, &Type::I64));
    let (holds, default) = (b.cmpi(IntPredicate::Ne, answer, zero), b.int(default.into(), &Type::I1));
    b.select(known, holds, default)
}

/// Of one list of values for each variant, that of the variant at position `chosen`.
pub(crate) fn select(b: &mut Builder, chosen: Value, lists: Vec<Vec<Value>>) -> Vec<Value> {
    let pick = |(_, earlier): (i64, Vec<Value>), (position, own): (i64, Vec<Value>)| {
        let number = b.int(position, &Type::I32);
        let is_chosen = b.cmpi(IntPredicate::Eq, chosen, number);
        (position, own.into_iter().zip(earlier).map(|(own, earlier)| b.select(is_chosen, own, earlier)).collect())
    };
    (0..).zip(lists).reduce(pick).unwrap_or_default().1
}
