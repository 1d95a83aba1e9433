//! IREE's container `vulkan-spirv-fb`: shaders, and the layouts of their pipelines. Its bytes are not trusted.

use super::shader::Shader;
use crate::frame::{self, FLOPS_SLOT, MISPLACED};
use tilery_abi::hal::{MAX_DISPATCH_BINDINGS, MAX_DISPATCH_CONSTANTS};
use tilery_abi::module::ReadError;
use tilery_abi::module::table::Table;
use tilery_runtime::driver::Kernel;

const MAGIC: &[u8] = b"VKE1";
const STORAGE_BUFFER: u32 = 7;

pub struct Executable {
    pub shaders: Vec<Shader>,
    pub exports: Vec<Export>,
}

pub struct Export {
    pub kernel: Kernel,
    pub shader: usize,
    pub workgroup_size: [u32; 3],
    /// What the compiler took for granted, if anything.
    pub subgroup_size: Option<u32>,
}

/// The container's tables, which refer to each other by their places.
struct Tables<'a> {
    pipelines: Vec<Pipeline>,
    /// For each descriptor set, how many bindings it has, if they are storage buffers that are numbered from 0.
    sets: Vec<Option<usize>>,
    layouts: Vec<Layout>,
    shaders: Vec<&'a [u8]>,
}

struct Pipeline {
    shader: usize,
    name: String,
    layout: usize,
    subgroup_size: u32,
    takes_addresses: bool,
    flops: String,
}

struct Layout {
    sets: Vec<u32>,
    /// Of each range of push constants: its stages, offset and size.
    ranges: Vec<u32>,
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

impl Executable {
    /// The error says what is wrong with "it".
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if !bytes.starts_with(MAGIC) {
            return Err("it is no container for Vulkan".into());
        }
        let buffer = frame::contents(bytes)?;
        let tables = buffer.root().and_then(Tables::read).map_err(|_| MISPLACED)?;
        let shaders = tables.shaders.iter().map(|code| Shader::read(words(code))).collect::<Result<Vec<_>, _>>()?;
        let export = |pipeline: &Pipeline| {
            tables.export(pipeline, &shaders).map_err(|why| format!("its kernel {:?} {why}", pipeline.name))
        };
        Ok(Self { exports: tables.pipelines.iter().map(export).collect::<Result<_, _>>()?, shaders })
    }
}

impl<'a> Tables<'a> {
    fn read(root: Table<'_, 'a>) -> Result<Self, ReadError> {
        let pipelines = root.each(0, |table| {
            Ok(Pipeline {
                shader: table.u32(0)? as usize,
                name: table.text(1)?,
                layout: table.u32(2)? as usize,
                subgroup_size: table.u32(3)?,
                takes_addresses: table.scalar::<1>(5)? != [0],
                flops: table.text(FLOPS_SLOT)?,
            })
        })?;
        let sets = root.each(1, |set| {
            let bindings = set.each(0, |binding| Ok([binding.u32(0)?, binding.u32(1)?, binding.u32(2)?]))?;
            let is_plain = bindings.iter().zip(0..).all(|(binding, place)| *binding == [place, STORAGE_BUFFER, 1]);
            Ok(is_plain.then_some(bindings.len()))
        })?;
        let layouts = root.each(2, |layout| {
            let (sets, ranges) = (layout.vector(0, 4)?, layout.vector(1, 12)?);
            Ok(Layout { sets: words(sets.unwrap_or_default()), ranges: words(ranges.unwrap_or_default()) })
        })?;
        let shaders = root.each(3, |shader| Ok(shader.vector(0, 4)?.unwrap_or_default()))?;
        Ok(Self { pipelines, sets, layouts, shaders })
    }

    /// Checks that the shader takes what a dispatch will give it.
    fn export(&self, pipeline: &Pipeline, shaders: &[Shader]) -> Result<Export, String> {
        if pipeline.takes_addresses {
            return Err("takes addresses of buffers in place of descriptors, which is not supported".into());
        }
        let layout = self.layouts.get(pipeline.layout).ok_or("has no layout")?;
        let bindings = match layout.sets[..] {
            [] => Some(0),
            [set] => self.sets.get(set as usize).copied().flatten(),
            _ => None,
        };
        let bindings = bindings.ok_or("must have one descriptor set, of storage buffers that are numbered from 0")?;
        let constants = match layout.ranges[..] {
            [] => 0,
            [_, 0, bytes] if bytes.is_multiple_of(4) => bytes as usize / 4,
            _ => return Err("must have one range of push constants, of whole words from offset 0".into()),
        };
        let shader = shaders.get(pipeline.shader).ok_or("is in no shader")?;
        let size = *shader.entry_points.get(&pipeline.name).ok_or("is in no shader")?;
        if bindings > MAX_DISPATCH_BINDINGS || constants > MAX_DISPATCH_CONSTANTS || size.contains(&0) {
            return Err(format!("cannot have {bindings} bindings, {constants} constants and workgroups of {size:?}"));
        }
        let last_binding = shader.writes.keys().next_back();
        if last_binding.is_some_and(|&last| last as usize >= bindings) || shader.constant_bytes > 4 * constants as u64 {
            return Err(format!("uses more than its {bindings} bindings and {constants} constants"));
        }
        let writes = (0..bindings as u32).map(|binding| shader.writes.get(&binding) == Some(&true)).collect();
        Ok(Export {
            kernel: Kernel { name: pipeline.name.clone(), flops: pipeline.flops.clone(), writes, constants },
            shader: pipeline.shader,
            workgroup_size: size,
            subgroup_size: Some(pipeline.subgroup_size).filter(|&size| size != 0),
        })
    }
}
