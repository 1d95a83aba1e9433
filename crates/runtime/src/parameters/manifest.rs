//! What a module says of the parameters that it uses.

use super::entry::Name;
use crate::error::{Result, error};
use std::fmt;
use tilery_abi::module::Attributes;
use tilery_abi::parameters::MANIFEST_PREFIX;
use tilery_parameters::{Element, TensorType};

/// Empty for IREE's modules.
pub struct Manifest(pub(super) Vec<Need>);

pub struct Need {
    /// `None` where only bytes are known.
    pub element: Option<Element>,
    /// `None` for a part of the parameter; a size of `None` is dynamic.
    pub shape: Option<Vec<Option<usize>>>,
    scope: String,
    key: String,
}

impl Manifest {
    pub fn read(attributes: &Attributes) -> Result<Self> {
        let number = |key: &str| key.strip_prefix(MANIFEST_PREFIX)?.parse::<usize>().ok();
        let mut lines: Vec<_> = attributes.iter().filter_map(|(key, text)| Some((number(key)?, text))).collect();
        lines.sort_unstable();
        let need = |(number, text): (usize, &String)| {
            Need::parse(text).ok_or_else(|| error!("its attribute {MANIFEST_PREFIX}{number} describes no parameter"))
        };
        lines.into_iter().map(need).collect::<Result<_>>().map(Self)
    }
}

impl Need {
    fn parse(text: &str) -> Option<Self> {
        let ["read" | "write", mut ty, scope, key] = text.splitn(4, '\t').collect::<Vec<_>>()[..] else { return None };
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
        Some(Self { element, shape: element.and(shape), scope: scope.into(), key: key.into() })
    }

    pub fn name(&self) -> Name<'_> {
        Name { scope: &self.scope, key: &self.key }
    }

    /// The type, if all of it is known.
    pub fn fixed_type(&self) -> Option<TensorType> {
        Some(TensorType { element: self.element?, shape: self.shape.as_ref()?.iter().copied().collect::<Option<_>>()? })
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
