//! Translates a lowered kernel to LLVM IR text.
//!
//! The text never makes LLVM call a library, and no operand makes it trap or yields poison, overflow flags and
//! `index` arithmetic aside. Floats of 16 bits are held as `i16` and computed in `f32`.

mod calls;
mod control;
mod convert;
mod emitter;
mod float;
mod float_mode;
mod gpu;
mod integer;
mod memory;
mod vector;

pub use calls::{CALLS, objects_called_from};
pub use gpu::Launch;

use crate::library::Entry;
use emitter::{Emitter, Scalar, Ty, Val};
use tilery_dialects::target::Target;
use tilery_dialects::{gpu::ADDRESS_SPACE, iree_codegen, llvm, nvgpu};
use tilery_ir::{Attr, Error, FloatKind, HashMap, Ir, Op, Result, Type, Value};

/// LLVM's code generator counts lanes in 16 bits.
const MOST_LANES: i64 = 1 << 14;

pub struct Translation {
    pub text: String,
    /// The bytes of workgroup local memory that the kernel needs from its launcher.
    pub local_memory: usize,
}

/// Stands for a kernel's symbol, which depends on what it is linked with.
const SYMBOL: &str = "@kernel";

/// `function` may have been converted already.
pub fn translate(ir: &Ir, export: Op, function: Op, entry: &Entry, target: &Target) -> Result<Translation> {
    let Translation { text, local_memory } =
        match ir.str_attr(function, "text").filter(|_| ir.is(function, &llvm::LLVM_IR)) {
            Some(text) => {
                let local_memory = ir.int_attr(function, "local_memory").unwrap_or_default() as usize;
                Translation { text: format!("{text}\n"), local_memory }
            }
            None => translate_unnamed(ir, export, function, entry, target)?,
        };
    let symbol = match &target.gpu {
        Some(gpu) if gpu.is_cuda() => crate::nvidia::symbol_of(entry),
        Some(_) => entry.public_symbol(),
        None => &entry.symbol,
    };
    Ok(Translation { text: text.replace(SYMBOL, &format!("@{symbol}")), local_memory })
}

pub fn translate_unnamed(ir: &Ir, export: Op, function: Op, entry: &Entry, target: &Target) -> Result<Translation> {
    match &target.gpu {
        Some(gpu) => {
            gpu::with_thread(ir, export, gpu, |thread| translate_as(ir, function, entry, target, Some(thread)))
        }
        None => translate_as(ir, function, entry, target, None),
    }
}

fn translate_as(
    ir: &Ir,
    function: Op,
    entry: &Entry,
    target: &Target,
    thread: Option<gpu::Thread>,
) -> Result<Translation> {
    let (out, memory) = (Emitter::new(target), memory::Memory::default());
    let mut translator = Translator { ir, entry, out, values: HashMap::default(), memory, callers: Vec::new(), thread };
    translator.function_body(function)?;
    let (body, declarations) = translator.out.finish();
    let (definition, metadata, local_memory) = match &translator.thread {
        Some(thread) => (thread.define(ir, function, entry, &body)?, String::new(), thread.launched_bytes()),
        None => {
            let definition = float_mode::define(ir, function, target, &SYMBOL[1..], &body);
            (definition, translator.memory.metadata(), translator.memory.local_bytes)
        }
    };
    let text = format!("{definition}\n{declarations}{metadata}");
    Ok(Translation { text, local_memory })
}

struct Translator<'a> {
    ir: &'a Ir,
    entry: &'a Entry,
    out: Emitter<'a>,
    values: HashMap<Value, Val>,
    memory: memory::Memory,
    /// The functions whose bodies are being translated in place of a call.
    callers: Vec<Op>,
    /// `None` for a CPU.
    thread: Option<gpu::Thread<'a>>,
}

fn scalar_type(ty: &Type) -> Option<Scalar> {
    Some(match ty {
        Type::Index => Scalar::Int(64),
        Type::Int(bits @ 1..=64, _) => Scalar::Int(*bits),
        Type::Float(FloatKind::F16 | FloatKind::BF16) => Scalar::Int(16),
        Type::Float(FloatKind::F32) => Scalar::F32,
        Type::Float(FloatKind::F64) => Scalar::F64,
        _ => return None,
    })
}

fn llvm_type(ty: &Type) -> Option<Ty> {
    if ty.as_instance(&iree_codegen::NULL_POINTER_TYPE).is_some() {
        return Some(Ty::POINTER);
    }
    if ty.as_instance(&nvgpu::TOKEN).is_some() {
        return Some(Ty::I1);
    }
    let element = Ty::of(scalar_type(ty.element())?);
    let is_space = |extra: &Attr| extra.as_instance(&ADDRESS_SPACE).is_some();
    match (ty, ty.shape()) {
        (Type::Vector(_), &[lanes @ 1..=MOST_LANES]) => Some(element.times(lanes as usize)),
        (Type::MemRef(memref), [_])
            if memref.extras.iter().all(is_space) && matches!(element.bits(), 8 | 16 | 32 | 64) =>
        {
            Some(Ty::POINTER)
        }
        _ => ty.is_scalar().then_some(element),
    }
}

impl Translator<'_> {
    fn operation(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(ty) = ir.results(op).iter().map(|&result| ir.ty(result)).find(|ty| llvm_type(ty).is_none()) {
            return Err(ir.error(op, format!("a {} kernel cannot hold the {ty} that '{}' makes", self.device(), ir.name(op))).help(
                "kernels hold integers of up to 64 bits, f16, bf16, f32 and f64, and flat vectors and memrefs of them",
            ));
        }
        if let Some(results) = self.gpu_op(op)? {
            self.bind(ir.results(op), &results);
            return Ok(());
        }
        let families = [Self::common_op, Self::float_op, Self::integer_op, Self::conversion, Self::vector_op];
        if let Some(result) = families.iter().find_map(|family| family(self, op)) {
            self.bind(ir.results(op), &[result]);
            return Ok(());
        }
        let results = match ir.def(op).dialect() {
            "scf" | "cf" => self.control_op(op)?,
            "func" if ir.name(op) == "func.call" => self.call(op)?,
            _ => self.memory_op(op)?.into_iter().collect(),
        };
        self.bind(ir.results(op), &results);
        Ok(())
    }

    fn device(&self) -> &'static str {
        if self.thread.is_some() { "GPU" } else { "CPU" }
    }

    fn unsupported(&self, op: Op) -> Error {
        let error =
            self.ir.error(op, format!("'{}' cannot be compiled in a {} kernel", self.ir.name(op), self.device()));
        if self.ir.def(op).dialect() == "math" || self.ir.name(op) == "arith.remf" {
            return error.help("expand it first with --iree-codegen-math-transform");
        }
        error
    }

    /// The ops that serve every type.
    fn common_op(&mut self, op: Op) -> Option<Val> {
        Some(match self.ir.name(op) {
            "arith.constant" => {
                let (ty, value) = (self.result_type(op), self.ir.attr(op, "value")?);
                match value.as_dense() {
                    Some(dense) if dense.is_splat() => ty.bits_constant(dense.bits(0)),
                    Some(dense) => ty.lanes_of((0..dense.len()).map(|n| ty.element().bits_constant(dense.bits(n)))),
                    None => ty.bits_constant(value.bits()?),
                }
            }
            "arith.select" => {
                let [if_true, if_false] = [1, 2].map(|index| self.joinable(self.ir.operand(op, index)));
                self.out.select(&self.operand(op, 0), &if_true, &if_false)
            }
            "arith.bitcast" | "vector.bitcast" => {
                self.out.cast_to("bitcast", &self.operand(op, 0), self.result_type(op))
            }
            "llvm.call_intrinsic" => self.call_intrinsic(op),
            "iree_codegen.null_pointer" => Ty::POINTER.named("null"),
            _ => return None,
        })
    }

    fn call_intrinsic(&mut self, op: Op) -> Val {
        let ir = self.ir;
        let declared = |value: Value, held: Ty| match *ir.ty(value).element() {
            Type::F16 if !ir.ty(value).is_memref() => held.with(Scalar::F16),
            Type::BF16 if !ir.ty(value).is_memref() => held.with(Scalar::BF16),
            _ => held,
        };
        let mut args = self.all(ir.operands(op));
        for (arg, &value) in args.iter_mut().zip(ir.operands(op)) {
            *arg = self.out.cast_to("bitcast", arg, declared(value, arg.ty));
        }
        let (name, held) = (ir.str_attr(op, "intrin").unwrap_or_default(), self.result_type(op));
        let result = self.out.call(declared(ir.result(op), held), name, &args.iter().collect::<Vec<_>>(), "");
        self.out.cast_to("bitcast", &result, held)
    }

    fn bind(&mut self, values: &[Value], translations: &[Val]) {
        self.values.extend(values.iter().copied().zip(translations.iter().cloned()));
    }

    fn value(&self, value: Value) -> Val {
        self.values[&value].clone()
    }

    fn all(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn all_joinable(&mut self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.joinable(value)).collect()
    }

    fn operand(&self, op: Op, index: usize) -> Val {
        self.value(self.ir.operand(op, index))
    }

    fn port(&self, op: Op, name: &str) -> Val {
        self.value(self.ir.get(op, name))
    }

    fn type_of(&self, value: Value) -> Ty {
        llvm_type(self.ir.ty(value)).expect("the types of results are checked first")
    }

    fn result_type(&self, op: Op) -> Ty {
        self.type_of(self.ir.result(op))
    }

    /// Whether `value` is a constant whose every lane passes the test.
    fn is_constant(&self, value: Value, test: impl Fn(&Attr) -> bool) -> bool {
        if let Some(broadcast) = self.ir.produced_by(value, &tilery_dialects::vector::BROADCAST) {
            return self.ir.constant_of(self.ir.operand(broadcast, 0)).is_some_and(test);
        }
        match self.ir.constant_of(value) {
            Some(Attr::Dense(dense)) => (0..dense.len()).all(|lane| test(&dense.element(lane))),
            other => other.is_some_and(test),
        }
    }

    /// Whether the op's `fastmath` or `overflowFlags` attribute lists `flag`.
    fn has_flag(&self, op: Op, attr: &str, flag: &str) -> bool {
        let Some(Attr::Dialect(instance)) = self.ir.attr(op, attr) else { return false };
        let flags = instance.get("flags").and_then(Attr::as_str).unwrap_or_default();
        flags.split(',').any(|given| given == flag || given == "fast")
    }
}
