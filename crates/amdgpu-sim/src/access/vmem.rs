//! Runs the vector memory instructions: flat, global, scratch and buffer.

use super::global::{self, Addresses};
use super::resource::Resource;
use super::transfer::Transfer;
use super::{Action, Data, Request};
use crate::ErrorKind;
use crate::error::{Fault, Outcome};
use crate::scalar::Operand;
use crate::waits::Queue;
use crate::wave::{LANES, Lanes, M0, PRIVATE_BASE, Registers, SHARED_BASE, Wave, lanes_of};
use crate::workgroup::{Resident, Shared};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressing {
    /// Each lane's address tells which memory it means.
    Flat,
    Global,
    Scratch,
    Buffer {
        has_index: bool,
        has_offset: bool,
    },
}

pub(crate) struct Vmem {
    /// The mnemonic after the name of the addressing.
    pub(super) name: &'static str,
    pub(super) addressing: Addressing,
    /// None if it only concerns caches.
    pub(super) transfer: Option<Transfer>,
    pub(super) loads_to_lds: bool,
    pub(super) offset: i32,
    pub(super) address: Registers,
    /// The part of the address that all lanes share.
    pub(super) scalar: Operand,
    pub(super) resource: Registers,
    pub(super) operands: Registers,
    pub(super) target: Registers,
}

fn lanes_where(condition: impl Fn(usize) -> bool) -> u64 {
    (0..LANES).fold(0, |lanes, lane| lanes | u64::from(condition(lane)) << lane)
}

impl Vmem {
    pub fn is_atomic(&self) -> bool {
        self.transfer.is_some_and(|transfer| matches!(transfer.action, Action::Atomic(_)))
    }

    pub fn mnemonic(&self) -> String {
        let prefix = match self.addressing {
            Addressing::Flat => "flat",
            Addressing::Global => "global",
            Addressing::Scratch => "scratch",
            Addressing::Buffer { .. } => "buffer",
        };
        format!("{prefix}_{}", self.name)
    }

    pub fn reads(&self) -> Vec<Registers> {
        let m0 = M0..M0 + u16::from(self.loads_to_lds);
        vec![self.address.clone(), self.scalar.registers(), self.resource.clone(), self.operands.clone(), m0]
    }

    pub fn writes(&self) -> Registers {
        self.target.clone()
    }

    pub fn execute(&self, resident: &mut Resident, shared: &mut Shared) -> Outcome {
        let Some(transfer) = self.transfer else {
            resident.waits.issue(Queue::VectorMemory, 0..0, resident.current);
            return Ok(());
        };
        let mut data: Data = [[0; LANES]; 4];
        let second_operand = (self.operands.start + transfer.words()).min(self.operands.end);
        transfer.collect(&resident.wave, self.operands.start..second_operand, &mut data);
        transfer.collect(&resident.wave, second_operand..self.operands.end, &mut data[2..]);
        let request = transfer.request(resident.wave.exec());
        let mut reached_only_lds = false;
        match self.addressing {
            Addressing::Flat => reached_only_lds = self.access_flat(request, &mut data, resident, shared)?,
            Addressing::Global => global::access(
                shared.memory,
                request,
                &self.addresses(&resident.wave),
                &mut data,
                &mut shared.counters,
            )?,
            Addressing::Scratch => {
                let offsets = self.addresses(&resident.wave).map(|address| address as u32);
                access_scratch(request, &offsets, &mut data, resident, shared)?;
            }
            Addressing::Buffer { has_index, has_offset } => {
                self.access_buffer(request, has_index, has_offset, &mut data, resident, shared)?
            }
        }
        if self.loads_to_lds {
            transfer.extend_sign(&mut data);
            return self.write_to_lds(request, &mut data, resident, shared);
        }
        transfer.deliver(&mut data, &mut resident.wave, self.writes(), shared.program.has_sram_ecc);
        if !reached_only_lds {
            resident.waits.issue(Queue::VectorMemory, self.writes(), resident.current);
        }
        Ok(())
    }

    fn addresses(&self, wave: &Wave) -> Addresses {
        let mut addresses = [self.scalar.read(wave, 0).wrapping_add_signed(self.offset.into()); LANES];
        for (register, shift) in self.address.clone().zip([0, 32]) {
            for (address, &part) in addresses.iter_mut().zip(wave.vector(register)) {
                *address = address.wrapping_add(u64::from(part) << shift);
            }
        }
        addresses
    }

    /// Returns whether all lanes went to LDS, so that vmcnt cannot be relied on to count it.
    fn access_flat(
        &self,
        request: Request,
        data: &mut Data,
        resident: &mut Resident,
        shared: &mut Shared,
    ) -> Outcome<bool> {
        let addresses = self.addresses(&resident.wave);
        let offsets = addresses.map(|address| address as u32);
        // The register chooses the memory, before the instruction's offset is added.
        let high = resident.wave.vector(self.address.start + 1);
        let within = |base: u64| request.lanes & lanes_where(|lane| u64::from(high[lane]) == base >> 32);
        let (in_lds, in_scratch) = (within(SHARED_BASE), within(PRIVATE_BASE));
        let part = |lanes| Request { lanes, ..request };
        global::access(
            shared.memory,
            part(request.lanes & !in_lds & !in_scratch),
            &addresses,
            data,
            &mut shared.counters,
        )?;
        if in_scratch != 0 {
            access_scratch(part(in_scratch), &offsets, data, resident, shared)?;
        }
        if in_lds != 0 {
            let ticket = resident.waits.issue(Queue::Lds, self.writes(), resident.current);
            shared.lds.access(part(in_lds), &offsets, data, resident, ticket, &mut shared.counters)?;
        }
        Ok(in_lds != 0 && in_lds == request.lanes)
    }

    /// Beyond the buffer's size, loads give zero and stores do nothing. That is decided for each word of an access.
    fn access_buffer(
        &self,
        request: Request,
        has_index: bool,
        has_offset: bool,
        data: &mut Data,
        resident: &mut Resident,
        shared: &mut Shared,
    ) -> Outcome {
        let wave = &resident.wave;
        let (resource, scalar) = (Resource::read(wave, self.resource.start), self.scalar.read(wave, 0));
        let offsets = if has_offset { *wave.vector(self.address.end - 1) } else { [0; LANES] };
        let offsets = offsets.map(|offset| offset.wrapping_add_signed(self.offset));
        if resource.is_swizzled {
            if !resource.adds_lane_to_index || has_index || resource.base >> 32 != 0 {
                let message = "swizzled buffers other than the kernel's scratch are not simulated";
                return Err(Fault::new(ErrorKind::UnknownInstruction, message));
            }
            // The scalar part counts the bytes of all lanes.
            let start = ((resource.base + scalar) / LANES as u64) as u32;
            return access_scratch(request, &offsets.map(|offset| offset.wrapping_add(start)), data, resident, shared);
        }
        let mut addresses = offsets.map(|offset| resource.base + scalar + u64::from(offset));
        let mut room = offsets.map(|offset| resource.size.saturating_sub(scalar + u64::from(offset)));
        if resource.stride != 0 && (has_index || resource.adds_lane_to_index) {
            for lane in 0..LANES {
                let index = if has_index { wave.vector(self.address.start)[lane].into() } else { 0 };
                let added = if resource.adds_lane_to_index { lane as u64 } else { 0 };
                addresses[lane] += (index + added) * resource.stride;
                room[lane] = if resource.adds_lane_to_index || index < resource.size { u64::MAX } else { 0 };
            }
        }
        let with_room = |bytes: u32| request.lanes & lanes_where(|lane| room[lane] >= bytes.into());
        let whole = with_room(request.bytes);
        global::access(shared.memory, Request { lanes: whole, ..request }, &addresses, data, &mut shared.counters)?;
        if whole == request.lanes {
            return Ok(());
        }
        if self.is_atomic() {
            lanes_of(!whole).for_each(|lane| (data[0][lane], data[1][lane]) = (0, 0));
            return Ok(());
        }
        for word in 1..request.bytes / 4 {
            let partial = Request { bytes: 4, lanes: with_room(4 * word) & !whole, ..request };
            global::access(shared.memory, partial, &addresses, &mut data[word as usize - 1..], &mut shared.counters)?;
            addresses = addresses.map(|address| address + 4);
        }
        Ok(())
    }

    /// Lanes write one after another from M0 on: a word each, or 16 bytes for anything wider.
    fn write_to_lds(&self, load: Request, data: &mut Data, resident: &mut Resident, shared: &mut Shared) -> Outcome {
        let ticket = resident.waits.issue(Queue::VectorMemory, 0..0, resident.current);
        let store = Request { action: Action::Store, bytes: load.bytes.max(4), ..load };
        let start = (resident.wave.m0() & 0x3ffff).wrapping_add_signed(self.offset);
        let offsets = std::array::from_fn(|lane| start.wrapping_add(lane as u32 * store.bytes.next_power_of_two()));
        shared.lds.access(store, &offsets, data, resident, ticket, &mut shared.counters)
    }
}

fn access_scratch(
    request: Request,
    offsets: &Lanes,
    data: &mut Data,
    resident: &mut Resident,
    shared: &mut Shared,
) -> Outcome {
    shared.counters.scratch_bytes += request.total_bytes();
    resident.scratch.access(request, offsets, data)
}
