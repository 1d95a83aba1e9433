//! The device, executables and kernel ids, which one initializer makes and globals keep.

use crate::{staging, variants};
use tilery_abi::hal::DEBUG_GROUPS_QUERY;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::hal::{channel, executable, host};
use tilery_dialects::iree_codegen::CONDITION_ATTR;
use tilery_dialects::target::Target;
use tilery_dialects::variants::{NEEDS_ATTR, with_fallbacks};
use tilery_dialects::{cf, func, placement, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, OpDef, Result, SymbolTable, Type, Value};

/// A global's name and type.
#[derive(Clone)]
pub(crate) struct Global(String, Type);

impl Global {
    pub fn load(&self, b: &mut Builder) -> Value {
        util::load_global(b, &self.0, self.1.clone())
    }

    pub fn store(&self, b: &mut Builder, value: Value) {
        util::store_global(b, &self.0, value);
    }
}

/// What is made once for each device.
#[derive(Default)]
struct OnDevice {
    number: usize,
    /// The value in the initializer, and its global.
    device: Option<(Value, Global)>,
    allocator: Option<Global>,
    staging: Option<Global>,
    labellers: Option<[String; 2]>,
    executables: HashMap<Op, (Value, Global)>,
    /// For an executable with fallbacks, the position of the one that was loaded.
    variants: HashMap<Op, Global>,
    kernels: HashMap<Op, Global>,
}

pub(crate) struct Objects {
    pub target: Target,
    symbols: SymbolTable,
    /// Comes before every other initializer.
    initializer: Op,
    current: OnDevice,
    others: HashMap<usize, OnDevice>,
    channels: HashMap<String, Global>,
    exports: HashMap<Attr, Op>,
}

impl Objects {
    pub fn new(ir: &mut Ir, module: Op) -> Self {
        let (point, location) = (InsertPoint::start(ir, ir.body(module)), ir.location(module).clone());
        let initializer = util::initializer(&mut Builder::new(ir, point, location), |_| {});
        let mut exports = HashMap::default();
        for holder in ir.iter_ops(ir.body(module)).filter(|&op| ir.is(op, &executable::EXECUTABLE)) {
            let reference = |export| Attr::nested_symbol(&[name_of(ir, holder), name_of(ir, export)]);
            exports.extend(executable::exports(ir, holder).into_iter().map(|export| (reference(export), export)));
        }
        let (current, others, channels) = Default::default();
        let (target, symbols) = (Target::of(ir, module), SymbolTable::new(ir, module));
        Self { target, symbols, initializer, current, others, channels, exports }
    }

    /// Makes the device of `op` the one that is meant from now on.
    pub fn select_device(&mut self, ir: &Ir, op: Op) {
        let number = placement::device_of(ir, op);
        if number != self.current.number {
            let chosen = self.others.remove(&number).unwrap_or(OnDevice { number, ..OnDevice::default() });
            let last = std::mem::replace(&mut self.current, chosen);
            self.others.insert(last.number, last);
        }
    }

    /// A program that uses no device gets no initializer.
    pub fn finish(self, ir: &mut Ir) {
        if self.others.values().chain([&self.current]).all(|made| made.device.is_none()) {
            ir.erase(self.initializer);
        }
    }

    /// Whether `op` loads a global that cannot change any more.
    pub fn loads_constant(&self, ir: &Ir, op: Op) -> bool {
        ir.is(op, &util::GLOBAL_LOAD)
            && self.symbols.get(util::global_name(ir, op)).is_some_and(|global| !util::is_mutable(ir, global))
            && ir.parent(op).is_some_and(|function| !ir.is(function, &util::INITIALIZER))
    }

    fn declare(&mut self, ir: &mut Ir, stem: &str, ty: Type) -> (Op, Global) {
        let op = util::global(&mut Builder::before(ir, self.initializer), stem, ty.clone(), None);
        (op, Global(self.symbols.insert(ir, op, stem), ty))
    }

    /// A new mutable global, which starts as zero or null.
    pub fn variable(&mut self, ir: &mut Ir, stem: &str, ty: Type) -> Global {
        let (op, global) = self.declare(ir, stem, ty);
        ir.set_attr(op, "is_mutable", Attr::Unit);
        global
    }

    fn initialized(&mut self, ir: &mut Ir, stem: &str, make: impl FnOnce(&mut Builder) -> Value) -> (Value, Global) {
        let mut b = Builder::before(ir, ir.terminator(ir.body(self.initializer)));
        let value = make(&mut b);
        let ty = b.ty(value).clone();
        let (_, global) = self.declare(&mut b, stem, ty);
        global.store(&mut b, value);
        (value, global)
    }

    fn made_device(&mut self, ir: &mut Ir) -> (Value, Global) {
        let number = Attr::i32(self.current.number as i32);
        let get = |b: &mut Builder| b.op(&host::DEVICES_GET).attr("index", number).value(host::device());
        let device = self.current.device.take().unwrap_or_else(|| self.initialized(ir, "__device", get));
        self.current.device.insert(device).clone()
    }

    pub fn device(&mut self, b: &mut Builder) -> Value {
        self.made_device(b).1.load(b)
    }

    pub fn allocator(&mut self, b: &mut Builder) -> Value {
        let (device, _) = self.made_device(b);
        let query = |b: &mut Builder| b.op(&host::DEVICE_ALLOCATOR).operand(device).value(host::allocator());
        let allocator = self.current.allocator.take().unwrap_or_else(|| self.initialized(b, "__allocator", query).1);
        self.current.allocator.insert(allocator).load(b)
    }

    /// A small buffer that the host can map. `None` if it can map all.
    pub fn staging(&mut self, b: &mut Builder) -> Option<Value> {
        self.target.is_gpu().then_some(())?;
        let (device, _) = self.made_device(b);
        let allocate = |b: &mut Builder| {
            let allocator = b.op(&host::DEVICE_ALLOCATOR).operand(device).value(host::allocator());
            let size = b.index(staging::BYTES);
            staging::allocate(b, allocator, size)
        };
        let staging = self.current.staging.take().unwrap_or_else(|| self.initialized(b, "__staging", allocate).1);
        Some(self.current.staging.insert(staging).load(b))
    }

    /// The default channel of a group.
    pub fn channel(&mut self, b: &mut Builder, group: String) -> Value {
        if !self.channels.contains_key(&group) {
            let (device, _) = self.made_device(b);
            let (_, global) = self.initialized(b, "__channel", |b| {
                b.op(&channel::CREATE).operand(device).attr("group", group.clone()).value(channel::ty())
            });
            self.channels.insert(group.clone(), global);
        }
        self.channels[&group].load(b)
    }

    /// The functions that begin and end a debug group if the device takes them. IREE's `local-sync` crashes on one.
    pub fn labellers(&mut self, ir: &mut Ir) -> [String; 2] {
        if let Some(names) = &self.current.labellers {
            return names.clone();
        }
        let ((device, _), (category, key)) = (self.made_device(ir), DEBUG_GROUPS_QUERY);
        let (_, taken) = self.initialized(ir, "__takes_labels", |b| {
            let query = b.op(&host::DEVICE_QUERY).operand(device).attr("category", category).attr("key", key);
            let query = query.results([Type::I1, Type::I64]).build();
            let (answer, zero) = (b.get(query, "value"), b.int(0, &Type::I64));
            b.cmpi(IntPredicate::Ne, answer, zero)
        });
        let inputs = [host::command_buffer(), util::buffer()];
        let names = [
            self.guarded(ir, "__begin_label", &taken, &host::BEGIN_DEBUG_GROUP, &inputs),
            self.guarded(ir, "__end_label", &taken, &host::END_DEBUG_GROUP, &inputs[..1]),
        ];
        self.current.labellers.insert(names).clone()
    }

    /// A new function that hands its arguments to an op, if a global is true.
    fn guarded(&mut self, ir: &mut Ir, stem: &str, wanted: &Global, def: &'static OpDef, inputs: &[Type]) -> String {
        let mut b = Builder::before(ir, self.initializer);
        let function = func::build(&mut b, stem, inputs, &[]);
        b.set_attr(function, "sym_visibility", "private");
        let (entry, region) = (b.body(function), b.regions(function)[0]);
        let ([run, done], args) = ([(); 2].map(|_| b.append_block(region, &[])), b.args(entry).to_vec());
        b.point = InsertPoint::End(entry);
        let wanted = wanted.load(&mut b);
        cf::cond_br(&mut b, wanted, (run, &[]), (done, &[]));
        b.point = InsertPoint::End(run);
        b.op(def).operands(&args).build();
        cf::br(&mut b, done, &[]);
        b.point = InsertPoint::End(done);
        func::ret(&mut b, &[]);
        self.symbols.insert(ir, function, stem)
    }

    /// The `hal.executable.export` that a dispatch runs.
    pub fn export(&self, ir: &Ir, dispatch: Op) -> Result<Op> {
        let export = ir.attr(dispatch, "entry_point").and_then(|reference| self.exports.get(reference));
        export.copied().ok_or_else(|| not_linked(ir, dispatch))
    }

    /// The export, and those of its name in the fallbacks of its executable.
    pub fn in_each_variant(&self, ir: &Ir, export: Op) -> Result<Vec<Op>> {
        let name = name_of(ir, export);
        let find = |holder: Op| {
            let found = self.exports.get(&Attr::nested_symbol(&[name_of(ir, holder), name]));
            let found = *found.ok_or_else(|| ir.error(holder, format!("this fallback lacks the export @{name}")))?;
            if ir.attr(found, CONDITION_ATTR) != ir.attr(export, CONDITION_ATTR) {
                let error = ir.error(found, "the targets specialize this kernel for different sizes");
                return Err(error.help("leave out --gpu-specialize, or compile a module for each target"));
            }
            Ok(found)
        };
        with_fallbacks(ir, ir.parent(export).expect("an export is in an executable")).into_iter().map(find).collect()
    }

    /// What an export is compiled for.
    pub fn target_of(&self, ir: &Ir, export: Op) -> Target {
        let stated = ir.parent(export).and_then(|holder| ir.attr(holder, NEEDS_ATTR));
        stated.and_then(Target::from_attr).unwrap_or_else(|| self.target.clone())
    }

    /// Which of [`Objects::in_each_variant`] runs, if there are several.
    pub fn chosen_variant(&mut self, b: &mut Builder, export: Op) -> Result<Option<Value>> {
        let holder = b.parent(export).expect("an export is in an executable");
        if with_fallbacks(b, holder).len() > 1 {
            self.loaded(b, holder)?;
        }
        Ok(self.current.variants.get(&holder).map(|global| global.load(b)))
    }

    fn loaded(&mut self, ir: &mut Ir, holder: Op) -> Result<(Value, Global)> {
        if let Some(made) = self.current.executables.get(&holder) {
            return Ok(made.clone());
        }
        let binary = binary_of(ir, holder).ok_or_else(|| not_linked(ir, holder))?;
        let (candidates, (device, _)) = (with_fallbacks(ir, holder), self.made_device(ir));
        let made = if candidates.len() == 1 {
            let gpu = Some(self.target.clone()).filter(Target::is_gpu);
            self.initialized(ir, "__executable", |b| {
                gpu.iter().for_each(|gpu| variants::require_fit(b, device, gpu));
                b.op(&host::EXECUTABLE_CREATE).operand(device).attr("target", binary).value(host::executable())
            })
        } else {
            let loader = variants::loader(&mut Builder::before(ir, self.initializer), "", &candidates)?;
            let loader = self.symbols.insert(ir, loader, "__load_variant");
            let mut b = Builder::before(ir, ir.terminator(ir.body(self.initializer)));
            let results = func::call(&mut b, &loader, &[device], &variants::loader_results());
            let (_, position) = self.initialized(ir, "__variant", |_| results[1]);
            self.current.variants.insert(holder, position);
            self.initialized(ir, "__executable", |_| results[0])
        };
        self.current.executables.insert(holder, made.clone());
        Ok(made)
    }

    /// The loaded executable, and the id of the export in it.
    pub fn kernel(&mut self, b: &mut Builder, export: Op) -> Result<[Value; 2]> {
        let holder = b.parent(export).expect("an export is in an executable");
        let (loaded, global) = self.loaded(b, holder)?;
        if !self.current.kernels.contains_key(&export) {
            let name = name_of(b, export).to_string();
            let (_, id) = self.initialized(b, &format!("__{name}_id"), |b| {
                b.op(&host::EXECUTABLE_LOOKUP_FUNCTION).operand(loaded).attr("name", name).value(Type::I64)
            });
            self.current.kernels.insert(export, id);
        }
        Ok([global.load(b), self.current.kernels[&export].load(b)])
    }
}

fn name_of(ir: &Ir, op: Op) -> &str {
    ir.symbol_name(op).unwrap_or_default()
}

/// A reference to the machine code of an executable.
pub(crate) fn binary_of(ir: &Ir, holder: Op) -> Option<Attr> {
    let binary = ir.iter_ops(ir.body(holder)).find(|&op| ir.is(op, &executable::BINARY))?;
    Some(Attr::nested_symbol(&[name_of(ir, holder), name_of(ir, binary)]))
}

pub(crate) fn not_linked(ir: &Ir, op: Op) -> tilery_ir::Error {
    ir.error(op, "the executable has no machine code yet").help("generate code for executables and link them first")
}
