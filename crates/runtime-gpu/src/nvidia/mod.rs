//! Executables for NVIDIA GPUs: IREE's container `cuda-nvptx-fb`, which holds PTX. Its bytes are not trusted.

mod ptx;

pub use crate::exports::Export;
pub use ptx::{Entry, Ptx};

use crate::exports::Layout;

pub struct Executable<'a> {
    pub images: Vec<Ptx<'a>>,
    /// Each kernel has the name by which a module looks it up, which PTX may not allow.
    pub exports: Vec<(Export, Entry<'a>)>,
}

impl<'a> Executable<'a> {
    /// The error says what is wrong with "it".
    pub fn read(bytes: &'a [u8]) -> Result<Self, String> {
        if !bytes.starts_with(Layout::CUDA.magic) {
            return Err("it is no container for CUDA".into());
        }
        let (images, exports) = Layout::CUDA.read(bytes)?;
        let images = images.into_iter().map(Ptx::read).collect::<Result<Vec<_>, _>>()?;
        let bind = |mut export: Export| {
            let entry =
                entry_of(&export, &images).map_err(|why| format!("its kernel {:?} {why}", export.kernel.name))?;
            if !export.source_name.is_empty() {
                export.kernel.name = std::mem::take(&mut export.source_name);
            }
            Ok((export, entry))
        };
        Ok(Self { exports: exports.into_iter().map(bind).collect::<Result<_, String>>()?, images })
    }

    /// The latest chip that one of its images is for.
    pub fn target(&self) -> Option<&'a str> {
        self.images.iter().map(|image| image.target).max_by_key(|target| capability(target))
    }
}

/// Finds an export's kernel, and checks that this takes what a launch will give it.
fn entry_of<'a>(export: &Export, images: &[Ptx<'a>]) -> Result<Entry<'a>, String> {
    export.check_counts()?;
    let entry = images.get(export.image).and_then(|image| image.entries.get(&*export.kernel.name));
    let entry = entry.ok_or("is not in its PTX")?;
    let stated = [vec![8; export.kernel.writes.len()], vec![4; export.kernel.constants]].concat();
    if entry.parameter_bytes != stated { Err(export.wrong_arguments()) } else { Ok(entry.clone()) }
}

/// 90 and `a` for `sm_90a`.
fn capability(chip: &str) -> Option<(u32, &str)> {
    let rest = chip.strip_prefix("sm_")?;
    let (number, suffix) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    Some((number.parse().ok()?, suffix))
}

/// Whether PTX for one chip runs on another. It does on all later ones, unless a suffix ties it to its chip or family.
pub fn fits(code: &str, gpu: &str) -> bool {
    let (Some((wanted, suffix)), Some((present, _))) = (capability(code), capability(gpu)) else { return false };
    match suffix {
        "" => wanted <= present,
        "f" => wanted <= present && wanted / 10 == present / 10,
        _ => suffix == "a" && wanted == present,
    }
}

#[test]
fn ptx_fits_later_chips_unless_it_has_a_suffix() {
    for code in ["sm_80", "sm_90", "sm_100", "sm_100f", "sm_103a"] {
        assert!(fits(code, "sm_103"), "{code}");
    }
    for code in ["sm_120", "sm_90a", "sm_90f", "sm_100a", "sm_80x", "sm_", "gfx942", ""] {
        assert!(!fits(code, "sm_103"), "{code}");
    }
}
