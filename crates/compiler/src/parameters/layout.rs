//! How constants lie in parameter files, where elements of two and four bits share bytes.

use half::{bf16, f16};
use rayon::prelude::*;
use std::io::{self, Write};
use tilery_abi::hal::element::is_packed;
use tilery_ir::{Blob, Dense, FloatKind, Type};
use tilery_parameters::{Element, TensorType};

/// So many elements are converted at a time. They fill whole bytes.
const CHUNK: usize = 1 << 16;

/// `None` for elements that no file can hold.
pub(super) fn file_type(ty: &Type) -> Option<TensorType> {
    let name = if ty.element().is_index() { "i64".into() } else { ty.element().to_string() };
    let shape = ty.shape().iter().map(|&size| size as usize).collect();
    Some(TensorType { element: name.parse::<Element>().ok()?, shape })
}

fn packed_bits(ty: &Type) -> Option<usize> {
    ty.element().bits().filter(|&bits| is_packed(bits)).map(|bits| bits as usize)
}

/// Writes all elements, as `stored`. That is their own type, or a 16-bit float in which they [are exact](is_exact).
pub(super) fn write(dense: &Dense, stored: &Type, out: &mut dyn Write) -> io::Result<()> {
    let width = dense.element_bytes();
    let repeated = if dense.is_splat() { dense.data().repeat(CHUNK.min(dense.len())) } else { Vec::new() };
    for start in (0..dense.len()).step_by(CHUNK) {
        let length = CHUNK.min(dense.len() - start) * width;
        let chunk = if dense.is_splat() { &repeated[..length] } else { &dense.data()[start * width..][..length] };
        if let Some(bits) = packed_bits(dense.ty()) {
            let byte =
                |fields: &[u8]| fields.iter().rev().fold(0, |byte, field| byte << bits | field & ((1 << bits) - 1));
            out.write_all(&chunk.chunks(8 / bits).map(byte).collect::<Vec<u8>>())?;
        } else if stored != dense.ty().element() {
            out.write_all(narrowed(chunk.as_chunks().0, stored).as_flattened())?;
        } else {
            out.write_all(chunk)?;
        }
    }
    Ok(())
}

fn narrowed(singles: &[[u8; 4]], half: &Type) -> Vec<[u8; 2]> {
    match *half == Type::BF16 {
        true => singles.iter().map(|single| [single[2], single[3]]).collect(),
        false => singles.iter().map(|&single| f16::from_f32(f32::from_le_bytes(single)).to_le_bytes()).collect(),
    }
}

fn widened(bits: u16, half: &Type) -> u32 {
    if *half == Type::BF16 { bf16::from_bits(bits).to_f32() } else { f16::from_bits(bits).to_f32() }.to_bits()
}

/// Whether bf16 or f16 holds each element of a tensor of f32.
pub(super) fn is_exact(dense: &Dense, half: &Type) -> bool {
    let is_f16 = |&single: &[u8; 4]| f16::from_f32(f32::from_le_bytes(single)).to_f32().to_le_bytes() == single;
    dense.data().as_chunks::<4>().0.par_chunks(CHUNK).all(|singles| match *half == Type::BF16 {
        // Without an early exit this becomes a vector loop.
        true => singles.iter().fold(0, |low, single| low | single[0] | single[1]) == 0,
        false => singles.iter().all(is_f16),
    })
}

/// The tensor of `ty` that a file holds as these bytes, of which there are as many as that takes.
pub(super) fn read(bytes: Blob, ty: &Type) -> Dense {
    let (element, count) = (ty.element(), ty.element_count().unwrap_or(0) as usize);
    let data = match (packed_bits(ty), element.bits().zip(element.storage_bytes())) {
        (Some(bits), _) => {
            let field = |index: usize| bytes[index * bits / 8] >> (index * bits % 8) & ((1 << bits) - 1);
            Blob::new((0..count).map(field).collect::<Vec<u8>>())
        }
        // A constant has zeros above its bits.
        (_, Some((bits, width))) if element.is_scalar() && (bits as usize) < 8 * width => {
            let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            return Dense::from_bits(ty.clone(), bytes.chunks(width).map(number));
        }
        _ => bytes,
    };
    Dense::new(ty.clone(), data).expect("the length was checked")
}

/// The floats of kind `from` as those of kind `to`, or the first value that would change.
pub(super) fn convert_floats(bytes: &[u8], from: FloatKind, to: FloatKind) -> Result<Blob, f64> {
    let [old_width, new_width] = [from, to].map(|kind| kind.bits() as usize / 8);
    let (source, mut converted) = (Type::Float(from), vec![0; bytes.len() / old_width * new_width]);
    let convert = |(old, new): (&[u8], &mut [u8])| {
        let bits = old.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if old_width == 2 && to == FloatKind::F32 {
            new.copy_from_slice(&widened(bits as u16, &source).to_le_bytes());
            return None;
        }
        let (value, encoded) = (from.decode(bits), to.encode(from.decode(bits)));
        new.copy_from_slice(&encoded.to_le_bytes()[..new_width]);
        (to.decode(encoded) != value && !value.is_nan()).then_some(value)
    };
    let chunks = bytes.par_chunks(CHUNK * old_width).zip(converted.par_chunks_mut(CHUNK * new_width));
    let changed =
        chunks.find_map_first(|(old, new)| old.chunks(old_width).zip(new.chunks_mut(new_width)).find_map(convert));
    changed.map_or(Ok(Blob::new(converted)), Err)
}
