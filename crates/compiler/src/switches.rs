//! Which optional passes a user asks for, or against.

use crate::{Phase, passes, settings};
use std::fmt;
use tilery_ir::{Error, Module, Result};
use tilery_passes::{Options, Pass, Switch};

/// The passes that can be switched, each with the first phase that holds it, in the order of the phases.
pub fn optional_passes() -> Vec<(Phase, &'static Pass)> {
    let phase_of = |pass| Phase::all().find(|phase| phase.pipelines().iter().any(|pipeline| pipeline.contains(pass)));
    let optional = passes().into_iter().filter(|pass| pass.is_on_by_default.is_some());
    let mut found: Vec<_> = optional.filter_map(|pass| Some((phase_of(pass)?, pass))).collect();
    found.sort_by_key(|&(phase, _)| phase);
    found
}

#[derive(Clone)]
pub struct PassChoice {
    phase: Phase,
    pass: &'static Pass,
    switch: Switch,
}

impl PassChoice {
    /// Reads `NAME` or `NAME=OPTIONS`.
    pub fn enable(text: &str) -> Result<Self> {
        let (name, options) = text.split_once('=').unwrap_or((text, ""));
        let choice = Self::new(name, Switch::On(options.into()))?;
        Options::parse(choice.pass, options).map(|_| choice)
    }

    pub fn disable(name: &str) -> Result<Self> {
        Self::new(name, Switch::Off)
    }

    fn new(name: &str, switch: Switch) -> Result<Self> {
        let Some((phase, pass)) = optional_passes().into_iter().find(|(_, pass)| pass.name == name) else {
            let error = Error::new(format!("there is no optional pass named '{name}'"));
            return Err(error.help("`tilery opt --list-optional` shows them"));
        };
        Ok(Self { phase, pass, switch })
    }
}

/// As the command line spells it.
impl fmt::Display for PassChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.switch {
            Switch::Off => write!(f, "--disable-pass={}", self.pass.name),
            Switch::On(options) if options.is_empty() => write!(f, "--enable-pass={}", self.pass.name),
            Switch::On(options) => write!(f, "--enable-pass={}={options}", self.pass.name),
        }
    }
}

impl fmt::Debug for PassChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Puts the choices on a module that has been through the phase `done`.
pub fn record(module: &mut Module, choices: &[PassChoice], done: Option<Phase>) -> Result<()> {
    for (position, choice) in choices.iter().enumerate() {
        let PassChoice { phase, pass, switch } = choice;
        if let Some(other) = choices[..position].iter().find(|it| it.pass.name == pass.name && it.switch != *switch) {
            return Err(Error::new(format!("{other} and {choice} contradict each other")).help("leave one out"));
        }
        if Switch::of(&module.ir, module.root, pass).as_ref() == Some(switch) {
            continue;
        }
        if let Some(done) = done.filter(|done| done >= phase) {
            return Err(settings::too_late(&choice.to_string(), done));
        }
        switch.record(&mut module.ir, module.root, pass);
        settings::add_flag(module, &choice.to_string());
    }
    Ok(())
}
