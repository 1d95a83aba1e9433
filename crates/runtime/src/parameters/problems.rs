//! Says in one error which parameters are missing or misshapen, and how to supply them.

use super::entry::{Name, Scopes};
use super::manifest::Manifest;
use super::similar::nearest;
use crate::ElementType;
use crate::error::{Error, Help};
use std::collections::HashSet;

/// Of the missing, and again of the others.
const MOST_LISTED: usize = 8;

/// Each text follows the parameter's name.
pub enum Fault {
    /// `wanted` is a type, a length or empty.
    Missing {
        wanted: String,
    },
    Misshapen(String),
    Inexact {
        text: String,
        found: ElementType,
    },
}

pub struct Problem {
    scope: String,
    key: String,
    fault: Fault,
}

impl Problem {
    pub fn new(name: Name, fault: Fault) -> Self {
        Self { scope: name.scope.into(), key: name.key.into(), fault }
    }

    pub fn name(&self) -> Name<'_> {
        Name { scope: &self.scope, key: &self.key }
    }
}

struct Report<'a> {
    given: &'a Scopes,
    /// A parameter that the module takes under its own name is no near miss of another.
    used: HashSet<Name<'a>>,
    /// Each scope that must be supplied, with a file that was given for another scope if that would do.
    scopes: Vec<(&'a str, Option<&'a str>)>,
    rounding: Option<String>,
}

pub fn report(problems: &[Problem], given: &Scopes, manifest: &Manifest) -> Error {
    let used = manifest.0.iter().map(Name::of).collect();
    let mut report = Report { given, used, scopes: Vec::new(), rounding: None };
    let (missing, others): (Vec<_>, Vec<_>) =
        problems.iter().partition(|one| matches!(one.fault, Fault::Missing { .. }));
    let (mut lines, mut counts) = (Vec::new(), Vec::new());
    for (group, one, many) in [(missing, "is missing", "are missing"), (others, "does not fit", "do not fit")] {
        let verb = |count| if count == 1 { one } else { many };
        let listed = if group.len() == MOST_LISTED + 1 { group.len() } else { group.len().min(MOST_LISTED) };
        lines.extend(group[..listed].iter().map(|problem| report.line(problem)));
        lines.extend((listed < group.len()).then(|| format!("and {} more {many}", group.len() - listed)));
        group[listed..].iter().for_each(|problem| _ = report.file_for(&problem.scope));
        counts.extend((!group.is_empty()).then(|| format!("{} {}", group.len(), verb(group.len()))));
    }
    let message = match &lines[..] {
        [line] => format!("the parameter {line}"),
        _ => format!("of the module's parameters, {}:\n  {}", counts.join(" and "), lines.join("\n  ")),
    };
    Error::new(message).help(report.help(if problems.len() == 1 { "it" } else { "them" }))
}

impl<'a> Report<'a> {
    /// Notes that the scope must be supplied.
    fn file_for(&mut self, scope: &'a str) -> &mut Option<&'a str> {
        let place = self.scopes.binary_search_by_key(&scope, |known| known.0);
        let (Ok(place) | Err(place)) = place.inspect_err(|&place| self.scopes.insert(place, (scope, None)));
        &mut self.scopes[place].1
    }

    fn line(&mut self, problem: &'a Problem) -> String {
        let name = problem.name();
        if !matches!(problem.fault, Fault::Inexact { .. }) {
            self.file_for(name.scope);
        }
        match &problem.fault {
            Fault::Missing { wanted } if wanted.is_empty() => format!("{name} is missing{}", self.near_miss(name)),
            Fault::Missing { wanted } => format!("{name} ({wanted}) is missing{}", self.near_miss(name)),
            Fault::Misshapen(text) => format!("{name} {text}"),
            Fault::Inexact { text, found } => {
                self.rounding.get_or_insert_with(|| {
                    format!(
                        "round the weights with `tilery params convert FILE --for=MODULE -o NEW`, or compile the \
                         model for weights of {found}"
                    )
                });
                format!("{name} {text}")
            }
        }
    }

    fn near_miss(&mut self, name: Name<'a>) -> String {
        let (given, is_free) = (self.given, |other: &Name| !self.used.contains(other));
        let elsewhere = given.names().map(|scope| Name { scope, ..name }).filter(is_free);
        if let Some((other, entry)) = elsewhere.filter_map(|other| Some((other, given.get(other)?))).next() {
            *self.file_for(name.scope) = entry.origin.as_deref();
            return match other.scope {
                "" => format!("; it is in {}, which was given with no scope", entry.place()),
                scope => format!("; it is in {}, which was given for the scope '{scope}'", entry.place()),
            };
        }
        let keys = given.entries(name.scope).map(|(key, _)| key).filter(|&key| is_free(&Name { key, ..name }));
        let found = nearest(name.key, keys).and_then(|key| Some((key, given.get(Name { key, ..name })?)));
        found.map_or(String::new(), |(key, entry)| format!("; {} has {}", entry.place(), Name { scope: "", key }))
    }

    fn help(&self, them: &str) -> Help {
        let advice = |way: &dyn Fn(&str, Option<&str>) -> String, end: &str| {
            let ways: Vec<String> = self.scopes.iter().map(|&(scope, file)| way(scope, file)).collect();
            let supply = (!ways.is_empty()).then(|| format!("supply {them} with {}{end}", ways.join(" and ")));
            supply.into_iter().chain(self.rounding.clone()).collect::<Vec<_>>().join("; ")
        };
        let flag = |scope: &str, file: Option<&str>| {
            format!("--parameters={scope}{}{}", if scope.is_empty() { "" } else { "=" }, file.unwrap_or("FILE"))
        };
        let method = |scope: &str, file: Option<&str>| {
            let scope = if scope.is_empty() { "None".into() } else { format!("Some({scope:?})") };
            format!("add_file({scope}, {})", file.map_or("path".into(), |file| format!("{file:?}")))
        };
        Help { command_line: advice(&flag, ""), library: advice(&method, " on Options::parameters") }
    }
}
