//! What a pass is: a row of static data, like an op.

use crate::PassManager;
use std::str::FromStr;
use tilery_ir::{Error, Ir, Op, Result};

/// Transforms everything within the op that it is given, which is usually the module.
pub type Run = fn(&mut Ir, Op, &Options) -> Result<()>;

pub(crate) enum Action {
    Run(Run),
    Pipeline(&'static [&'static Pass]),
}

pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    /// The names of the options that it takes.
    pub options: &'static [&'static str],
    /// For a pass that users may switch: whether a pipeline runs it unless they do.
    pub is_on_by_default: Option<bool>,
    pub(crate) action: Action,
}

impl Pass {
    pub const fn new(name: &'static str, summary: &'static str, run: Run) -> Self {
        Self { name, summary, options: &[], is_on_by_default: None, action: Action::Run(run) }
    }

    pub const fn pipeline(name: &'static str, summary: &'static str, passes: &'static [&'static Pass]) -> Self {
        Self { name, summary, options: &[], is_on_by_default: None, action: Action::Pipeline(passes) }
    }

    pub const fn options(self, options: &'static [&'static str]) -> Self {
        Self { options, ..self }
    }

    /// Lets users switch it on or off within a pipeline. Named alone, it always runs.
    pub const fn optional(self, is_on_by_default: bool) -> Self {
        Self { is_on_by_default: Some(is_on_by_default), ..self }
    }

    /// Whether this is `other`, or a pipeline that holds it.
    pub fn contains(&self, other: &Self) -> bool {
        match self.action {
            _ if self.name == other.name => true,
            Action::Run(_) => false,
            Action::Pipeline(passes) => passes.iter().any(|pass| pass.contains(other)),
        }
    }

    /// Runs with default options, unobserved and unverified.
    pub fn apply(&self, ir: &mut Ir, root: Op) -> Result<()> {
        PassManager { verify_each: false, observer: &mut () }.run_pass(self, &Options::default(), ir, root)
    }
}

#[derive(Clone, Default)]
pub struct Options(Vec<(String, String)>);

impl Options {
    /// Reads `name=value other="two words" flag`.
    pub fn parse(pass: &Pass, text: &str) -> Result<Self> {
        let entry = |word: &str| {
            let (name, value) = word.split_once('=').unwrap_or((word, "true"));
            if pass.options.contains(&name) {
                return Ok((name.to_string(), value.trim_matches('"').to_string()));
            }
            let known = if pass.options.is_empty() { "none".to_string() } else { pass.options.join(", ") };
            Err(Error::new(format!("the pass {} has no option '{name}'", pass.name))
                .help(format!("its options: {known}")))
        };
        let mut is_quoted = false;
        let words = text.split(|character: char| {
            is_quoted ^= character == '"';
            character.is_whitespace() && !is_quoted
        });
        words.filter(|word| !word.is_empty()).map(entry).collect::<Result<_>>().map(Self)
    }

    /// Adds options that count where this has none of the same name.
    pub fn add_defaults(&mut self, defaults: &Self) {
        self.0.splice(..0, defaults.0.iter().cloned());
    }

    pub fn get<T: FromStr>(&self, name: &str, default: T) -> Result<T> {
        match self.0.iter().rev().find(|(given, _)| given == name) {
            Some((_, value)) => {
                value.parse().map_err(|_| Error::new(format!("'{value}' is not a value of the option {name}")))
            }
            None => Ok(default),
        }
    }
}
