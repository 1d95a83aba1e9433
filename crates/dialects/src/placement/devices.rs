//! Gives each device that a program names a place in the host's list.

use super::AFFINITY_ATTR;
use crate::hal::{devices, host};
use crate::{flow, function, stream, util};
use tilery_abi::hal::MAX_DEVICES;
use tilery_ir::{Attr, Attrs, Ir, Op, Result, Traits};

/// On the module, once its device globals are gone: the number of each name, and the name of the default.
const NUMBERS_ATTR: &str = "tilery.devices";
const DEFAULT_ATTR: &str = "stream.affinity.default";

#[derive(Default)]
pub struct Devices {
    numbers: Vec<(String, usize)>,
    /// Where work runs that nothing places.
    pub default: usize,
}

pub fn promise(name: &str) -> Attr {
    devices::PROMISE.attr(Attrs::default().with("device", name))
}

/// Of a choice between devices, the first is taken.
fn name_in(affinity: &Attr) -> Option<&str> {
    if let Some(choice) = affinity.as_instance(&devices::OPTIMAL) {
        return name_in(choice.get("affinities")?.as_array()?.first()?);
    }
    let instance = affinity.as_instance(&devices::AFFINITY).or(affinity.as_instance(&devices::PROMISE));
    let name = instance.map_or(Some(affinity), |instance| instance.get("device"))?;
    name.as_symbol().or(name.as_str())
}

/// Every attribute of the op that names a device.
fn affinities(ir: &Ir, op: Op) -> Vec<&Attr> {
    let targeted = [&flow::TENSOR_BARRIER, &flow::TENSOR_TRANSFER, &stream::ASYNC_BARRIER, &stream::ASYNC_TRANSFER];
    let mut all: Vec<&Attr> = ir.attr(op, "target").filter(|_| targeted.contains(&ir.def(op))).into_iter().collect();
    all.extend(ir.attr(op, "affinity").filter(|attr| devices::is_affinity(attr)));
    all.extend([AFFINITY_ATTR, DEFAULT_ATTR].into_iter().filter_map(|name| ir.attr(op, name)));
    if ir.has(op, Traits::FUNCTION) {
        let signature = function::signature(ir, op);
        let arguments = (0..signature.inputs.len()).filter_map(|index| function::arg_attrs(ir, op, index));
        let results = (0..signature.results.len()).filter_map(|index| function::result_attrs(ir, op, index));
        all.extend(arguments.chain(results).filter_map(|attrs| attrs.get("iree.abi.affinity")));
    }
    all
}

/// What a device global starts as. Of a selection, the first.
fn first_choice(value: &Attr) -> &Attr {
    let first = value.as_instance(&devices::SELECT).and_then(|select| select.get("devices")?.as_array()?.first());
    first.map_or(value, first_choice)
}

fn stated_number(value: &Attr) -> Option<i64> {
    let instance =
        [&devices::ORDINAL, &devices::ALIAS, &devices::TARGET].into_iter().find_map(|def| value.as_instance(def))?;
    instance.get("ordinal").or_else(|| instance.get("configuration")?.as_dict()?.get("ordinal"))?.as_int()
}

impl Devices {
    /// A global that states an ordinal has that number. The other globals, and then the devices that are only
    /// promised, take the free numbers in order.
    pub fn of(ir: &Ir, module: Op) -> Result<Self> {
        let mut devices = Self::default();
        let recorded = ir.attr(module, NUMBERS_ATTR).and_then(Attr::as_dict).into_iter().flat_map(Attrs::iter);
        for (name, number) in recorded {
            devices.add(ir, module, name, number.as_int())?;
        }
        let globals = Self::globals(ir, module);
        let value = |global| ir.attr(global, "initial_value").map(first_choice);
        let name = |global| ir.symbol_name(global).unwrap_or_default();
        let (stated, others): (Vec<Op>, Vec<Op>) =
            globals.iter().partition(|&&global| value(global).and_then(stated_number).is_some());
        for global in stated.into_iter().chain(others) {
            let shared = value(global).and_then(|value| value.as_instance(&devices::FALLBACK)?.get("device"));
            let shared = shared.and_then(|other| devices.number(other)).map(|number| number as i64);
            devices.add(ir, global, name(global), value(global).and_then(stated_number).or(shared))?;
        }
        for op in std::iter::once(module).chain(ir.descendants(module)) {
            for affinity in affinities(ir, op) {
                let unknown = || {
                    let error = ir.error(op, format!("{affinity} names no device"));
                    error.help("write #hal.device.affinity<@global> or #hal.device.promise<@name>")
                };
                devices.add(ir, op, name_in(affinity).ok_or_else(unknown)?, None)?;
            }
        }
        let default = ir.attr(module, DEFAULT_ATTR).and_then(|default| devices.number(default));
        devices.default = default.unwrap_or(0);
        Ok(devices)
    }

    /// The immutable globals that hold devices, and that no initializer computes.
    pub fn globals(ir: &Ir, module: Op) -> Vec<Op> {
        let holds_device = |&op: &Op| ir.is(op, &util::GLOBAL) && *util::global_type(ir, op) == host::device();
        let mut globals: Vec<Op> =
            ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)).filter(holds_device).collect();
        if !globals.is_empty() {
            let stores = ir.find_all(module, &util::GLOBAL_STORE);
            globals.retain(|&global| {
                stores.iter().all(|&store| Some(util::global_name(ir, store)) != ir.symbol_name(global))
            });
        }
        globals
    }

    fn add(&mut self, ir: &Ir, op: Op, name: &str, number: Option<i64>) -> Result<()> {
        if self.named(name).is_none() {
            let free = || (0..).find(|&free| self.numbers.iter().all(|&(_, taken)| taken != free));
            let number = number.map_or_else(free, |number| usize::try_from(number).ok());
            let number = number.filter(|&number| number < MAX_DEVICES);
            let number =
                number.ok_or_else(|| ir.error(op, format!("devices have the numbers 0 to {}", MAX_DEVICES - 1)))?;
            self.numbers.push((name.into(), number));
        }
        Ok(())
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.numbers.iter().find(|(known, _)| known == name).map(|&(_, number)| number)
    }

    pub fn number(&self, affinity: &Attr) -> Option<usize> {
        self.named(name_in(affinity)?)
    }

    /// One name of the device, the same in every phase.
    pub fn name(&self, number: usize) -> Option<&str> {
        self.numbers.iter().filter(|&&(_, known)| known == number).map(|(name, _)| name.as_str()).min()
    }

    /// The same device in a form that needs no global.
    pub fn promised(&self, affinity: &Attr) -> Attr {
        self.number(affinity).and_then(|number| self.name(number)).map_or_else(|| affinity.clone(), promise)
    }

    /// How many the host must offer.
    pub fn count(&self) -> usize {
        self.numbers.iter().map(|&(_, number)| number + 1).max().unwrap_or(0)
    }

    /// Writes down what [`Devices::of`] needs without the globals.
    pub fn record(&self, ir: &mut Ir, module: Op) {
        let default = ir.remove_attr(module, DEFAULT_ATTR).map(|default| self.promised(&default));
        if self.count() > 1 {
            let numbers =
                self.numbers.iter().fold(Attrs::default(), |all, (name, n)| all.with(name.clone(), *n as i64));
            ir.set_attr(module, NUMBERS_ATTR, numbers);
            default.into_iter().for_each(|default| ir.set_attr(module, DEFAULT_ATTR, default));
        }
    }
}
