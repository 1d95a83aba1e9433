//! A context's devices: what they answer about themselves, and how the CPU runs commands.

use super::DeviceKind;
use super::commands::{Binding, Command, CommandBuffer, Dispatch, Label, Recording, Table, Workgroups, text};
use super::executable::{Code, Executable};
use super::gpu::Offload;
use crate::cpu::{self, FlushDenormals, Launcher, Workers};
use crate::error::{Error, Help, Result, ensure, error};
use crate::limits::Budget;
use crate::memory::{Arena, Buffer, Pool, Region};
use crate::parameters::Store;
use crate::profile::{self, Timing};
use crate::vm::{Item, Ref};
use crate::vmvx;
use std::ops::Range;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};
use tilery_abi::hal::{DEBUG_GROUPS_QUERY, USAGE_IMMUTABLE};

/// Transfers are shared among the threads in pieces of this size, a multiple of every fill pattern's.
const TRANSFER_CHUNK: usize = 128 << 10;

/// What each of a context's devices has to itself.
struct Member {
    pool: Pool,
    /// Present if it does not use the context's threads.
    workers: Option<Workers>,
}

/// All the devices of a context. They take turns, since work runs when it is submitted.
pub struct Device {
    pub budget: Budget,
    members: Vec<Member>,
    /// Present if any of them is a GPU.
    pub gpus: Option<Box<dyn Offload>>,
    /// The one that was last asked for something.
    current: u8,
    pub parameters: Store,
    /// Present until `__init` has run.
    arena: Option<Arena>,
    /// Present while a call is profiled.
    pub timings: Option<Vec<Timing>>,
    /// Whether other ranks may be waiting for this one.
    pub uses_channels: bool,
    /// Whether it has loaded machine code that Tilery did not generate, which may count on aligned bindings.
    pub has_foreign_kernels: bool,
    workers: Workers,
    launcher: Launcher,
    interpreters: vmvx::Launcher,
    native_code: bool,
    /// The last device or code format that the module asked for, if this is not that.
    lacked: Option<String>,
}

/// `pattern` may end in `*`.
pub fn matches(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

impl Device {
    pub fn new(
        kinds: &[DeviceKind],
        workers: Workers,
        native_code: bool,
        parameters: Store,
        budget: Budget,
    ) -> Result<Self> {
        let member = |kind: &DeviceKind| {
            let workers = (*kind == DeviceKind::LocalSync).then(|| Workers::new(1, 1)).transpose()?;
            Ok(Member { pool: Pool::default(), workers })
        };
        let (members, launcher) = (kinds.iter().map(member).collect::<Result<_>>()?, Launcher::default());
        let arena = Some(Arena::default());
        Ok(Self {
            budget,
            members,
            gpus: None,
            current: 0,
            parameters,
            arena,
            timings: None,
            uses_channels: false,
            has_foreign_kernels: false,
            workers,
            launcher,
            interpreters: vmvx::Launcher::default(),
            native_code,
            lacked: None,
        })
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// Makes a device, or the one of an allocator, the current one, and returns its place.
    pub fn select(&mut self, owner: &Ref) -> u8 {
        self.current = match *owner {
            Ref::Device(index) | Ref::Allocator(index) if usize::from(index) < self.count() => index,
            _ => 0,
        };
        self.current
    }

    pub fn current(&self) -> u8 {
        self.current
    }

    /// The GPUs, if the current device is one of them.
    #[inline]
    fn current_gpu(&mut self) -> Option<&mut Box<dyn Offload>> {
        self.gpus.as_mut().filter(|gpus| gpus.is_gpu(self.current))
    }

    /// `None` if there are no GPUs. During the work, this device is the CPU alone.
    #[inline]
    pub fn with_gpus<T>(&mut self, work: impl FnOnce(&mut dyn Offload, &mut Self) -> T) -> Option<T> {
        self.gpus.as_ref()?;
        let mut gpus = self.gpus.take()?;
        let outcome = work(&mut *gpus, self);
        self.gpus = Some(gpus);
        Some(outcome)
    }

    /// Moves a call's arguments to where they will be used.
    #[inline]
    pub fn upload(&mut self, arguments: &mut [Item]) -> Result<()> {
        self.gpus.as_mut().map_or(Ok(()), |gpus| gpus.upload(arguments))
    }

    /// If the current device is a GPU, its copy of bytes that never change.
    pub fn constant(&mut self, bytes: &Buffer) -> Result<Option<Buffer>> {
        let device = self.current;
        self.current_gpu().map(|gpus| gpus.constant(device, bytes)).transpose()
    }

    /// Of the host's memory.
    pub fn pool(&self) -> &Pool {
        &self.members[usize::from(self.current)].pool
    }

    pub fn end_call(&mut self) {
        self.members.iter_mut().for_each(|member| member.pool.end_call());
        self.gpus.iter_mut().for_each(|gpus| gpus.end_call());
    }

    fn workers(&mut self) -> &mut Workers {
        self.members[usize::from(self.current)].workers.as_mut().unwrap_or(&mut self.workers)
    }

    /// After a failure, this rank will not come to the collectives at which the others wait.
    pub fn release_ranks(&self) {
        if self.uses_channels {
            crate::ranks::give_up();
        }
    }

    pub fn is_starting(&self) -> bool {
        self.arena.is_some()
    }

    /// Lets go of the memory that only `__init` needed.
    pub fn end_start(&mut self) {
        self.arena = None;
        self.budget.cycles.collect();
        self.members.iter_mut().for_each(|member| member.pool.trim());
        self.gpus.iter_mut().for_each(|gpus| gpus.trim());
    }

    /// What `__init` allocates as immutable is a weight, and stays out of the pool.
    pub fn allocate(&mut self, length: usize, usage: u32) -> Result<Buffer> {
        // One buffer keeps a whole chunk of the arena alive, which a limit could not account for.
        let is_weight = usage & USAGE_IMMUTABLE != 0 && !self.budget.limits_memory();
        self.budget.buffer(length, |length| match (&mut self.gpus, &mut self.arena) {
            (Some(gpus), _) if gpus.is_gpu(self.current) => gpus.allocate(self.current, length, is_weight),
            (_, Some(arena)) if is_weight => arena.allocate(length),
            _ => self.members[usize::from(self.current)].pool.allocate(length),
        })
    }

    pub fn threads(&self) -> usize {
        self.workers.threads()
    }

    pub fn query(&mut self, category: &str, key: &str) -> Option<i64> {
        let device = self.current;
        let of_gpu = self.current_gpu().map(|gpus| gpus.query(device, category, key));
        let found = match (category, key) {
            ("hal.device.id" | "hal.executable.format", _) if of_gpu.is_some() => of_gpu == Some(Some(1)),
            _ if of_gpu.is_some() => return of_gpu.flatten(),
            ("hal.device.id", _) => ["local", "local-task", "local-sync"].iter().any(|name| matches(key, name)),
            ("hal.executable.format", _) => key == tilery_abi::vmvx::FORMAT || (key == cpu::FORMAT && self.native_code),
            (tilery_abi::cpu::QUERY_CATEGORY, _) => return tilery_abi::cpu::host_has(key).map(i64::from),
            DEBUG_GROUPS_QUERY | ("hal.device", "concurrency") => return Some(1),
            ("hal.dispatch", "concurrency") => return Some(self.workers().threads() as i64),
            _ => return None,
        };
        self.lacked = (!found).then(|| key.to_string());
        Some(found.into())
    }

    /// A module that finds no device to its liking fails with a message that does not say what it was offered.
    pub fn explain(&self, error: Error) -> Error {
        let explain = |lacked| self.gpus.as_ref().map_or_else(|| other_target(lacked), |gpus| gpus.explain(lacked));
        self.lacked.as_deref().filter(|_| !error.has_help()).map_or(error, explain)
    }

    pub fn load(&mut self, format: &str, code: &[u8], constants: &[u8]) -> Result<Executable> {
        if let Some(gpus) = self.gpus.as_ref().filter(|gpus| gpus.is_gpu(self.current)) {
            // It has found a format to its liking, so what it lacked before explains no failure.
            self.lacked = None;
            return gpus.load(self.current, format, code, constants);
        }
        if format == tilery_abi::vmvx::FORMAT {
            return Ok(Executable {
                device: self.current,
                code: Code::Bytecode(vmvx::Executable::load(code, constants)?),
            });
        }
        ensure!(self.native_code, "it holds machine code, and that is turned off");
        if format != cpu::FORMAT {
            return Err(other_target(format));
        }
        let library = cpu::Executable::load(code, constants)?;
        self.has_foreign_kernels |= library.exports.iter().any(|export| export.tag.is_empty());
        Ok(Executable { device: self.current, code: Code::Native(library) })
    }

    /// Checks that the current device can run the commands now, and counts them.
    #[inline]
    pub fn admit<'a>(&mut self, commands: &'a CommandBuffer) -> Result<MutexGuard<'a, Recording>> {
        ensure!(!self.parameters.has_problems(), "its parameters are not in order");
        let (recording, device) = (commands.finished()?, self.current);
        ensure!(recording.device == device, "device {device} cannot run commands of device {}", recording.device);
        self.budget.spend(recording.commands.len())?;
        Ok(recording)
    }

    #[inline]
    pub fn check_owner(&self, executable: &Executable) -> Result<()> {
        let owner = executable.device;
        ensure!(owner == self.current, "device {} cannot run a kernel of device {owner}", self.current);
        Ok(())
    }

    pub fn execute(&mut self, commands: &CommandBuffer, table: &Table) -> Result<()> {
        let mut recording = self.admit(commands)?;
        self.run_all(&mut recording.commands, table)
    }

    /// On the CPU.
    pub fn run_all(&mut self, commands: &mut [(Command, Label)], table: &Table) -> Result<()> {
        let _mode = FlushDenormals::new();
        for (command, label) in commands {
            let began = self.timings.is_some().then(Instant::now);
            let workgroups = self.run(command, table).map_err(|error| command.blame(label, error))?;
            if let Some(began) = began {
                let read_word =
                    |binding: &Binding, offset| Some(binding.resolve(table).ok()?.part(offset, 8).ok()?.load());
                self.note(command, label, workgroups, (began, began.elapsed()), &read_word);
            }
        }
        Ok(())
    }

    /// Adds a command that has run to the profile.
    pub fn note(
        &mut self,
        command: &Command,
        label: &Label,
        workgroups: [u32; 3],
        (began, time): (Instant, Duration),
        read_word: &dyn Fn(&Binding, i64) -> Option<u64>,
    ) {
        let Some(timings) = &mut self.timings else { return };
        let (kernel, flops) = match command {
            Command::Dispatch(dispatch) => {
                let ((name, tag), Dispatch { constants, bindings, .. }) = (dispatch.describe(), dispatch);
                (name, profile::flops(tag, constants, |index| read_word(bindings.last()?, 8 * i64::from(index))))
            }
            Command::Fill { .. } => ("(fill)", None),
            Command::Copy { .. } => ("(copy)", None),
            Command::Collective { collective, .. } => (collective.operation.kind.word(), None),
        };
        let (kernel, source, device) = (kernel.to_string(), text(label), self.current.into());
        timings.push(Timing { kernel, source, workgroups, flops, began, time, device });
    }

    /// Returns the counts of workgroups.
    fn run(&mut self, command: &mut Command, table: &Table) -> Result<[u32; 3]> {
        match command {
            Command::Dispatch(dispatch) => return self.dispatch(dispatch, table),
            Command::Collective { collective, source, target } => {
                let source = collective.has_source().then(|| source.resolve(table)).transpose()?;
                let target = collective.has_target().then(|| target.resolve(table)).transpose()?;
                self.budget.work_on(source.or(target).map_or(0, Region::len))?;
                collective.run(source, target, &mut |length| self.allocate(length, 0))?;
            }
            Command::Fill { target, pattern, width } => self.fill(target.resolve(table)?, *pattern, *width)?,
            Command::Copy { source, target } => self.copy(source.resolve(table)?, target.resolve(table)?)?,
        }
        Ok([0; 3])
    }

    fn dispatch(&mut self, dispatch: &mut Dispatch, table: &Table) -> Result<[u32; 3]> {
        self.check_owner(&dispatch.executable)?;
        let counts = match &dispatch.workgroups {
            Workgroups::Fixed(counts) => *counts,
            Workgroups::Indirect(binding) => {
                let words = binding.resolve(table)?.part(0, 12)?;
                [0, 1, 2].map(|axis| words.chunk(axis, 4).load() as u32)
            }
        };
        let bindings = dispatch.bindings.iter().map(|binding| binding.resolve(table));
        let workers = self.members[usize::from(self.current)].workers.as_mut().unwrap_or(&mut self.workers);
        let (constants, brief) = (&dispatch.constants, &mut dispatch.brief);
        match &dispatch.executable.code {
            Code::Native(code) => {
                let kernel = (&*code.environment, &code.exports[dispatch.export]);
                self.launcher.launch(workers, kernel, counts, constants, bindings, brief)?;
            }
            Code::Bytecode(code) => {
                let (resources, kernel) = ((workers, &mut self.budget), (code, dispatch.export));
                self.interpreters.launch(resources, kernel, counts, constants, bindings, brief)?;
            }
            Code::Gpu(_) => unreachable!("a GPU runs its own kernels"),
        }
        Ok(counts)
    }

    /// Runs a transfer that is in no command buffer, and adds it to the profile if there is one.
    pub fn timed(&mut self, name: &str, transfer: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let began = self.timings.is_some().then(Instant::now);
        transfer(self)?;
        if let (Some(timings), Some(began)) = (&mut self.timings, began) {
            let (time, kernel, source, device) = (began.elapsed(), name.into(), String::new(), self.current.into());
            timings.push(Timing { kernel, source, workgroups: [0; 3], flops: None, began, time, device });
        }
        Ok(())
    }

    pub fn fill(&mut self, target: Region, pattern: u64, width: u32) -> Result<()> {
        ensure!(matches!(width, 1 | 2 | 4 | 8), "a pattern cannot have {width} bytes");
        self.budget.work_on(target.len())?;
        let target = target.writable()?;
        self.in_chunks(target.region(), |index| target.chunk(index, TRANSFER_CHUNK).fill(pattern, width as usize));
        Ok(())
    }

    pub fn copy(&mut self, source: Region, target: Region) -> Result<()> {
        ensure!(source.len() == target.len(), "{} bytes cannot be copied to {}", source.len(), target.len());
        self.budget.work_on(target.len())?;
        let target = target.writable()?;
        if source.overlaps(target.region()) {
            target.copy_from(source);
        } else {
            self.in_chunks(source, |index| {
                target.chunk(index, TRANSFER_CHUNK).copy_from(source.chunk(index, TRANSFER_CHUNK))
            });
        }
        Ok(())
    }

    /// Wherever the two are.
    pub fn copy_buffer(&mut self, source: &Buffer, target: &Buffer) -> Result<()> {
        let copied = self.with_gpus(|gpus, device| gpus.copy(device, source, target));
        copied.unwrap_or_else(|| self.copy(source.whole(), target.whole()))
    }

    fn in_chunks(&mut self, region: Region, work: impl Fn(usize) + Sync) {
        let count = region.len().div_ceil(TRANSFER_CHUNK) as u32;
        self.workers().run(count, &|_, chunks: Range<u32>| chunks.for_each(|index| work(index as usize)), &mut false);
    }
}

/// Why the CPU cannot run what was compiled for this device, format or GPU.
pub fn other_target(target: &str) -> Error {
    if tilery_abi::hal::gpu_device(target).is_some() {
        let library = "open one with the crate tilery-runtime-gpu, and add it to Options::gpus".into();
        let help = Help { library, command_line: "choose one with --device, or compile it for the CPU".into() };
        return error!("it was compiled for a GPU ({target}), and no device is one").help(help);
    }
    if target == cpu::FORMAT {
        return error!("it holds machine code, and that is turned off");
    }
    error!(
        "it was compiled for {target}, and this runtime runs {} on the CPU; compile it for this machine",
        cpu::FORMAT
    )
}
