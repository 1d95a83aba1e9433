//! Copies between memories, and stand-ins for the buffers that lie where their commands do not run.

use super::commands::{Bound, buffer_of, each_binding};
use super::{Gpus, Offload};
use crate::error::{Result, ensure};
use crate::hal::Device;
use crate::hal::commands::{Binding, Command};
use crate::memory::Buffer;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A stand-in keeps its buffer's alignment up to this.
const ALIGNMENT: usize = 256;

/// The number of its GPU, or `None` for the host.
fn home(buffer: &Buffer) -> Option<u64> {
    buffer.device_place().map(|(allocation, _)| allocation.gpu)
}

fn extent(buffer: &Buffer) -> Range<usize> {
    buffer.position()..buffer.position() + buffer.len()
}

pub fn overlap(first: &Buffer, second: &Buffer) -> bool {
    let (one, other) = (extent(first), extent(second));
    first.allocation() == second.allocation() && one.start < other.end && other.start < one.end
}

impl Gpus {
    pub(super) fn transfer(&mut self, device: &mut Device, source: &Buffer, target: &Buffer) -> Result<()> {
        ensure!(source.len() == target.len(), "{} bytes cannot be copied to {}", source.len(), target.len());
        let own = self.gpu(device.current()).map(|gpu| gpu.0.id);
        match (home(source), home(target)) {
            (None, None) => return device.copy(source.whole(), target.whole()),
            (from, to) if from == own && to == own => {
                let (source, target) = (Binding::whole(source.clone()), Binding::whole(target.clone()));
                // The caller times it.
                let timings = device.timings.take();
                let outcome = self.run_once(device, Command::Copy { source, target });
                device.timings = timings;
                return outcome;
            }
            _ => device.budget.work_on(target.len())?,
        }
        if target.is_on_device() {
            target.write(source.on_host(&|length| device.pool().allocate(length))?.bytes())
        } else {
            target.whole().writable()?.edit(|bytes| source.read(bytes))
        }
    }

    /// Binds the commands to copies of what lies elsewhere. Returns each copy that they may write, with its original.
    pub(super) fn stage(
        &mut self,
        device: &mut Device,
        commands: &mut [Bound],
        on_gpu: bool,
    ) -> Result<Vec<[Buffer; 2]>> {
        let own = self.gpu(device.current()).filter(|_| on_gpu).map(|gpu| gpu.0.id);
        let mut foreign: Vec<(&mut Binding, bool)> =
            commands.iter_mut().flat_map(|(command, _)| each_binding(command)).collect();
        foreign.retain(|(binding, _)| home(buffer_of(binding)) != own);

        // The parts of one allocation may overlap, so they share one stand-in.
        let mut extents: HashMap<usize, Range<usize>> = HashMap::new();
        for buffer in foreign.iter().map(|(binding, _)| buffer_of(binding)) {
            let Range { start, end } = extent(buffer);
            let known = extents.entry(buffer.allocation()).or_insert(start..end);
            *known = known.start.min(start / ALIGNMENT * ALIGNMENT)..known.end.max(end);
        }
        let mut stand_ins: HashMap<usize, Buffer> = HashMap::new();
        let (mut filled, mut returned, mut results) = (HashSet::new(), HashSet::new(), Vec::new());
        // No allocation's number may be used again while it is a key.
        let mut originals = Vec::new();
        for (binding, is_written) in foreign {
            let original = buffer_of(binding).clone();
            let (allocation, whole) = (original.allocation(), &extents[&original.allocation()]);
            let stand_in = match stand_ins.get(&allocation) {
                Some(known) => known.clone(),
                None if on_gpu => self.allocate(device.current(), whole.len(), false)?,
                None => device.pool().allocate(whole.len())?,
            };
            let copy = stand_in.part((original.position() - whole.start) as i64, original.len() as i64)?;
            stand_ins.insert(allocation, stand_in);
            if filled.insert((allocation, extent(&original))) {
                self.transfer(device, &original, &copy)?;
            }
            if is_written && original.is_writable() && returned.insert((allocation, extent(&original))) {
                results.push([copy.clone(), original.clone()]);
            }
            *binding = Binding::whole(copy);
            originals.push(original);
        }
        Ok(results)
    }
}
