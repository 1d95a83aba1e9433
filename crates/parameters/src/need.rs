//! What a module says of a parameter that it uses, and which entries would do for it.

use crate::{Element, TensorType};
use std::fmt;
use tilery_abi::hal::element::{BOOLEAN, INTEGER, SIGNED, UNSIGNED};

/// One use of a parameter.
pub struct Need {
    pub writes: bool,
    /// `None` where only bytes are known.
    pub element: Option<Element>,
    /// `None` for a part of the parameter; a size of `None` is dynamic.
    pub shape: Option<Vec<Option<usize>>>,
    pub scope: String,
    pub key: String,
}

/// How an entry serves all uses of its parameter.
pub enum Fit<'a> {
    AsItIs,
    /// If its elements can become these.
    Converted(&'a Need, Element),
    /// It does not serve this one.
    Unfit(&'a Need),
}

impl Need {
    /// Reads the value of an attribute under `tilery_abi::parameters::MANIFEST_PREFIX`.
    pub fn parse(text: &str) -> Option<Self> {
        let [access @ ("read" | "write"), mut ty, scope, key] = text.splitn(4, '\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut shape = Some(Vec::new()).filter(|_| !ty.is_empty());
        while let Some((size, rest)) = ty.split_once('x').filter(|_| !ty.starts_with(char::is_alphabetic)) {
            match size {
                "*" => shape = None,
                "?" => shape.as_mut()?.push(None),
                _ => shape.as_mut()?.push(Some(size.parse().ok()?)),
            }
            ty = rest;
        }
        // Without the size of an element, the shape says nothing about the bytes.
        let element = ty.parse().ok();
        Some(Self {
            writes: access == "write",
            element,
            shape: element.and(shape),
            scope: scope.into(),
            key: key.into(),
        })
    }

    /// The type, if all of it is known.
    pub fn fixed_type(&self) -> Option<TensorType> {
        Some(TensorType { element: self.element?, shape: self.shape.as_ref()?.iter().copied().collect::<Option<_>>()? })
    }

    /// Sizes of 1 do not move any element, and formats differ in whether they keep them.
    fn has_shape(&self, found: &[usize]) -> bool {
        let Some(wanted) = &self.shape else { return true };
        let agree = |wanted: &[Option<usize>], found: &[usize]| {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(size, &found)| size.unwrap_or(found) == found)
        };
        let long_wanted: Vec<_> = wanted.iter().copied().filter(|&size| size != Some(1)).collect();
        agree(wanted, found)
            || agree(&long_wanted, &found.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>())
    }

    fn has_length(&self, length: usize) -> bool {
        self.fixed_type().is_none_or(|ty| ty.byte_length().is_ok_and(|wanted| wanted == length))
    }

    /// A program unpacks quantised blocks from integers.
    fn takes_blocks(&self) -> bool {
        self.element.is_none_or(is_integer)
    }
}

/// Its type, such as `?x4xf32`, or else the element type or nothing.
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for size in self.shape.iter().flatten() {
            write!(f, "{}x", size.map_or("?".into(), |size| size.to_string()))?;
        }
        self.element.map_or(Ok(()), |element| element.fmt(f))
    }
}

impl<'a> Fit<'a> {
    /// `needs` are those of one parameter. An entry with no type, or a vector of bytes, fits any type of its length.
    pub fn of(ty: Option<&TensorType>, length: usize, needs: &[&'a Need]) -> Self {
        let unless = |is_unfit: &dyn Fn(&Need) -> bool| {
            needs.iter().find(|need| is_unfit(need)).map_or(Self::AsItIs, |need| Self::Unfit(need))
        };
        let has_layout = |ty: &&TensorType| kind(ty.element).is_some() && !(is_byte(ty.element) && ty.shape.len() == 1);
        let Some(found) = ty.filter(has_layout) else {
            let is_quantised = ty.is_some_and(|ty| kind(ty.element).is_none());
            return unless(&|need| !need.has_length(length) || (is_quantised && !need.takes_blocks()));
        };
        let typed = || needs.iter().copied().filter_map(|need| Some((need, need.element?)));
        // A module that takes it as it is may also see its bytes as something else.
        let takes_as_it_is = |(need, element): (&Need, Element)| {
            (is_alike(element, found.element) && need.has_shape(&found.shape))
                || (is_byte(element) && need.shape.is_none())
        };
        if typed().any(takes_as_it_is) {
            return unless(&|need| !need.has_length(length));
        }
        let Some((first, wanted)) = typed().next() else { return Self::AsItIs };
        let unfit = typed().find(|&(need, element)| element != wanted || !need.has_shape(&found.shape));
        unfit.map_or(Self::Converted(first, wanted), |(need, _)| Self::Unfit(need))
    }
}

fn kind(element: Element) -> Option<u8> {
    if let Element::Plain(code) = element { Some((code >> 24) as u8) } else { None }
}

fn is_integer(element: Element) -> bool {
    matches!(kind(element), Some(INTEGER | SIGNED | UNSIGNED))
}

fn is_byte(element: Element) -> bool {
    is_integer(element) && element.block() == (1, 1)
}

/// GGUF has no booleans, so its bytes stand for them.
fn is_alike(wanted: Element, found: Element) -> bool {
    wanted.matches(found) || (kind(wanted) == Some(BOOLEAN) && is_byte(found))
}
