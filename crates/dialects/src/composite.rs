//! `#util.composite`: constants laid end to end, whose bytes stay where they are.

use std::borrow::Cow;
use tilery_ir::definition::{AttrKind, Verdict, attr};
use tilery_ir::{Attr, Attrs, Dense, ParametricDef, Type, ensure};

pub static COMPOSITE: ParametricDef = ParametricDef::new("util.composite", "Constants laid end to end")
    .params(&[attr("size", SIZE), attr("values", AttrKind::Array)])
    .format("`<` $size `,` $values `>`")
    .verify(verify);

/// `6xi8`.
const SIZE: AttrKind = AttrKind::Custom(
    |parser| {
        let size = parser.integer()?;
        parser.expect("xi8").map(|()| size.into())
    },
    |printer, size| printer.raw(format_args!("{}xi8", size.as_int().unwrap_or_default())),
);

/// An attribute that stands for bytes.
pub const BYTES: AttrKind =
    AttrKind::Such("a string, dense elements or a #util.composite", |value| byte_size(value).is_some());

fn values(value: &Attr) -> Option<&[Attr]> {
    value.as_instance(&COMPOSITE)?.get("values")?.as_array()
}

/// `None` unless the attribute stands for bytes.
pub fn byte_size(value: &Attr) -> Option<usize> {
    match value {
        Attr::Str(text) => Some(text.len()),
        Attr::Bytes(bytes) => Some(bytes.len()),
        Attr::Dense(dense) => dense.len().checked_mul(dense.element_bytes()),
        _ => total_size(values(value)?),
    }
}

fn total_size(values: &[Attr]) -> Option<usize> {
    values.iter().try_fold(0usize, |total, value| total.checked_add(byte_size(value)?))
}

/// The bytes in order, as pieces that each occur a number of times.
pub fn runs(value: &Attr) -> Vec<(Cow<'_, [u8]>, usize)> {
    const ELEMENTS_PER_PIECE: usize = 4096;
    match value {
        Attr::Str(text) => vec![(text.as_bytes().into(), 1)],
        Attr::Bytes(bytes) => vec![(bytes[..].into(), 1)],
        Attr::Dense(splat) if splat.is_splat() => {
            let piece = |count: usize| Cow::from(splat.data().repeat(count));
            let (whole, rest) = (splat.len() / ELEMENTS_PER_PIECE, splat.len() % ELEMENTS_PER_PIECE);
            vec![(piece(ELEMENTS_PER_PIECE.min(splat.len())), whole), (piece(rest), 1)]
        }
        Attr::Dense(dense) => vec![(dense.data()[..].into(), 1)],
        _ => values(value).unwrap_or_default().iter().flat_map(runs).collect(),
    }
}

/// `size` bytes with each value at its offset, and zeros elsewhere. The offsets must rise and leave room.
pub fn place(values: impl IntoIterator<Item = (usize, Attr)>, size: usize) -> Attr {
    let zeros =
        |count: usize| (count > 0).then(|| Dense::from_bits(Type::vector([count as i64], Type::I8), [0]).into());
    let (mut parts, mut end) = (Vec::<Attr>::new(), 0);
    for (offset, value) in values {
        parts.extend(zeros(offset - end));
        end = offset + byte_size(&value).expect("a part stands for bytes");
        parts.push(value);
    }
    parts.extend(zeros(size - end));
    COMPOSITE.attr(Attrs::default().with("size", size as i64).with("values", Attr::array(parts)))
}

fn verify(params: &Attrs) -> Verdict {
    let parts = params.get("values").and_then(Attr::as_array).unwrap_or_default();
    let size = total_size(parts).ok_or("can only hold strings, dense elements and other composites")?;
    ensure!(params.int("size") == i64::try_from(size).ok(), "has parts of {size} bytes in all, not the size it gives");
    Ok(())
}
