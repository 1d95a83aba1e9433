//! Signature strings, such as `0iICrD_i`.

use crate::error::{Result, error};
use std::fmt;
use tilery_abi::isa::Kind;

/// One declared parameter.
#[derive(PartialEq)]
pub enum Segment {
    Fixed(Kind),
    /// Any number of tuples.
    Repeated(Vec<Kind>),
}

#[derive(PartialEq)]
pub struct Convention {
    pub arguments: Vec<Segment>,
    pub results: Vec<Kind>,
}

fn kinds(letters: &str) -> Option<Vec<Kind>> {
    letters.chars().filter(|&letter| letter != 'v').map(Kind::from_letter).collect()
}

fn segments(letters: &str) -> Option<Vec<Segment>> {
    let mut parts = letters.split('C');
    let mut segments: Vec<Segment> = kinds(parts.next()?)?.into_iter().map(Segment::Fixed).collect();
    for part in parts {
        let (tuple, rest) = part.split_once('D')?;
        segments.push(Segment::Repeated(kinds(tuple)?));
        segments.extend(kinds(rest)?.into_iter().map(Segment::Fixed));
    }
    Some(segments)
}

/// Such as `(i32, (ref, i64)...) -> (f32)`.
impl fmt::Display for Convention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = |kinds: &[Kind]| kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
        let segment = |segment: &Segment| match segment {
            Segment::Fixed(kind) => kind.name().to_string(),
            Segment::Repeated(tuple) => format!("({})...", names(tuple)),
        };
        let arguments: Vec<String> = self.arguments.iter().map(segment).collect();
        write!(f, "({}) -> ({})", arguments.join(", "), names(&self.results))
    }
}

impl Convention {
    pub fn parse(text: &str) -> Result<Self> {
        let parse = || {
            let letters = if text.is_empty() { text } else { text.strip_prefix('0')? };
            let (arguments, results) = letters.split_once('_').unwrap_or((letters, ""));
            Some(Self { arguments: segments(arguments)?, results: kinds(results)? })
        };
        parse().ok_or_else(|| error!("{text:?} is not a signature"))
    }

    /// The kinds of the arguments, unless their number can vary.
    pub fn fixed_arguments(&self) -> Option<Vec<Kind>> {
        self.arguments
            .iter()
            .map(|segment| if let Segment::Fixed(kind) = segment { Some(*kind) } else { None })
            .collect()
    }
}
