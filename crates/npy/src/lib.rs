//! Internal to Tilery, with no stable API: reads and writes NumPy's `.npy` and `.npz` files.
//!
//! NumPy has no bf16 and no small floats, so those are raw bytes, as `ml_dtypes` saves them.
//! An integer of an odd width is stored as the next wider one.

pub mod npz;

use std::io::{self, Read, Write};
use std::ops::Range;
use tilery_abi::hal::element::{BOOLEAN, INTEGER, SIGNED, UNSIGNED};
use tilery_runtime::{ElementType, Number, Tensor};

/// The error is a phrase; the caller says which file it is about.
pub type Reading<T> = Result<T, String>;

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 1 << 20;
/// Twice what NumPy allows.
const MAX_RANK: usize = 128;
const DATA_ALIGNMENT: usize = 64;
const RAW_BYTE: &str = "V1";
const DAMAGED: &str = "its header is damaged";
const TRUNCATED: &str = "the file is truncated";

const TYPES: [(&str, ElementType); 15] = [
    ("b1", ElementType::BOOL),
    ("i1", ElementType::I8),
    ("i2", ElementType::I16),
    ("i4", ElementType::I32),
    ("i8", ElementType::I64),
    ("u1", ElementType::U8),
    ("u2", ElementType::U16),
    ("u4", ElementType::U32),
    ("u8", ElementType::U64),
    ("f2", ElementType::F16),
    ("f4", ElementType::F32),
    ("f8", ElementType::F64),
    ("c8", ElementType::COMPLEX_F32),
    ("c16", ElementType::COMPLEX_F64),
    ("V2", ElementType::BF16),
];

struct Header<'a> {
    descr: &'a str,
    column_major: bool,
    shape: Vec<usize>,
}

/// Reads `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
fn parse_header(text: &str) -> Option<Header<'_>> {
    const QUOTES: [char; 2] = ['\'', '"'];
    let value = |key| Some(text.split_once(key)?.1.split_once(':')?.1.trim_start());
    let sizes = value("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',');
    // Python 2 wrote long integers as `3L`.
    let sizes = sizes.map(|size| size.trim().trim_end_matches('L'));
    Some(Header {
        descr: value("descr")?.strip_prefix(QUOTES).map_or(Some("records"), |rest| rest.split(QUOTES).next())?,
        column_major: match value("fortran_order")?.split([',', '}']).next()?.trim() {
            "True" => true,
            "False" => false,
            _ => return None,
        },
        shape: sizes.filter(|size| !size.is_empty()).map(|size| size.parse().ok()).collect::<Option<_>>()?,
    })
}

/// What a file holds, and how.
pub struct Layout {
    /// Of the tensor that [`read`] gives.
    pub element_type: ElementType,
    pub shape: Vec<usize>,
    stored: ElementType,
    big_endian: bool,
    column_major: bool,
}

impl Layout {
    /// Whether the bytes of the file are those of the tensor.
    pub fn is_plain(&self) -> bool {
        let uses_all_bits = self.stored != ElementType::BOOL && self.stored.bits() >= 8;
        self.stored == self.element_type && uses_all_bits && !self.big_endian && !self.column_major
    }
}

fn fill(file: &mut impl Read, bytes: &mut [u8]) -> Reading<()> {
    let ended = |error: &io::Error| error.kind() == io::ErrorKind::UnexpectedEof;
    file.read_exact(bytes).map_err(|error| if ended(&error) { TRUNCATED.to_string() } else { error.to_string() })
}

/// Reads up to the data. See [`read`] for the arguments.
pub fn read_layout(file: &mut impl Read, file_size: Option<u64>, wanted: Option<ElementType>) -> Reading<Layout> {
    let (mut start, mut length) = ([0; 8], [0; 4]);
    fill(file, &mut start)?;
    if !start.starts_with(MAGIC) {
        return Err("this is not a .npy file; give raw bytes with their type, as in 2x2xf32=@file".into());
    }
    let length_bytes = match start[6] {
        1 => 2,
        2 | 3 => 4,
        version => return Err(format!("it has version {version} of NumPy's format, and only 1 to 3 are known")),
    };
    fill(file, &mut length[..length_bytes])?;
    let length = Some(u32::from_le_bytes(length) as usize).filter(|&length| length <= MAX_HEADER_BYTES);
    let mut text = vec![0; length.ok_or(DAMAGED)?];
    fill(file, &mut text)?;
    let text = String::from_utf8_lossy(&text);
    let Header { descr, column_major, shape } = parse_header(&text).ok_or(DAMAGED)?;
    if shape.len() > MAX_RANK {
        return Err(format!("it has {} dimensions, and a tensor may have {MAX_RANK}", shape.len()));
    }
    let stored = match descr.trim_start_matches(['<', '>', '|', '=']) {
        "f1" => "f8E5M2".parse().map_err(|error: tilery_runtime::Error| error.to_string())?,
        RAW_BYTE => wanted.filter(|&ty| ty.size() == 1 && numpy_code(ty).is_none()).ok_or(
            "it holds raw bytes, which only a tensor of small floats or sub-byte integers can take from a .npy file",
        )?,
        code => {
            let row = TYPES.iter().find(|row| row.0 == code);
            row.ok_or_else(|| format!("it holds NumPy's '{descr}', which is not a type of numbers"))?.1
        }
    };
    let needed = shape.iter().fold(stored.size() as u64, |bytes, &size| bytes.saturating_mul(size as u64));
    if file_size.is_some_and(|size| size < needed) {
        return Err(TRUNCATED.into());
    }
    let is_narrowed = |&ty: &_| numpy_code(ty).is_none() && wider_integer(ty).is_some_and(|wide| wide.matches(stored));
    let element_type = wanted.filter(is_narrowed).unwrap_or(stored);
    Ok(Layout { element_type, shape, stored, big_endian: descr.starts_with('>'), column_major })
}

/// `file_size` lets a truncated file be refused before memory is asked for. `wanted` says what raw bytes are.
pub fn read(file: &mut impl Read, file_size: Option<u64>, wanted: Option<ElementType>) -> Reading<Tensor> {
    let Layout { element_type, shape, stored, big_endian, column_major } = read_layout(file, file_size, wanted)?;
    let mut tensor = Tensor::zeros(stored, &shape).map_err(|error| error.to_string())?;
    let bytes = tensor.bytes_mut().map_err(|error| error.to_string())?;
    fill(file, bytes)?;
    if big_endian {
        bytes.chunks_mut(stored.component().size()).for_each(<[u8]>::reverse);
    }
    if stored == ElementType::BOOL {
        // To NumPy any byte but zero is true.
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    } else if stored.bits() < 8 {
        // The spare bits of a raw byte are no part of its value.
        bytes.iter_mut().for_each(|byte| *byte &= (1 << stored.bits()) - 1);
    }
    if column_major {
        to_row_major(bytes, &shape, stored.size());
    }
    if element_type == stored { Ok(tensor) } else { narrowed(&tensor, element_type) }
}

fn numpy_code(ty: ElementType) -> Option<&'static str> {
    TYPES.iter().find(|row| row.1.matches(ty)).map(|row| row.0)
}

/// An integer without a sign may be given either way.
pub fn integer_range(ty: ElementType) -> Range<i128> {
    let half = 1i128 << (ty.bits() - 1);
    match ty.kind() {
        BOOLEAN => 0..2,
        SIGNED => -half..half,
        UNSIGNED => 0..2 * half,
        _ => -half..2 * half,
    }
}

/// The integer that fills the bytes of this one.
fn wider_integer(ty: ElementType) -> Option<ElementType> {
    let prefix = [(INTEGER, "i"), (SIGNED, "si"), (UNSIGNED, "ui")].into_iter().find(|row| row.0 == ty.kind())?.1;
    format!("{prefix}{}", 8 * ty.size()).parse().ok()
}

fn integer_bytes(values: impl Iterator<Item = Number>, size: usize, mask: i128) -> Vec<u8> {
    let value = |number| if let Number::Integer(value) = number { value & mask } else { 0 };
    values.flat_map(|number| value(number).to_le_bytes().into_iter().take(size)).collect()
}

fn narrowed(tensor: &Tensor, odd: ElementType) -> Reading<Tensor> {
    let fits = |number: &Number| matches!(number, Number::Integer(value) if integer_range(odd).contains(value));
    if let Some(number) = tensor.numbers().find(|number| !fits(number)) {
        return Err(format!("it holds {number}, which is not a value of {odd}"));
    }
    let bytes = integer_bytes(tensor.numbers(), odd.size(), (1 << odd.bits()) - 1);
    Tensor::from_bytes(odd, tensor.shape(), &bytes).map_err(|error| error.to_string())
}

fn to_row_major(bytes: &mut [u8], shape: &[usize], element_size: usize) {
    let columns = bytes.to_vec();
    for (index, element) in bytes.chunks_mut(element_size).enumerate() {
        let step = |(rest, source): (usize, usize), &size: &usize| (rest / size, source * size + rest % size);
        let (_, source) = shape.iter().rev().fold((index, 0), step);
        element.copy_from_slice(&columns[source * element_size..][..element_size]);
    }
}

pub fn write(tensor: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    write_header(tensor.element_type(), tensor.shape(), out)?;
    write_elements(tensor, out)
}

pub fn write_header(ty: ElementType, shape: &[usize], out: &mut dyn Write) -> io::Result<()> {
    let unknown = || io::Error::other(format!("NumPy has no type for {ty}; name a .bin file for the raw bytes"));
    let code =
        numpy_code(wider_integer(ty).unwrap_or(ty)).or(ty.small_float().map(|_| RAW_BYTE)).ok_or_else(unknown)?;
    let order = if ty.size() == 1 { '|' } else { '<' };
    let sizes: String = shape.iter().map(|size| format!("{size},")).collect();
    let header = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    // The magic, the version and the length come before it, and a newline after.
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(DATA_ALIGNMENT) - before;
    let length_bytes = u16::try_from(length).map_err(|_| io::Error::other("the rank is too high"))?.to_le_bytes();
    out.write_all(&[MAGIC, &[1, 0], &length_bytes].concat())?;
    writeln!(out, "{header:0$}", length - 1)
}

pub fn write_elements(tensor: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    let ty = tensor.element_type();
    match wider_integer(ty).filter(|&wider| wider != ty) {
        Some(_) => out.write_all(&integer_bytes(tensor.numbers(), ty.size(), -1)),
        None => out.write_all(tensor.bytes()),
    }
}
