//! Translates a lowered kernel, the code of one thread, to a compute shader.
//!
//! A vector is held as its lanes. An integer is held in 32 or 64 bits, with zeros above its own, and a float of 16 bits
//! as such an integer. A memref is held as the number of its memory.

mod access;
mod control;
mod convert;
mod float;
mod integer;
mod memory;
mod vector;

use crate::emitter::{Emitter, Ty, Val, ones};
use rspirv::dr::Module;
use rspirv::spirv::Word;
use tilery_dialects::hal::references::name_of;
use tilery_dialects::iree_codegen::{self, DENORMALS_F32};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::thread::{Facts, Knowledge, Launch};
use tilery_dialects::{cf, gpu};
use tilery_ir::{Attr, Error, HashMap, Ir, Op, Result, Traits, Type, Value};

const MOST_LANES: i64 = 1 << 14;
const MOST_NAME_LETTERS: usize = 200;

struct Translator<'a> {
    ir: &'a Ir,
    gpu: &'a Gpu,
    export: Op,
    launch: Launch,
    out: Emitter,
    values: HashMap<Value, Vec<Val>>,
    knowledge: Knowledge,
    memories: memory::Memories,
    /// The functions whose bodies are being translated in place of a call.
    callers: Vec<Op>,
    /// A variable that is true until an assertion fails, in a kernel whose threads cannot return early.
    is_sound: Option<Word>,
}

pub fn kernel(ir: &Ir, export: Op, function: Op, gpu: &Gpu) -> Result<Module> {
    let blocks: Vec<_> = ir.child_blocks(function).collect();
    let is_plain = ir.has(function, Traits::FUNCTION)
        && matches!(blocks[..], [body] if ir.args(body).is_empty()
            && ir.has(ir.terminator(body), Traits::RETURN)
            && ir.operands(ir.terminator(body)).is_empty());
    if !is_plain {
        return Err(ir.error(function, "a kernel must be a function of one block, without arguments or results"));
    } else if ir.attr(function, DENORMALS_F32).is_some() {
        let error = ir.error(function, "a Vulkan kernel cannot choose what happens to denormal numbers");
        return Err(error.help("the device decides that, so state no mode"));
    }
    let launch = Launch::of(ir, export, gpu)?;
    let (out, values, knowledge, memories, callers) = Default::default();
    let mut this = Translator { ir, gpu, export, launch, out, values, knowledge, memories, callers, is_sound: None };
    let ops = control::reachable_ops(ir, function);
    let has_barrier = ops.iter().any(|&op| ir.is(op, &gpu::BARRIER));
    if has_barrier && ops.iter().any(|&op| ir.is(op, &cf::ASSERT)) {
        this.track_assertions();
    }
    this.declare_memories(&ops)?;
    this.block(blocks[0], Vec::new())?;
    this.decorate_bindings(has_barrier);
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    let name: String = name_of(ir, export).chars().take(MOST_NAME_LETTERS).map(plain).collect();
    Ok(this.out.finish(&name, launch.workgroup_size.map(|size| size as u32)))
}

/// The width of a scalar that a kernel can hold, or else 0.
fn bits_of(element: &Type) -> u32 {
    match *element {
        Type::Index | Type::F64 => 64,
        Type::Int(bits @ 1..=64, _) => bits,
        Type::F16 | Type::BF16 => 16,
        Type::F32 => 32,
        _ => 0,
    }
}

fn held_as(element: &Type) -> Ty {
    match (element, bits_of(element)) {
        (&Type::F32, _) => Ty::F32,
        (&Type::F64, _) => Ty::F64,
        (_, 1) => Ty::Bool,
        (_, bits) => Ty::holding(bits),
    }
}

fn can_hold(ty: &Type) -> bool {
    let (bits, is_space) = (bits_of(ty.element()), |extra: &Attr| extra.as_instance(&gpu::ADDRESS_SPACE).is_some());
    match (ty, ty.shape()) {
        (Type::Vector(_), &[1..=MOST_LANES]) => bits > 0,
        (Type::MemRef(memref), [_]) => memref.extras.iter().all(is_space) && matches!(bits, 8 | 16 | 32 | 64),
        _ => bits_of(ty) > 0 || ty.as_instance(&iree_codegen::NULL_POINTER_TYPE).is_some(),
    }
}

impl<'a> Translator<'a> {
    fn check_results(&self, op: Op) -> Result<()> {
        let ir = self.ir;
        let Some(ty) = ir.results(op).iter().map(|&result| ir.ty(result)).find(|ty| !can_hold(ty)) else {
            return Ok(());
        };
        Err(ir.error(op, format!("a Vulkan kernel cannot hold the {ty} that '{}' makes", ir.name(op))).help(
            "kernels hold integers of up to 64 bits, f16, bf16, f32 and f64, and flat vectors and memrefs of them",
        ))
    }

    fn operation(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        self.check_results(op)?;
        self.knowledge.learn(ir, op);
        let families = [Self::common_op, Self::integer_op, Self::float_op, Self::conversion, Self::vector_op];
        if let &[result] = ir.results(op)
            && let Some(mut lanes) = families.iter().find_map(|family| family(self, op))
        {
            // What is known to fit a word is made from its low word, so that nothing needs the wide arithmetic.
            let facts = self.facts(result);
            for lane in lanes.iter_mut().filter(|lane| lane.ty == Ty::U64 && facts.fits(32)) {
                if bits_of(self.element(result)) == 64 {
                    let low = self.out.low_word(*lane);
                    *lane = self.out.extend(low, !facts.is_natural());
                }
            }
            self.values.insert(result, lanes);
            return Ok(());
        }
        let lanes = match ir.def(op).dialect() {
            "scf" | "cf" | "func" => self.control_op(op)?,
            _ => self.memory_op(op)?,
        };
        self.bind(ir.results(op), lanes);
        Ok(())
    }

    fn unsupported(&self, op: Op) -> Error {
        let ir = self.ir;
        let error = ir.error(op, format!("'{}' cannot be compiled in a Vulkan kernel", ir.name(op)));
        match (ir.def(op).dialect(), ir.name(op)) {
            ("math", _) | (_, "arith.remf") => error.help("expand it first with --iree-codegen-math-transform"),
            ("gpu" | "amdgpu", _) => error.help("threads can work together through workgroup memory and barriers"),
            _ => error,
        }
    }

    /// The ops that serve every type.
    fn common_op(&mut self, op: Op) -> Option<Vec<Val>> {
        let (ir, result) = (self.ir, self.ir.result(op));
        Some(match ir.name(op) {
            "arith.constant" => {
                let (element, value) = (self.element(result), ir.attr(op, "value")?);
                let lane = |lane: usize| {
                    let bits = match value.as_dense() {
                        Some(dense) => dense.bits(if dense.is_splat() { 0 } else { lane }),
                        None => value.bits()?,
                    };
                    Some(self.out.constant(held_as(element), bits & ones(bits_of(element))))
                };
                (0..lane_count(ir.ty(result))).map(lane).collect::<Option<_>>()?
            }
            "arith.select" => self.each_lane(op, |out, x| out.select(x[0], x[1], x[2])),
            "memref.cast" => self.operand(op, 0),
            "iree_codegen.null_pointer" => vec![self.out.word(u32::MAX)],
            _ => return None,
        })
    }

    /// Computes each lane of the op's result from that of each operand. A scalar operand serves all lanes.
    fn each_lane(&mut self, op: Op, compute: impl Fn(&mut Emitter, &[Val]) -> Val) -> Vec<Val> {
        let operands: Vec<&Vec<Val>> = self.ir.operands(op).iter().map(|operand| &self.values[operand]).collect();
        let lane = |lane: usize| {
            let scalars: Vec<Val> = operands.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            compute(&mut self.out, &scalars)
        };
        (0..lane_count(self.ir.ty(self.ir.result(op)))).map(lane).collect()
    }

    /// Shares out `lanes` among the values.
    fn bind(&mut self, values: &[Value], lanes: Vec<Val>) {
        let mut lanes = lanes.into_iter();
        for &value in values {
            self.values.insert(value, lanes.by_ref().take(lane_count(self.ir.ty(value))).collect());
        }
    }

    /// The lanes of all the values, end to end.
    fn lanes(&self, values: &[Value]) -> Vec<Val> {
        values.iter().flat_map(|value| &self.values[value]).copied().collect()
    }

    fn operand(&self, op: Op, index: usize) -> Vec<Val> {
        self.lanes(&[self.ir.operand(op, index)])
    }

    fn port(&self, op: Op, name: &str) -> Vec<Val> {
        self.lanes(self.ir.port(op, name))
    }

    fn element(&self, value: Value) -> &'a Type {
        self.ir.ty(value).element()
    }

    fn facts(&self, value: Value) -> Facts {
        self.knowledge.of(self.ir, value)
    }
}

fn lane_count(ty: &Type) -> usize {
    if ty.is_vector() { ty.shape()[0] as usize } else { 1 }
}
