//! The tables of IREE's containers for HIP, AMDGPU and CUDA, which list images of code and the kernels in them.

use crate::frame::{self, FLOPS_SLOT, MISPLACED};
use tilery_abi::hal::{MAX_DISPATCH_BINDINGS, MAX_DISPATCH_CONSTANTS};
use tilery_abi::module::ReadError;
use tilery_abi::module::table::Table;
use tilery_runtime::driver::Kernel;

const READ_ONLY: u8 = 1;

/// Where a container keeps its fields.
pub(crate) struct Layout {
    pub magic: &'static [u8],
    pub name: &'static str,
    pub exports: u16,
    pub images: u16,
    // Of an export. Its bindings follow its count of constants.
    pub image: Option<u16>,
    pub kernel: u16,
    pub workgroup_size: u16,
    pub dynamic_bytes: Option<u16>,
    pub constants: u16,
    pub debug_info: Option<u16>,
}

#[doc(hidden)]
pub struct Export {
    pub kernel: Kernel,
    pub image: usize,
    pub workgroup_size: [u32; 3],
    /// Workgroup memory that it asks for when it is launched.
    pub dynamic_bytes: u32,
    /// Its name in the program, if the container says that.
    pub(crate) source_name: String,
}

impl Layout {
    pub const HIP: Self = Self {
        magic: b"HIP1",
        name: "hip",
        exports: 0,
        images: 1,
        image: Some(0),
        kernel: 1,
        workgroup_size: 2,
        dynamic_bytes: Some(3),
        constants: 4,
        debug_info: None,
    };
    pub const CUDA: Self = Self { magic: b"CDA1", name: "cuda", debug_info: Some(6), ..Self::HIP };

    /// The images and the exports. The error says what is wrong with "it".
    pub fn read<'a>(&self, bytes: &'a [u8]) -> Result<(Vec<&'a [u8]>, Vec<Export>), String> {
        let buffer = frame::contents(bytes)?;
        let tables = || {
            let root = buffer.root()?;
            let images = root.each(self.images, |image| Ok(image.vector(0, 1)?.unwrap_or_default()))?;
            Ok((images, root.each(self.exports, |export| self.export(export))?))
        };
        tables().map_err(|_: ReadError| MISPLACED.into())
    }

    fn export(&self, table: Table) -> Result<Export, ReadError> {
        let (sizes, flags) = (table.scalar::<12>(self.workgroup_size)?, table.vector(self.constants + 1, 8)?);
        let kernel = Kernel {
            name: table.text(self.kernel)?,
            flops: table.text(FLOPS_SLOT)?,
            writes: flags.unwrap_or_default().iter().step_by(8).map(|flags| flags & READ_ONLY == 0).collect(),
            constants: table.u32(self.constants)? as usize,
        };
        let image = self.image.map_or(Ok(0), |slot| table.u32(slot))? as usize;
        let debug_info = self.debug_info.map_or(Ok(None), |slot| table.child(slot))?;
        Ok(Export {
            kernel,
            image,
            workgroup_size: [0, 1, 2].map(|axis| u32::from_le_bytes(sizes.as_chunks().0[axis])),
            dynamic_bytes: self.dynamic_bytes.map_or(Ok(0), |slot| table.u32(slot))?,
            source_name: debug_info.map_or(Ok(String::new()), |info| info.text(0))?,
        })
    }
}

impl Export {
    /// The error says what is wrong with its kernel.
    pub(crate) fn check_counts(&self) -> Result<(), String> {
        let (bindings, constants, size) = (self.kernel.writes.len(), self.kernel.constants, self.workgroup_size);
        if bindings > MAX_DISPATCH_BINDINGS || constants > MAX_DISPATCH_CONSTANTS || size.contains(&0) {
            return Err(format!("cannot have {bindings} bindings, {constants} constants and workgroups of {size:?}"));
        }
        Ok(())
    }

    pub(crate) fn threads(&self) -> u64 {
        self.workgroup_size.iter().fold(1, |threads: u64, &size| threads.saturating_mul(size.into()))
    }

    /// What to say of a kernel whose code takes something else.
    pub(crate) fn wrong_arguments(&self) -> String {
        let (bindings, constants) = (self.kernel.writes.len(), self.kernel.constants);
        format!("must take {bindings} pointers and then {constants} integers of 32 bits, but does not")
    }
}
