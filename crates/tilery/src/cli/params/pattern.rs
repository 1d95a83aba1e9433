//! Names in which `*` stands for any text.

use super::some_of;
use crate::cli::{Failure, Result};
use tilery_parameters::Item;

#[derive(Clone)]
pub struct Pattern(String);

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Pattern {
    /// What each star stands for. All but the last take as little as they can.
    fn captures<'a>(&self, name: &'a str) -> Option<Vec<&'a str>> {
        let mut literals = self.0.split('*');
        let rest = name.strip_prefix(literals.next()?)?;
        let Some(last) = literals.next_back() else { return rest.is_empty().then(Vec::new) };
        let (mut rest, mut captures) = (rest.strip_suffix(last)?, Vec::new());
        for literal in literals {
            let (captured, after) = rest.split_once(literal)?;
            captures.push(captured);
            rest = after;
        }
        captures.push(rest);
        Some(captures)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.captures(name).is_some()
    }

    /// A pattern that matches nothing is a slip, which would otherwise pass for success.
    pub fn require_match(&self, items: &[Item]) -> Result<()> {
        if items.iter().any(|item| self.matches(&item.name)) {
            return Ok(());
        }
        let names: Vec<String> = items.iter().map(|item| item.name.clone()).collect();
        let names = if names.is_empty() { "none".into() } else { some_of(&names) };
        let help = format!("a pattern must match a whole name, and * stands for any text; there are {names}");
        Err(Failure::new(format!("no parameter matches '{}'", self.0)).help(help))
    }
}

/// `OLD=NEW`, where the stars of NEW stand for what those of OLD matched, in order.
#[derive(Clone)]
pub struct Renaming {
    pub old: Pattern,
    new: String,
}

impl Renaming {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (old, new) = text.split_once('=').ok_or("write OLD=NEW, as in 'model.*=*'")?;
        if new.matches('*').count() > old.matches('*').count() {
            return Err("NEW has more stars than OLD");
        }
        Ok(Self { old: old.into(), new: new.into() })
    }

    pub fn apply(&self, name: &str) -> Option<String> {
        let captures = std::iter::once("").chain(self.old.captures(name)?);
        Some(captures.zip(self.new.split('*')).flat_map(<[&str; 2]>::from).collect())
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Selection {
    /// Take only the parameters that match this; * stands for any text
    #[arg(long, value_name = "PATTERN")]
    select: Vec<Pattern>,
    /// Leave out the parameters that match this
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,
}

impl Selection {
    pub fn check(&self, items: &[Item]) -> Result<()> {
        self.select.iter().chain(&self.exclude).try_for_each(|pattern| pattern.require_match(items))
    }

    pub fn takes(&self, name: &str) -> bool {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(name));
        (self.select.is_empty() || any(&self.select)) && !any(&self.exclude)
    }
}

#[test]
fn stars_carry_what_they_match() {
    let renamed = |rule, name| Renaming::parse(rule).unwrap().apply(name);
    assert_eq!(renamed("layers.*.*=blk.*.x.*", "layers.10.up.weight").unwrap(), "blk.10.x.up.weight");
    assert_eq!(renamed("model.*=*", "model.").unwrap(), "");
    assert_eq!(renamed("a=b", "a").unwrap(), "b");
    assert_eq!(renamed("*.w=w", "é.w").unwrap(), "w");
    assert_eq!([renamed("a=b", "aa"), renamed("ab*ba=x", "aba"), renamed("*b*b=x", "ab")], [None, None, None]);
}
