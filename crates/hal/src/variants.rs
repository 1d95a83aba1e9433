//! The host code that picks one of several linked executables by asking the device about its processor.

use crate::objects::{binary_of, not_linked};
use tilery_abi::cpu::{QUERY_CATEGORY, UNASKED_BY_IREE};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::host;
use tilery_dialects::target::Target;
use tilery_dialects::variants::NEEDS_ATTR;
use tilery_dialects::{cf, func, util};
use tilery_ir::{Builder, InsertPoint, Op, Region, Result, Type, Value};

/// The category of the query whether a GPU runs code for a target id.
const GPU_QUERY_CATEGORY: &str = "hal.device.architecture";

/// What the function of [`loader`] returns.
pub(crate) fn loader_results() -> [Type; 2] {
    [host::executable(), Type::I32]
}

/// A function that loads the first of `candidates` that its device can run, and returns that and its position.
pub(crate) fn loader(b: &mut Builder, name: &str, candidates: &[Op]) -> Result<Op> {
    let target_of = |&candidate: &Op| {
        let unknown = || b.error(candidate, format!("an executable among fallbacks needs a CPU as {NEEDS_ATTR}"));
        b.attr(candidate, NEEDS_ATTR).and_then(Target::from_attr).ok_or_else(unknown)
    };
    let targets: Vec<Target> = candidates.iter().map(target_of).collect::<Result<_>>()?;
    let function = func::build(b, name, &[host::device()], &loader_results());
    b.set_attr(function, "sym_visibility", "private");
    let (entry, region) = (b.body(function), b.regions(function)[0]);
    let mut device = b.args(entry)[0];
    b.point = InsertPoint::End(entry);
    let numbered: Vec<(Op, &Target)> = candidates.iter().copied().zip(&targets).collect();
    for family in numbered.chunk_by(|(_, one), (_, next)| one.architecture == next.architecture) {
        device = after_detection(b, region, device, family)?;
    }
    for (position, (&candidate, target)) in candidates.iter().zip(&targets).enumerate() {
        let (fits, mut next) = (can_run(b, device, target), None);
        if position + 1 == candidates.len() {
            cf::assert(b, fits, nothing_fits(&targets));
        } else {
            let [load, otherwise] = [(); 2].map(|()| b.append_block(region, &[]));
            cf::cond_br(b, fits, (load, &[]), (otherwise, &[]));
            (b.point, next) = (InsertPoint::End(load), Some(otherwise));
        }
        let (loaded, position) = (create(b, device, candidate)?, b.int(position as i64, &Type::I32));
        func::ret(b, &[loaded, position]);
        b.point = next.map_or(b.point, InsertPoint::End);
    }
    Ok(function)
}

/// Fails in words on a device that would refuse the executable.
pub(crate) fn require_fit(b: &mut Builder, device: Value, target: &Target) {
    let fits = can_run(b, device, target);
    cf::assert(b, fits, nothing_fits(std::slice::from_ref(target)));
}

fn nothing_fits(targets: &[Target]) -> String {
    let names = targets.iter().map(Target::name).collect::<Vec<_>>().join(", ");
    if targets.iter().any(|target| target.is_gpu() && targets.iter().any(|it| it.architecture != target.architecture)) {
        format!("no variant of the module fits this device ({names}); choose another --device or --target")
    } else if targets.iter().any(Target::is_vulkan) {
        "the module needs a Vulkan device, which this is not; choose another --device or --target".into()
    } else if targets.iter().any(Target::is_cuda) {
        format!(
            "the module needs an NVIDIA GPU ({names} or later) that this device is not; choose another --device or --target"
        )
    } else if targets.iter().any(Target::is_gpu) {
        format!("the module needs an AMD GPU ({names}) that this device is not; choose another --device or --target")
    } else {
        format!("no variant of the module fits this CPU ({names}); compile for its --target")
    }
}

fn create(b: &mut Builder, device: Value, executable: Op) -> Result<Value> {
    let binary = binary_of(b, executable).ok_or_else(|| not_linked(b, executable))?;
    Ok(b.op(&host::EXECUTABLE_CREATE).operand(device).attr("target", binary).value(host::executable()))
}

/// IREE's runtime denies every feature until it has loaded an executable. So if the device takes the format of one
/// architecture's variants and admits none of their features, it is given the weakest, whose kernels never run.
/// Returns the device as a new value, so that no query is merged with one from before.
fn after_detection(b: &mut Builder, region: Region, device: Value, family: &[(Op, &Target)]) -> Result<Value> {
    let (Some((_, best)), Some(&(weakest, _))) = (family.first(), family.last()) else { return Ok(device) };
    if best.is_vmvx() || best.features.iter().all(|feature| UNASKED_BY_IREE.contains(&feature.as_str())) {
        return Ok(device);
    }
    let (takes_format, no) = (takes_format(b, device, best), b.int(0, &Type::I1));
    let denies_all = best.features.iter().fold(takes_format, |so_far, feature| {
        let has = ask(b, device, QUERY_CATEGORY, feature, false);
        b.select(has, no, so_far)
    });
    let (load, done) = (b.append_block(region, &[]), b.append_block(region, &[host::device()]));
    cf::cond_br(b, denies_all, (load, &[]), (done, &[device]));
    b.point = InsertPoint::End(load);
    let loaded = create(b, device, weakest)?;
    let barrier = b.op(&util::OPTIMIZATION_BARRIER).operands(&[device, loaded]);
    let barrier = barrier.results([host::device(), host::executable()]).build();
    let informed = b.results(barrier)[0];
    cf::br(b, done, &[informed]);
    b.point = InsertPoint::End(done);
    Ok(b.args(done)[0])
}

fn takes_format(b: &mut Builder, device: Value, target: &Target) -> Value {
    ask(b, device, "hal.executable.format", &target.binary_format(), false)
}

fn can_run(b: &mut Builder, device: Value, target: &Target) -> Value {
    let format = takes_format(b, device, target);
    // IREE's runtime does not say which GPU it has, and the driver compiles SPIR-V for any.
    if let Some(gpu) = target.gpu.as_ref().filter(|gpu| !gpu.is_spirv() && !gpu.is_vulkan()) {
        let is_chip = ask(b, device, GPU_QUERY_CATEGORY, &gpu.target_id(), true);
        return b.binary(&arith::ANDI, format, is_chip);
    }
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
