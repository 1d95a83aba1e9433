//! Records the commands of one `stream.cmd.execute`, computing their scalars afresh from a few roots.

use crate::objects::Objects;
use crate::{barriers, variants};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::words;
use tilery_dialects::hal::{executable, host};
use tilery_dialects::stream::{self, BoundRange};
use tilery_dialects::{cf, func, iree_codegen, util};
use tilery_ir::{Attr, Builder, HashMap, Location, LocationKind, Mapping, Op, Result, Type, Value};

pub(crate) struct Recording {
    pub commands: Value,
    /// The buffers that each run must supply, by slot.
    pub slots: Vec<Value>,
    /// The scalars from before the recording on which it depends.
    pub roots: Vec<Value>,
}

struct Recorder<'a, 'b> {
    b: &'a mut Builder<'b>,
    objects: &'a mut Objects,
    recording: Recording,
    slot_of: HashMap<Value, i64>,
    copies: Mapping,
}

pub(crate) fn record(b: &mut Builder, objects: &mut Objects, execute: Op) -> Result<Recording> {
    let device = objects.device(b);
    let create = b.op(&host::COMMAND_BUFFER_CREATE).operand(device).results([host::command_buffer()]).build();
    let (commands, sources) = (b.result(create), b.ops(b.body(execute)));
    let waits = barriers::needed(b, objects, &sources);
    let recording = Recording { commands, slots: Vec::new(), roots: Vec::new() };
    let mut recorder = Recorder { b, objects, recording, slot_of: HashMap::default(), copies: Mapping::default() };
    for (source, waits) in sources.into_iter().zip(waits) {
        recorder.b.loc = recorder.b.location(source).clone();
        if waits {
            recorder.b.op(&host::EXECUTION_BARRIER).operand(commands).build();
        }
        recorder.command(source)?;
    }
    let recording = recorder.recording;
    b.loc = b.location(execute).clone();
    b.op(&host::FINALIZE).operand(commands).build();
    b.set_attr(create, "binding_capacity", Attr::i32(recording.slots.len() as i32));
    Ok(recording)
}

/// What a dispatch or collective at this location is called in profiles and errors.
pub fn source_label(location: &Location) -> String {
    location.parts().iter().filter_map(short_label).collect::<Vec<_>>().join(", ")
}

/// Without a file's folders, so that a module does not depend on where its source lay.
pub fn short_label(location: &Location) -> Option<String> {
    match location.kind()? {
        LocationKind::File { .. } => location.label()?.rsplit(['/', '\\']).next().map(String::from),
        LocationKind::CallSite { callee, .. } => short_label(callee),
        _ => location.label(),
    }
}

impl Recorder<'_, '_> {
    fn command(&mut self, source: Op) -> Result<()> {
        let commands = self.recording.commands;
        let ranges: Vec<[Value; 3]> = barriers::ranges(self.b, source).iter().map(|range| self.bind(range)).collect();
        if self.b.is(source, &stream::CMD_FILL) {
            let pattern = self.recomputed(self.b.get(source, "pattern"));
            let pattern = self.b.cast(&arith::EXTUI, pattern, &Type::I64);
            self.b.op(&host::FILL_BUFFER).operands(&[&[commands], &ranges[0][..], &[pattern]].concat()).build();
            return Ok(());
        }
        if self.b.is(source, &stream::CMD_COLLECTIVE) {
            let given = ["channel", "param", "element_count"].map(|port| self.recomputed(self.b.get(source, port)));
            let (operands, attrs) =
                ([&[commands], &given[..], &ranges[0], &ranges[1]].concat(), self.b.attrs(source).clone());
            self.labelled(|b| {
                _ = b.op(&tilery_dialects::hal::channel::COLLECTIVE).operands(&operands).attrs(attrs).build()
            });
            return Ok(());
        }
        if self.b.is(source, &stream::CMD_COPY) {
            let operands = [&[commands], &ranges[0][..2], &ranges[1]].concat();
            self.b.op(&host::COPY_BUFFER).operands(&operands).build();
            return Ok(());
        }

        let export = self.objects.export(self.b, source)?;
        let exports = iree_codegen::specializations(self.b, export);
        let counts: Vec<_> = exports.iter().map(|&it| self.chosen_counts(source, it)).collect::<Result<_>>()?;
        let mut constants = Vec::new();
        for scalar in self.b.port(source, "uniform_operands").to_vec() {
            let ty = self.b.ty(scalar);
            words::count(ty).ok_or_else(|| self.b.error(source, format!("a kernel cannot be passed {ty}")))?;
            let scalar = self.recomputed(scalar);
            constants.extend(words::split(self.b, scalar));
        }
        let wanted = ["constants", "bindings"].map(|name| self.b.int_attr(export, name).unwrap_or_default() as usize);
        if wanted != [constants.len(), ranges.len()] {
            let message = format!("the kernel takes {} words of scalars and {} bindings", wanted[0], wanted[1]);
            return Err(self.b.error(source, format!("{message}, not {} and {}", constants.len(), ranges.len())));
        }
        let launch = self.launch(source, exports.into_iter().zip(counts))?;

        self.labelled(|b| {
            let fixed = [commands].into_iter().chain(launch);
            let dispatch = fixed.fold(b.op(&host::DISPATCH), |op, value| op.operand(value)).operands(&constants);
            let column = |index: usize| ranges.iter().map(|range| range[index]).collect::<Vec<_>>();
            (0..3).fold(dispatch, |op, index| op.operands(&column(index))).build();
        });
        Ok(())
    }

    /// The executable, the kernel and the counts of workgroups, of the first specialization that fits the workload.
    fn launch(&mut self, dispatch: Op, exports: impl Iterator<Item = (Op, Vec<Value>)>) -> Result<Vec<Value>> {
        let (mut executable, mut offers) = (None, Vec::new());
        for (export, counts) in exports {
            let [loaded, kernel] = self.objects.kernel(self.b, export)?;
            executable = Some(loaded);
            offers.push((export, [vec![kernel], counts].concat()));
        }
        let workload = if offers.len() > 1 { self.b.port(dispatch, "workload").to_vec() } else { Vec::new() };
        let workload: Vec<Value> = workload.into_iter().map(|size| self.recomputed(size)).collect();
        Ok(executable.into_iter().chain(iree_codegen::select_specialization(self.b, &workload, offers)).collect())
    }

    /// Records a command under the name of its source.
    fn labelled(&mut self, record: impl FnOnce(&mut Builder)) {
        let (b, commands) = (&mut *self.b, self.recording.commands);
        let label = source_label(&b.loc);
        let label = b.op(&util::BUFFER_CONSTANT).attr("value", label).value(util::buffer());
        let [begin, end] = self.objects.labellers(b);
        func::call(b, &begin, &[commands, label], &[]);
        record(b);
        func::call(b, &end, &[commands], &[]);
    }

    /// A buffer or a slot, an offset and a length. A buffer that is the same in every call needs no slot.
    fn bind(&mut self, range: &BoundRange) -> [Value; 3] {
        let (resource, offsets) = barriers::locate(self.b, range);
        let offsets: Vec<Value> = offsets.into_iter().map(|offset| self.recomputed(offset)).collect();
        let offset = offsets[1..].iter().fold(offsets[0], |sum, &offset| self.b.binary(&arith::ADDI, sum, offset));
        let binding = if self.b.producer(resource).is_some_and(|op| self.objects.loads_constant(self.b, op)) {
            self.recomputed(resource)
        } else {
            let slots = &mut self.recording.slots;
            let slot = *self.slot_of.entry(resource).or_insert_with(|| {
                slots.push(resource);
                slots.len() as i64 - 1
            });
            self.b.int(slot, &Type::I32)
        };
        [binding, offset, self.recomputed(range.length)]
    }

    /// Each variant has tiles of its own, and so its own grid.
    fn chosen_counts(&mut self, dispatch: Op, export: Op) -> Result<Vec<Value>> {
        let exports = self.objects.in_each_variant(self.b, export)?;
        let mut counts: Vec<Vec<Value>> =
            exports.iter().map(|&export| self.workgroup_counts(dispatch, export)).collect::<Result<_>>()?;
        let chosen = self.objects.chosen_variant(self.b, export)?;
        for (position, (&export, counts)) in (0..).zip(exports.iter().zip(&counts)) {
            self.check_counts(export, counts, chosen.map(|chosen| (chosen, position)));
        }
        Ok(match chosen {
            Some(chosen) => variants::select(self.b, chosen, counts),
            None => counts.swap_remove(0),
        })
    }

    /// A GPU also numbers the threads along each axis in 32 bits. Among variants, the limits are only those of the one
    /// that is chosen, so `among` has the position of that and of the export's own.
    fn check_counts(&mut self, export: Op, counts: &[Value], among: Option<(Value, i64)>) {
        let (Some(gpu), b) = (self.objects.target_of(self.b, export).gpu, &mut *self.b) else { return };
        let sizes = b.attr(export, "workgroup_size").and_then(Attr::to_ints).unwrap_or_default();
        for (axis, (&count, most)) in counts.iter().zip(gpu.max_workgroup_counts()).enumerate() {
            let most = most.min(i64::from(u32::MAX) / sizes.get(axis).map_or(1, |&size| size.max(1)));
            let (limit, label) = (b.index(most), source_label(&b.loc));
            let mut fits = b.cmpi(IntPredicate::Ule, count, limit);
            if let Some((chosen, own)) = among {
                let own = b.int(own, &Type::I32);
                let is_idle = b.cmpi(IntPredicate::Ne, chosen, own);
                fits = b.binary(&arith::ORI, fits, is_idle);
            }
            cf::assert(b, fits, format!("{label}: the GPU runs at most {most} of these workgroups along axis {axis}"));
        }
    }

    fn workgroup_counts(&mut self, dispatch: Op, export: Op) -> Result<Vec<Value>> {
        let workload = self.b.port(dispatch, "workload").to_vec();
        let block = match *self.b.blocks(self.b.regions(export)[0]) {
            [block] if self.b.args(block).len() == workload.len() => block,
            _ => return Err(self.b.error(dispatch, "the export needs a count of one block that takes this workload")),
        };
        let mut mapping = Mapping::default();
        for (index, value) in workload.into_iter().enumerate() {
            let arg = self.b.args(block)[index];
            if !self.b.uses(arg).is_empty() {
                mapping.insert(arg, self.recomputed(value));
            }
        }
        for op in self.b.ops(block) {
            if self.b.is(op, &host::DEVICES_GET) {
                mapping.insert(self.b.result(op), self.objects.device(self.b));
            } else if !self.b.is(op, &executable::RETURN) {
                self.b.clone_op(op, &mut mapping);
            }
        }
        Ok(mapping.get_all(self.b.operands(self.b.terminator(block))))
    }

    /// Whether running the op again, later, gives what its operands alone decide.
    fn is_repeatable(&self, op: Op) -> bool {
        let b = &*self.b;
        let on_scalars = b.operands(op).iter().chain(b.results(op)).all(|&value| b.ty(value).is_scalar());
        (on_scalars && b.regions(op).is_empty() && b.is_pure(op)) || self.objects.loads_constant(b, op)
    }

    /// The same value, with the arithmetic behind it repeated here, where only a recording pays for it.
    fn recomputed(&mut self, value: Value) -> Value {
        let mut pending = vec![value];
        while let Some(&next) = pending.last() {
            if self.copies.contains(next) {
                pending.pop();
            } else if let Some(op) = self.b.producer(next).filter(|&op| self.is_repeatable(op)) {
                match self.b.operands(op).iter().find(|&&operand| !self.copies.contains(operand)) {
                    Some(&operand) => pending.push(operand),
                    None => _ = self.b.clone_op(op, &mut self.copies),
                }
            } else {
                self.recording.roots.push(next);
                self.copies.insert(next, next);
            }
        }
        self.copies.get(value)
    }
}
