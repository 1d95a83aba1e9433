//! The FlatBuffers in which IREE's drivers expect the code for a GPU. HIP's and CUDA's have the same fields.

use crate::serialize::Kernel;
use crate::translate::Launch;
use flatbuffers::{FlatBufferBuilder, Push, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot};
use tilery_dialects::hal::external::layout_slots;
use tilery_dialects::iree_gpu::Gpu;
use tilery_ir::{Ir, Result};

/// Before the FlatBuffer: its identifier, a version of 0 in 32 bits, and its size in 64.
const HEADER_BYTES: usize = 64;
/// A field of an export that is ours, beyond those that IREE reads.
const FLOPS_FIELD: u16 = 15;

type Table = WIPOffset<TableFinishedWIPOffset>;

pub struct Export {
    pub name: String,
    pub symbol: String,
    flops: String,
    pub image: usize,
    workgroup_size: Sizes,
    /// What the launcher adds to the workgroup memory that the code states.
    pub shared_bytes: u32,
    constants: u32,
    /// For each binding, 1 if it is only read.
    binding_flags: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Sizes([u32; 3]);

impl Push for Sizes {
    type Output = [u32; 3];

    #[allow(unsafe_code)]
    unsafe fn push(&self, bytes: &mut [u8], _: usize) {
        bytes[..size_of::<Self>()].copy_from_slice(self.0.map(u32::to_le_bytes).as_flattened());
    }
}

impl Export {
    pub fn of(ir: &Ir, Kernel { export, entry, .. }: &Kernel, gpu: &Gpu, image: usize, symbol: String) -> Result<Self> {
        let read_only = ir.attr(*export, "layout").map(|layout| layout_slots(layout).1).unwrap_or_default();
        Ok(Self {
            name: entry.name.clone(),
            symbol,
            flops: entry.tag.clone(),
            image,
            workgroup_size: Sizes(Launch::of(ir, *export, gpu)?.workgroup_size.map(|size| size as u32)),
            shared_bytes: entry.local_memory as u32,
            constants: entry.constants as u32,
            binding_flags: (0..entry.bindings as usize).map(|n| (read_only.get(n) == Some(&true)).into()).collect(),
        })
    }

    fn table(&self, out: &mut FlatBufferBuilder, has_modules: bool) -> Table {
        let symbol = out.create_string(&if has_modules { self.symbol.clone() } else { format!("{}.kd", self.symbol) });
        let (name, flags) = (out.create_string(&self.name), out.create_vector(&self.binding_flags));
        let flops = (!self.flops.is_empty()).then(|| out.create_string(&self.flops));
        let debug_info = table_of_one(out, name);
        let start = out.start_table();
        let [symbol_slot, size_slot, constants_slot, flags_slot, debug_slot] =
            if has_modules { [1, 2, 4, 5, 6] } else { [0, 1, 2, 3, 4] }.map(slot);
        if has_modules {
            out.push_slot(slot(0), self.image as u32, 0);
            out.push_slot(slot(3), self.shared_bytes, 0);
        }
        out.push_slot_always(symbol_slot, symbol);
        out.push_slot_always(size_slot, self.workgroup_size);
        out.push_slot(constants_slot, self.constants, 0);
        out.push_slot_always(flags_slot, flags);
        out.push_slot_always(debug_slot, debug_info);
        flops.into_iter().for_each(|flops| out.push_slot_always(slot(FLOPS_FIELD), flops));
        out.end_table(start)
    }
}

fn table_of_one<T>(out: &mut FlatBufferBuilder, field: WIPOffset<T>) -> Table {
    let start = out.start_table();
    out.push_slot_always(slot(0), field);
    out.end_table(start)
}

/// Adds the image unless it is there, as when several kernels come from one file.
pub fn place_of(images: &mut Vec<Vec<u8>>, image: Vec<u8>) -> usize {
    images.iter().position(|known| *known == image).unwrap_or_else(|| {
        images.push(image);
        images.len() - 1
    })
}

/// Only the container `AMD1` names an `isa`, and its exports do not say which image they are in.
pub fn write(identifier: &str, isa: Option<&str>, exports: &[Export], images: &[Vec<u8>]) -> Vec<u8> {
    let mut out = FlatBufferBuilder::new();
    let module = |image: &Vec<u8>| {
        let image = out.create_byte_string(image);
        table_of_one(&mut out, image)
    };
    let modules: Vec<Table> = images.iter().map(module).collect();
    let exports: Vec<Table> = exports.iter().map(|export| export.table(&mut out, isa.is_none())).collect();
    let isa = isa.map(|isa| out.create_string(isa).as_union_value());
    let lists = [exports, modules].map(|tables| out.create_vector(&tables).as_union_value());
    let start = out.start_table();
    (0..).zip(isa.into_iter().chain(lists)).for_each(|(index, field)| out.push_slot_always(slot(index), field));
    let root = out.end_table(start);
    out.finish(root, Some(identifier));

    let mut file = [identifier.as_bytes(), &[0; 4], &(out.finished_data().len() as u64).to_le_bytes()].concat();
    file.resize(HEADER_BYTES, 0);
    file.extend(out.finished_data());
    file
}
