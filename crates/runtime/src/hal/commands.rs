//! Command buffers: recorded once, and run any number of times with a table of buffers.

use super::Executable;
use crate::driver::Prepared;
use crate::error::{Error, Result, ensure, error};
use crate::limits::{Budget, Charge};
use crate::memory::{Buffer, Region};
use crate::ranks::Collective;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilery_abi::hal::WHOLE_BUFFER;

/// A range of a buffer that is known when it is recorded, or else of the table's buffer in `slot`.
#[derive(Clone)]
pub struct Binding {
    pub buffer: Option<Arc<Buffer>>,
    pub slot: u32,
    pub offset: i64,
    pub length: i64,
}

pub type Table<'a> = [Option<Region<'a>>];

#[derive(Clone)]
pub enum Workgroups {
    Fixed([u32; 3]),
    /// Read when the dispatch runs.
    Indirect(Binding),
}

#[derive(Clone)]
pub struct Dispatch {
    pub executable: Arc<Executable>,
    pub export: usize,
    pub workgroups: Workgroups,
    pub constants: Vec<u32>,
    pub bindings: Vec<Binding>,
    /// Whether it last took too little time to be worth sharing among threads.
    pub brief: bool,
}

impl Dispatch {
    /// Its kernel's name and tag.
    pub fn describe(&self) -> (&str, &str) {
        self.executable.describe(self.export).unwrap_or_default()
    }
}

/// Each command ends before the next starts, so barriers need no record.
#[derive(Clone)]
pub enum Command {
    Dispatch(Dispatch),
    Fill { target: Binding, pattern: u64, width: u32 },
    Copy { source: Binding, target: Binding },
    Collective { collective: Box<Collective>, source: Binding, target: Binding },
}

/// The text of a debug group.
pub type Label = Option<Arc<Buffer>>;

pub fn text(label: &Label) -> String {
    label.as_ref().map(|label| String::from_utf8_lossy(label.bytes()).into_owned()).unwrap_or_default()
}

#[derive(Default)]
pub struct Recording {
    /// Each with its innermost debug group.
    pub commands: Vec<(Command, Label)>,
    pub open_groups: Vec<Label>,
    pub finished: bool,
    /// The one that it was made for.
    pub device: u8,
    /// What a GPU's driver has made of it, the latest first, each with the buffers that it is for.
    pub prepared: Vec<(Vec<u64>, Prepared)>,
    charge: Charge,
}

impl Recording {
    pub fn open_group(&mut self, label: Label, budget: &Budget) -> Result<()> {
        budget.add(&mut self.charge, size_of::<Label>())?;
        self.open_groups.push(label);
        Ok(())
    }
}

impl Command {
    /// Says in an error of this command which one it is.
    #[cold]
    pub fn blame(&self, label: &Label, error: Error) -> Error {
        match (self, text(label)) {
            (_, source) if !source.is_empty() => error.within(source),
            (Self::Dispatch(dispatch), _) => error.within(dispatch.describe().0),
            _ => error,
        }
    }

    /// The bytes that its record takes, with a handle for each buffer that it may keep alive.
    fn size(&self) -> usize {
        let binding = size_of::<Binding>() + size_of::<Buffer>();
        size_of::<(Self, Label)>()
            + match self {
                Self::Dispatch(dispatch) => size_of_val(&dispatch.constants[..]) + dispatch.bindings.len() * binding,
                _ => 2 * size_of::<Buffer>(),
            }
    }
}

pub struct CommandBuffer(Mutex<Recording>);

impl Binding {
    pub fn whole(buffer: Buffer) -> Self {
        Self { buffer: Some(Arc::new(buffer)), slot: 0, offset: 0, length: WHOLE_BUFFER }
    }

    #[inline]
    pub fn resolve<'a>(&'a self, table: &Table<'a>) -> Result<Region<'a>> {
        let whole = match &self.buffer {
            Some(buffer) => Some(buffer.whole()),
            None => table.get(self.slot as usize).copied().flatten(),
        };
        whole.ok_or_else(|| error!("no buffer is bound to slot {}", self.slot))?.part(self.offset, self.length)
    }
}

impl CommandBuffer {
    pub fn new(device: u8) -> Self {
        Self(Mutex::new(Recording { device, ..Recording::default() }))
    }

    fn lock(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(&self) -> Result<MutexGuard<'_, Recording>> {
        let recording = self.lock();
        ensure!(!recording.finished, "the command buffer is already finalized");
        Ok(recording)
    }

    pub fn finished(&self) -> Result<MutexGuard<'_, Recording>> {
        let recording = self.lock();
        ensure!(recording.finished, "the command buffer is not finalized");
        Ok(recording)
    }

    pub fn record(&self, command: Command, budget: &Budget) -> Result<()> {
        let mut recording = self.open()?;
        budget.add(&mut recording.charge, command.size())?;
        let label = recording.open_groups.last().cloned().flatten();
        recording.commands.push((command, label));
        Ok(())
    }
}
