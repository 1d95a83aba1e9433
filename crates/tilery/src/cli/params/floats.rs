//! Converts floats and quantised blocks to another float type, rounding to the nearest.

use super::blocks::{self, Block};
use super::pattern::Pattern;
use super::{pieces, printable, some_of};
use crate::cli::{Failure, Result, report};
use half::{bf16, f16};
use std::cell::{Cell, RefCell};
use tilery_abi::small_float::SmallFloat;
use tilery_parameters::{Data, Element, Item, Splat, TensorType};

#[derive(Clone, Copy, PartialEq)]
pub enum Float {
    F16,
    Bf16,
    F32,
    F64,
}

const FLOATS: [(Float, &str); 4] =
    [(Float::F16, "f16"), (Float::Bf16, "bf16"), (Float::F32, "f32"), (Float::F64, "f64")];

impl Float {
    fn named(name: &str) -> Option<Self> {
        FLOATS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn of(element: Element) -> Option<Self> {
        Self::named(&element.to_string())
    }

    fn element(self) -> Element {
        FLOATS[self as usize].1.parse().expect("they are element types")
    }

    fn decode(self, bytes: &[u8], values: &mut Vec<f64>) {
        match self {
            Self::F16 => values.extend(bytes.as_chunks().0.iter().map(|&x| f64::from(f16::from_le_bytes(x).to_f32()))),
            Self::Bf16 => {
                values.extend(bytes.as_chunks().0.iter().map(|&x| f64::from(bf16::from_le_bytes(x).to_f32())))
            }
            Self::F32 => values.extend(bytes.as_chunks().0.iter().map(|&x| f64::from(f32::from_le_bytes(x)))),
            Self::F64 => values.extend(bytes.as_chunks().0.iter().map(|&x| f64::from_le_bytes(x))),
        }
    }

    fn encode(self, values: &[f64]) -> Vec<u8> {
        let values = values.iter();
        match self {
            Self::F16 => values.flat_map(|&x| f16::from_f32(rounded_to_odd(x)).to_le_bytes()).collect(),
            Self::Bf16 => values.flat_map(|&x| bf16::from_f32(rounded_to_odd(x)).to_le_bytes()).collect(),
            Self::F32 => values.flat_map(|&x| (x as f32).to_le_bytes()).collect(),
            Self::F64 => values.flat_map(|x| x.to_le_bytes()).collect(),
        }
    }
}

/// Rounding this to a narrower type gives what rounding `value` once would.
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || value.is_nan() {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1)
}

type Decoder = Box<dyn Fn(&[u8], &mut Vec<f64>)>;

fn decoder(element: Element) -> Option<Decoder> {
    let (count, size) = element.block();
    let small = |format: &'static SmallFloat| -> Decoder {
        let (table, bits): (Vec<f64>, _) = ((0..256).map(|code| format.decode(code)).collect(), format.bits.into());
        // The values of a block lie side by side, the first in the lowest bits.
        Box::new(move |bytes, values| {
            for block in bytes.chunks_exact(size) {
                let word = block.iter().rev().fold(0, |word, &byte| word << 8 | usize::from(byte));
                values.extend((0..count).map(|index| table[word >> usize::strict_mul(index, bits) & 0xff]));
            }
        })
    };
    match element {
        Element::Plain(code) => match Float::of(element) {
            Some(float) => Some(Box::new(move |bytes, values| float.decode(bytes, values))),
            None => SmallFloat::with_code(code).map(small),
        },
        Element::Blocks(format) => {
            let read = blocks::reader(format.name)?;
            Some(Box::new(move |bytes, values| {
                for block in bytes.chunks_exact(size) {
                    values.extend((0..count).map(|index| f64::from(read(Block(block), index))));
                }
            }))
        }
    }
}

/// Whether the values are floats, in however few bits.
fn holds_floats(element: Element) -> bool {
    matches!(element, Element::Blocks(_)) || decoder(element).is_some()
}

/// What conversions have done to the values so far.
#[derive(Default)]
pub struct Losses {
    rounded: Cell<u64>,
    /// The parameters in which a finite value has become infinite.
    overflowed: RefCell<Vec<String>>,
}

impl Losses {
    fn count(&self, name: &str, before: &[f64], after: &[f64]) {
        let changed = || before.iter().zip(after).filter(|(before, after)| before != after && !before.is_nan());
        self.rounded.update(|count| count + changed().count() as u64);
        let mut overflowed = self.overflowed.borrow_mut();
        if overflowed.last().is_none_or(|last| last != name) && changed().any(|(_, after)| after.is_infinite()) {
            overflowed.push(name.into());
        }
    }

    pub fn report(&self) {
        if self.rounded.get() > 0 {
            report::warning(&format!("the new type rounds {} of the values", self.rounded.get()));
        }
        if !self.overflowed.borrow().is_empty() {
            report::warning(&format!("values too large for it are infinite in {}", some_of(&self.overflowed.borrow())));
        }
    }
}

/// Gives an item that holds floats another type. The work is done when the item is written.
pub fn convert<'a>(item: &mut Item<'a>, target: Float, losses: &'a Losses) -> Result<()> {
    let Some(old) = item.ty.clone().filter(|ty| holds_floats(ty.element) && ty.element != target.element()) else {
        return Ok(());
    };
    let decode = decoder(old.element).ok_or_else(|| {
        let message = format!("'{}' is {}, which cannot be converted", printable(&item.name), old.element);
        Failure::new(message).help(format!("of the block types, {} can", blocks::NAMES))
    })?;
    let (new, name) = (TensorType { element: target.element(), shape: old.shape }, item.name.clone());
    let (length, unit, size) = (new.byte_length()?, old.element.block().1, target.element().block().1);
    // At most `room` bytes, as the last byte of packed values may have some to spare.
    let converted = move |bytes: &[u8], room: usize| {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        decode(bytes, &mut before);
        before.truncate(room / size);
        let bytes = target.encode(&before);
        target.decode(&bytes, &mut after);
        (bytes, before, after)
    };
    item.ty = Some(new);
    if let Data::Splat(splat) = &item.data {
        let mut period = vec![0; unit * splat.pattern().len()];
        splat.fill(0, &mut period);
        let (bytes, before, after) = converted(&period, length);
        if let Some(first) = bytes.get(..size).filter(|first| bytes.chunks(size).all(|other| other == *first)) {
            losses.count(&name, &before[..1], &after[..1]);
            item.data = Data::Splat(Splat::new(first, length)?);
            return Ok(());
        }
    }
    let source = item.data.clone();
    item.data = Data::produced(length, move |out| {
        let mut room = length;
        pieces::for_each(&source, unit, |piece| {
            let (bytes, before, after) = converted(piece, room);
            losses.count(&name, &before, &after);
            room -= bytes.len();
            out.write_all(&bytes)
        })
    });
    Ok(())
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Retyping {
    /// Convert floats and quantised blocks to f16, bf16, f32 or f64; the first flag that matches a name counts
    #[arg(long = "type", value_name = "[PATTERN=]TYPE", value_parser = parse_rule)]
    rules: Vec<(Pattern, Float)>,
}

fn parse_rule(text: &str) -> Result<(Pattern, Float), &'static str> {
    let (pattern, name) = text.rsplit_once('=').unwrap_or(("*", text));
    Ok((pattern.into(), Float::named(name).ok_or("the type must be f16, bf16, f32 or f64")?))
}

impl Retyping {
    pub fn apply<'a>(&self, items: &mut [Item<'a>], losses: &'a Losses) -> Result<()> {
        self.rules.iter().try_for_each(|(pattern, _)| pattern.require_match(items))?;
        for item in items {
            let Some(&(_, target)) = self.rules.iter().find(|rule| rule.0.matches(&item.name)) else { continue };
            if item.ty.is_none() {
                let message = format!("the file does not say of which type '{}' is", printable(&item.name));
                return Err(
                    Failure::new(message).help("`tilery params convert --for=MODULE` takes types from a module")
                );
            }
            convert(item, target, losses)?;
        }
        Ok(())
    }
}

#[test]
fn a_double_is_rounded_once() {
    let (tie, tiny) = (1.0 + 2f64.powi(-11), 2f64.powi(-40));
    let mut rounded = Vec::new();
    Float::F16.decode(&Float::F16.encode(&[tie, tie + tiny, -tie - tiny, 1e300, 1e-300]), &mut rounded);
    assert_eq!(rounded, [1.0, 1.0 + 2f64.powi(-10), -1.0 - 2f64.powi(-10), f64::INFINITY, 0.0]);
}
