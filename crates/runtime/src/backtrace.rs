//! The calls that were running when a module failed.

use crate::memory::Buffer;
use std::fmt;
use tilery_abi::module::{self as format, DebugReader};

/// Of more different frames than twice this, those in the middle are left out.
const KEPT_AT_EACH_END: usize = 8;

/// A call that was running when a module failed. It displays as the function and the location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    function: String,
    location: Option<String>,
    offset: u32,
    omitted: usize,
}

impl Frame {
    /// The function, as `module.function`. One with no known name has its number, as in `module.@3`.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// Where the running instruction came from, such as `model.mlir:3:8` or the name of an ONNX node.
    /// `None` if the module does not record it.
    pub fn location(&self) -> Option<&str> {
        self.location.as_deref()
    }

    /// How many calls are left out between this one and the next that is listed, to shorten a deep recursion.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "in {} at {location}", self.function)?,
            None => write!(f, "in {} at byte {}", self.function, self.offset)?,
        }
        match self.omitted {
            0 => Ok(()),
            1 => f.write_str(" (and 1 more call)"),
            count => write!(f, " (and {count} more calls)"),
        }
    }
}

/// What names the places in one module. Its debug database is read only after a failure, or for a hook.
pub struct Origin {
    name: String,
    exports: Vec<format::Export>,
    file: Buffer,
}

/// An instruction, by the index of its function and its byte offset.
pub type Place<'a> = (&'a Origin, usize, u32);

impl Origin {
    pub fn new(module: &format::Module, file: &Buffer) -> Self {
        Self { name: module.name.clone(), exports: module.exports.clone(), file: file.clone() }
    }

    pub fn has_locations(&self) -> bool {
        DebugReader::new(self.file.bytes()).is_some()
    }

    /// Such as `@3`, if it has no known name.
    pub fn function_name(&self, index: usize) -> String {
        let exported = || Some(self.exports.iter().find(|export| export.function as usize == index)?.name.clone());
        let name = DebugReader::new(self.file.bytes()).and_then(|debug| debug.function_name(index)).or_else(exported);
        name.unwrap_or_else(|| format!("@{index}"))
    }

    fn frame(&self, index: usize, offset: u32, omitted: usize) -> Frame {
        let (debug, name) = (DebugReader::new(self.file.bytes()), self.function_name(index));
        let function = if self.name.is_empty() { name } else { format!("{}.{name}", self.name) };
        let function = function.replace(char::is_control, "\u{fffd}");
        Frame { function, location: debug.and_then(|debug| debug.location(index, offset)), offset, omitted }
    }
}

/// The frames for the places, innermost first. A place that repeats is listed once.
pub fn frames(places: &mut dyn Iterator<Item = Place>) -> Vec<Frame> {
    let mut kept: Vec<(Place, usize)> = Vec::new();
    for place in places {
        match kept.last_mut() {
            Some((last, omitted)) if std::ptr::eq(last.0, place.0) && (last.1, last.2) == (place.1, place.2) => {
                *omitted += 1;
            }
            _ => kept.push((place, 0)),
        }
        if kept.len() > 2 * KEPT_AT_EACH_END {
            let (_, omitted) = kept.remove(KEPT_AT_EACH_END);
            kept[KEPT_AT_EACH_END - 1].1 += 1 + omitted;
        }
    }
    kept.into_iter().map(|((origin, index, offset), omitted)| origin.frame(index, offset, omitted)).collect()
}
