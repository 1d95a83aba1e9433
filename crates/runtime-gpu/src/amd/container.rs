//! The three forms of an executable: IREE's HIP container, its AMDGPU container, and a code object alone.

use super::code_object::{self, Argument, CodeObject};
use crate::exports::{Export, Layout};
use crate::frame::number_at;
use tilery_runtime::driver::Kernel;

const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

const LAYOUTS: [Layout; 2] = [
    Layout::HIP,
    Layout {
        magic: b"AMD1",
        name: "amdgpu",
        exports: 1,
        images: 2,
        image: None,
        kernel: 0,
        workgroup_size: 1,
        dynamic_bytes: None,
        debug_info: None,
        constants: 2,
    },
];

pub struct Executable<'a> {
    /// `hip`, `amdgpu` or `hsaco`.
    pub container: &'static str,
    pub images: Vec<Image<'a>>,
    pub exports: Vec<Export>,
}

pub struct Image<'a> {
    pub bytes: &'a [u8],
    /// `None` for a bundle of SPIR-V, which HIP compiles as it loads it.
    pub object: Option<CodeObject>,
}

impl<'a> Executable<'a> {
    /// The error says what is wrong with "it".
    pub fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let mut executable = match LAYOUTS.iter().find(|layout| bytes.starts_with(layout.magic)) {
            Some(layout) => Self::contained(bytes, layout)?,
            None => Self::raw(bytes)?,
        };
        for export in &mut executable.exports {
            export.bind(&executable.images).map_err(|why| format!("its kernel {:?} {why}", export.kernel.name))?;
        }
        Ok(executable)
    }

    /// The target id of its machine code, if it has any.
    pub fn target(&self) -> Option<&str> {
        self.images.iter().find_map(|image| Some(&*image.object.as_ref()?.target))
    }

    /// What its code object says of an export.
    pub fn resources(&self, export: &Export) -> Option<&code_object::Kernel> {
        self.images[export.image].object.as_ref()?.kernels.iter().find(|kernel| kernel.name == export.kernel.name)
    }

    fn raw(bytes: &'a [u8]) -> Result<Self, String> {
        let object = CodeObject::read(bytes)?;
        let export = |kernel: &code_object::Kernel| {
            let unstated = || {
                format!("its kernel {:?} states no reqd_work_group_size, and it has no container to do so", kernel.name)
            };
            let writes: Vec<bool> =
                (kernel.arguments.iter())
                    .map_while(|argument| {
                        if let Argument::Pointer { is_read_only } = argument { Some(!is_read_only) } else { None }
                    })
                    .collect();
            let (name, constants) = (kernel.name.clone(), kernel.arguments.len() - writes.len());
            let workgroup_size = kernel.workgroup_size.ok_or_else(unstated)?;
            Ok(Export {
                kernel: Kernel { name, flops: String::new(), writes, constants },
                image: 0,
                workgroup_size,
                dynamic_bytes: 0,
                source_name: String::new(),
            })
        };
        let exports = object.kernels.iter().map(export).collect::<Result<_, String>>()?;
        Ok(Self { container: "hsaco", images: vec![Image { bytes, object: Some(object) }], exports })
    }

    fn contained(bytes: &'a [u8], layout: &Layout) -> Result<Self, String> {
        let (images, exports) = layout.read(bytes)?;
        let images = images.into_iter().map(Image::read).collect::<Result<_, _>>()?;
        Ok(Self { container: layout.name, images, exports })
    }
}

impl<'a> Image<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, String> {
        if !bytes.starts_with(BUNDLE_MAGIC) {
            return Ok(Self { bytes, object: Some(CodeObject::read(bytes)?) });
        }
        check_bundle(bytes).ok_or("a part of its bundle lies outside it")?;
        Ok(Self { bytes, object: None })
    }
}

/// A bundle has a count, and for each entry an offset, a size, and a name after its length.
fn check_bundle(bytes: &[u8]) -> Option<()> {
    let mut at = BUNDLE_MAGIC.len() + 8;
    for _ in 0..number_at(bytes, BUNDLE_MAGIC.len())? {
        let [offset, size, name] = [0, 8, 16].map(|field| usize::try_from(number_at(bytes, at + field)?).ok());
        bytes.get(offset?..)?.get(..size?)?;
        at += 24 + bytes.get(at + 24..)?.get(..name?)?.len();
    }
    Some(())
}

impl Export {
    /// Finds its kernel, and checks that this takes what a launch will give it.
    fn bind(&mut self, images: &[Image]) -> Result<(), String> {
        let (bindings, constants, size) = (self.kernel.writes.len(), self.kernel.constants, self.workgroup_size);
        self.check_counts()?;
        if self.dynamic_bytes != 0 {
            return Err("asks for LDS when it is launched, which is not supported".into());
        }
        if images.get(self.image).ok_or("is in no code object")?.object.is_none() {
            return Ok(());
        }
        // The AMDGPU container names a descriptor, which may be in any of its images.
        let kernels = images.iter().enumerate().skip(self.image).flat_map(|(place, image)| {
            image.object.iter().flat_map(|object| &object.kernels).map(move |kernel| (place, kernel))
        });
        let found = kernels.into_iter().find(|(_, kernel)| [&kernel.name, &kernel.symbol].contains(&&self.kernel.name));
        let (image, kernel) = found.ok_or("is in no code object")?;
        (self.image, self.kernel.name) = (image, kernel.name.clone());
        let is_as_stated = |(place, argument): (usize, &Argument)| match argument {
            Argument::Pointer { .. } => place < bindings,
            other => *other == Argument::Word && place >= bindings,
        };
        if kernel.arguments.len() != bindings + constants || !kernel.arguments.iter().enumerate().all(is_as_stated) {
            return Err(self.wrong_arguments());
        }
        if self.threads() > kernel.most_threads || kernel.workgroup_size.is_some_and(|assumed| assumed != size) {
            return Err(format!("was not compiled for workgroups of {size:?}"));
        }
        Ok(())
    }
}
