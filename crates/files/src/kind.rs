//! Names the files that people give in place of a model, a module, weights or a tensor.

use std::fmt;

/// What a file is, by its first bytes. It displays as a sentence that says so, with its advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Empty,
    LfsPointer,
    WebPage,
    Json,
    Zip,
    Tar,
    /// With what the file is, in full.
    Compressed(&'static str),
    PyTorch,
    Pickle,
    MlirBytecode,
    Module,
    Npy,
    Npz,
    Safetensors,
    Gguf,
    Irpa,
    Ggml,
    Hdf5,
    TensorFlowLite,
}

const MAGICS: &[(&[u8], Kind)] = &[
    (b"ML\xefR", Kind::MlirBytecode),
    (b"\x93NUMPY", Kind::Npy),
    (b"GGUF", Kind::Gguf),
    (b"IRPA", Kind::Irpa),
    (b"lmgg", Kind::Ggml),
    (b"fmgg", Kind::Ggml),
    (b"tjgg", Kind::Ggml),
    (b"\x89HDF", Kind::Hdf5),
    (b"\x80\x02\x8a\x0al\xfc\x9cF", Kind::PyTorch),
    (b"PK\x05\x06", Kind::Zip),
    (b"\x1f\x8b\x08", Kind::Compressed("compressed with gzip")),
    (b"\xfd7zXZ\0", Kind::Compressed("compressed with xz")),
    (b"\x28\xb5\x2f\xfd", Kind::Compressed("compressed with zstd")),
    (b"BZh91AY", Kind::Compressed("compressed with bzip2")),
    (b"7z\xbc\xaf", Kind::Compressed("a 7-Zip archive")),
    (b"Rar!\x1a", Kind::Compressed("a RAR archive")),
];

/// Text could have these by chance, so they count only in a binary file.
const LATER_MAGICS: &[(usize, &[u8], Kind)] = &[
    (4, b"IREE", Kind::Module),
    (8, b"IREE", Kind::Module),
    (4, b"TFL3", Kind::TensorFlowLite),
    (4, b"\0\0\0\0{\"", Kind::Safetensors),
    (257, b"ustar", Kind::Tar),
];

const TEXT_STARTS: &[(&[u8], Kind)] = &[
    (b"version https://git-lfs", Kind::LfsPointer),
    (b"<!doctype", Kind::WebPage),
    (b"<html", Kind::WebPage),
    (b"<head", Kind::WebPage),
    (b"<!--", Kind::WebPage),
    (b"<?xml", Kind::WebPage),
];

impl Kind {
    /// So many bytes tell the kind.
    pub const TELLING_BYTES: usize = 512;

    /// `None` for ONNX's messages, MLIR text, and all that is not known.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let start = &bytes[..bytes.len().min(Self::TELLING_BYTES)];
        let has = |offset: usize, magic: &[u8]| start.get(offset..).is_some_and(|rest| rest.starts_with(magic));
        match start {
            [] => Some(Self::Empty),
            [b'P', b'K', 3, 4, ..] => Some(Self::of_zip(start)),
            _ => (MAGICS.iter().find(|row| has(0, row.0)).map(|row| row.1))
                .or_else(|| LATER_MAGICS.iter().find(|row| has(row.0, row.1) && start.contains(&0)).map(|row| row.2))
                .or_else(|| matches!(start, [0x80, 2..=5, ..]).then_some(Self::Pickle))
                .or_else(|| Self::of_text(start)),
        }
    }

    /// By the name of the first member.
    fn of_zip(start: &[u8]) -> Self {
        let [.., low, high, _, _] = *start.first_chunk().unwrap_or(&[0; 30]);
        let name = start.get(30..30 + usize::from(u16::from_le_bytes([low, high]))).unwrap_or_default();
        let has = |part: &[u8]| name.windows(part.len()).any(|window| window == part);
        match name {
            b"module.fb" => Self::Module,
            _ if name.ends_with(b".npy") => Self::Npz,
            _ if name.ends_with(b".pkl") || has(b"/data/") && !has(b".") || has(b"/.data/") => Self::PyTorch,
            _ => Self::Zip,
        }
    }

    fn of_text(start: &[u8]) -> Option<Self> {
        let text = start.strip_prefix(crate::text::UTF8_MARK).unwrap_or(start).trim_ascii_start();
        if text.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"")) {
            return Some(Self::Json);
        }
        let begins = |prefix: &[u8]| text.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix));
        TEXT_STARTS.iter().find(|row| begins(row.0)).map(|row| row.1)
    }

    /// Whether it is what a download that went wrong leaves.
    pub fn is_failed_download(self) -> bool {
        matches!(self, Self::Empty | Self::LfsPointer | Self::WebPage)
    }

    /// Whether raw numbers could well start in the same way.
    pub fn may_be_chance(self) -> bool {
        matches!(self, Self::Json | Self::Pickle | Self::Safetensors)
    }

    /// What follows "it is".
    pub fn what(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::LfsPointer => "a Git LFS pointer, not the file itself",
            Self::WebPage => "a web page",
            Self::Json => "JSON",
            Self::Zip => "a ZIP archive",
            Self::Tar => "a tar archive",
            Self::Compressed(what) => what,
            Self::PyTorch => "a PyTorch checkpoint",
            Self::Pickle => "a Python pickle, such as a PyTorch checkpoint",
            Self::MlirBytecode => "MLIR bytecode",
            Self::Module => "a compiled module",
            Self::Npy => "a NumPy array",
            Self::Npz => "an archive of NumPy arrays",
            Self::Safetensors => "a file of weights (safetensors)",
            Self::Gguf => "a file of weights (GGUF)",
            Self::Irpa => "a file of weights (IRPA)",
            Self::Ggml => "in a ggml format that is older than GGUF",
            Self::Hdf5 => "an HDF5 file, such as a Keras model",
            Self::TensorFlowLite => "a TensorFlow Lite model",
        }
    }

    /// How to get a file that Tilery reads, or where this one belongs.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Empty => "its download or export may have been truncated, so make it again",
            Self::LfsPointer => "`git lfs pull` fetches the file",
            Self::WebPage => {
                "download it again, from the address of the file itself (on Hugging Face, /resolve/ and not /blob/)"
            }
            Self::Json => "it may be a server's message or a model's settings, so check which file you need",
            Self::Zip | Self::Tar | Self::Compressed(_) => "unpack it first",
            Self::PyTorch | Self::Pickle => {
                "loading it would run code, so export a model with torch.onnx.export, weights with \
                 safetensors.torch.save_file, or a tensor with numpy.save"
            }
            Self::MlirBytecode => {
                "save it as text: in JAX, `exported.mlir_module()` or `lowered.as_text()`; \
                 or convert it with `stablehlo-translate --deserialize`, `iree-opt` or `mlir-opt`"
            }
            Self::Module => "`tilery run` calls it",
            Self::Npy | Self::Npz => "--input=@FILE and `tilery params create NAME=@FILE` take it",
            Self::Safetensors | Self::Gguf | Self::Irpa => {
                "--parameters gives it to a model, and `tilery params extract` takes arrays out of it"
            }
            Self::Ggml => "convert it to GGUF",
            Self::Hdf5 | Self::TensorFlowLite => "convert it to ONNX",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it is {}; {}", self.what(), self.advice())
    }
}

#[test]
fn programs_and_numbers_have_no_kind() {
    for text in ["module {}", "// a IREE b", "{-# dialect_resources: {} #-}", "\n", "\u{8}\u{7}\u{12}\0"] {
        assert_eq!(Kind::of(text.as_bytes()), None, "{text}");
    }
}
