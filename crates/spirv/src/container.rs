//! IREE's format `vulkan-spirv-fb`: a header, and a FlatBuffer of pipelines, their layouts and their shaders.

use crate::Shader;
use flatbuffers::{FlatBufferBuilder, Push, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot};
use rspirv::spirv;
use tilery_dialects::hal::references::name_of;
use tilery_ir::{Ir, Result};

const IDENTIFIER: &str = "VKE1";
/// Before the FlatBuffer: its identifier, a version of 0 in 32 bits, and its size in 64.
const HEADER_BYTES: usize = 64;
/// A field of a pipeline that is ours, beyond those that IREE reads.
const FLOPS_FIELD: u16 = 15;
const SPIRV_HEADER_WORDS: usize = 5;
/// Vulkan's numbers for a type of descriptor and a stage.
const STORAGE_BUFFER: u32 = 7;
const COMPUTE_STAGE: u32 = 0x20;

type Table = WIPOffset<TableFinishedWIPOffset>;

/// The stages, the offset and the size of push constants.
struct Range([u32; 3]);

impl Push for Range {
    type Output = [u32; 3];

    #[allow(unsafe_code)]
    unsafe fn push(&self, bytes: &mut [u8], _: usize) {
        bytes[..size_of::<Self>()].copy_from_slice(self.0.map(u32::to_le_bytes).as_flattened());
    }
}

fn entry_point(words: &[u32]) -> Option<String> {
    let mut rest = words.get(SPIRV_HEADER_WORDS..)?;
    loop {
        let (instruction, after) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        if instruction.first()? & 0xffff == spirv::Op::EntryPoint as u32 {
            let bytes = instruction.get(3..)?.iter().flat_map(|word| word.to_le_bytes());
            return String::from_utf8(bytes.take_while(|&byte| byte != 0).collect()).ok();
        }
        rest = after;
    }
}

fn table_of<T: Copy>(out: &mut FlatBufferBuilder, fields: &[WIPOffset<T>]) -> Table {
    let start = out.start_table();
    (0..).zip(fields).for_each(|(index, &field)| out.push_slot_always(slot(index), field));
    out.end_table(start)
}

fn set_layout(out: &mut FlatBufferBuilder, bindings: u32) -> Table {
    let binding = |number: u32| {
        let start = out.start_table();
        let fields = [number, STORAGE_BUFFER, 1, COMPUTE_STAGE];
        (0..).zip(fields).for_each(|(index, field)| out.push_slot(slot(index), field, 0));
        out.end_table(start)
    };
    let bindings: Vec<Table> = (0..bindings).map(binding).collect();
    let bindings = out.create_vector(&bindings).as_union_value();
    table_of(out, &[bindings])
}

fn pipeline_layout(out: &mut FlatBufferBuilder, set: u32, constants: u32) -> Table {
    let ranges = Vec::from_iter((constants > 0).then_some(Range([COMPUTE_STAGE, 0, 4 * constants])));
    let fields = [out.create_vector(&[set]).as_union_value(), out.create_vector(&ranges).as_union_value()];
    table_of(out, &fields)
}

pub fn write(ir: &Ir, shaders: &[Shader]) -> Result<Vec<u8>> {
    let mut out = FlatBufferBuilder::new();
    let (mut pipelines, mut sets, mut layouts, mut modules) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut shapes = Vec::new();
    for (ordinal, Shader { export, words }) in shaders.iter().enumerate() {
        let shape = ["bindings", "constants"].map(|name| ir.int_attr(*export, name).unwrap_or_default() as u32);
        let layout = shapes.iter().position(|&known| known == shape).unwrap_or(shapes.len());
        if layout == shapes.len() {
            shapes.push(shape);
            sets.push(set_layout(&mut out, shape[0]));
            layouts.push(pipeline_layout(&mut out, layout as u32, shape[1]));
        }
        let code = out.create_vector(words).as_union_value();
        modules.push(table_of(&mut out, &[code]));

        let entry = entry_point(words).ok_or_else(|| ir.error(*export, "this kernel's SPIR-V has no entry point"))?;
        let (entry, name) = (out.create_string(&entry), out.create_string(&name_of(ir, *export)));
        let flops = ir.str_attr(*export, "tilery.flops").map(|flops| out.create_string(flops));
        let debug_info = table_of(&mut out, &[name]);
        let start = out.start_table();
        out.push_slot(slot(0), ordinal as u32, 0);
        out.push_slot_always(slot(1), entry);
        out.push_slot(slot(2), layout as u32, 0);
        out.push_slot_always(slot(4), debug_info);
        flops.into_iter().for_each(|flops| out.push_slot_always(slot(FLOPS_FIELD), flops));
        pipelines.push(out.end_table(start));
    }
    let lists = [pipelines, sets, layouts, modules].map(|tables| out.create_vector(&tables).as_union_value());
    let root = table_of(&mut out, &lists);
    out.finish(root, Some(IDENTIFIER));

    let mut file = [IDENTIFIER.as_bytes(), &[0; 4], &(out.finished_data().len() as u64).to_le_bytes()].concat();
    file.resize(HEADER_BYTES, 0);
    file.extend(out.finished_data());
    Ok(file)
}
