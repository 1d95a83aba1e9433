//! The LLVM IR that the user gives every kernel, and the constants that ROCm's device libraries read.

use super::CODE_OBJECT_VERSION;
use crate::toolchain::Library;
use std::path::Path;
use tilery_dialects::iree_gpu::Gpu;
use tilery_ir::{Error, Result};
use tilery_passes::outside;

pub const HOW_TO_DEFINE: &str = "list bitcode or LLVM IR that defines it in hal.executable.objects, or give it with \
                                 --link-bitcode; --bitcode-dir names the folder of ocml.bc and ockl.bc";

/// Each may call those after it.
const DEVICE_LIBRARIES: [(&str, &str); 2] = [("ocml.bc", "__ocml_"), ("ockl.bc", "__ockl_")];

pub struct Shared {
    overrides: Vec<Library>,
    device_libraries: Vec<Library>,
}

fn read(path: &Path, prefix: &'static str) -> Result<Library> {
    let name = path.display().to_string();
    outside::depends_on(path);
    let bytes = std::fs::read(path).map_err(|why| Error::new(format!("cannot read the bitcode {name}: {why}")))?;
    Ok(Library { name, bytes: bytes.into(), prefix })
}

impl Shared {
    pub fn read(gpu: &Gpu) -> Result<Self> {
        let overrides = gpu.link_bitcode().iter().map(|path| read(Path::new(path), "")).collect::<Result<_>>()?;
        let mut device_libraries = Vec::new();
        if let Some(folder) = gpu.bitcode_dir() {
            let paths = DEVICE_LIBRARIES.map(|(file, prefix)| (Path::new(folder).join(file), prefix));
            paths.iter().for_each(|(path, _)| outside::depends_on(path));
            for (path, prefix) in paths.iter().filter(|(path, _)| path.exists()) {
                device_libraries.push(read(path, prefix)?);
            }
            if device_libraries.is_empty() {
                let error = Error::new(format!("{folder} holds neither ocml.bc nor ockl.bc"));
                return Err(error.help("name the folder of ROCm's device libraries, usually its amdgcn/bitcode"));
            }
        }
        Ok(Self { overrides, device_libraries })
    }

    /// All libraries of a kernel with subgroups of `lanes`, in the order in which they are searched.
    pub fn around(&self, listed: Vec<Library>, gpu: &Gpu, lanes: i64) -> Vec<Library> {
        let bytes = platform_constants(gpu.arch(), lanes).into_bytes().into();
        let platform = Library { name: "the platform's constants".into(), bytes, prefix: "__oclc_" };
        [self.overrides.clone(), listed, self.device_libraries.clone(), vec![platform]].concat()
    }
}

/// 9402 for gfx942, whose last two digits are hexadecimal.
fn isa_version(arch: &str) -> Option<u32> {
    let digits = arch.strip_prefix("gfx")?;
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let rest = u32::from_str_radix(rest, 16).ok()?;
    Some(u32::from(major.parse::<u8>().ok()?) * 1000 + rest / 16 * 100 + rest % 16)
}

fn platform_constants(arch: &str, lanes: i64) -> String {
    let constants = [
        ("ISA_version", "i32", isa_version(arch).unwrap_or(0)),
        ("ABI_version", "i32", CODE_OBJECT_VERSION),
        ("wavefrontsize64", "i8", (lanes == 64).into()),
        ("wavefrontsize_log2", "i32", lanes.ilog2()),
        ("correctly_rounded_sqrt32", "i8", 1),
        ("daz_opt", "i8", 0),
        ("finite_only_opt", "i8", 0),
        ("unsafe_math_opt", "i8", 0),
    ];
    constants.map(|(name, ty, value)| format!("@__oclc_{name} = addrspace(4) constant {ty} {value}\n")).concat()
}
