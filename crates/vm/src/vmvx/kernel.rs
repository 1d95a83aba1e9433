//! Rebuilds a lowered kernel as a function with VMVX's calling convention.
//!
//! A value becomes a list of them: a vector its lanes, and a memref a `!vm.buffer` and its first element's place there.

use super::memory::Memory;
use tilery_abi::kernel::LOCAL_MEMORY_PAGE;
use tilery_abi::vmvx::{BINDING_COUNT_KEY, CONSTANT_COUNT_KEY, FLOPS_KEY, LOCAL_MEMORY_KEY};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate};
use tilery_dialects::hal::references::name_of;
use tilery_dialects::{func, vm};
use tilery_ir::{
    Attr, Attrs, Block, Builder, Error, HashMap, InsertPoint, Ir, Module, Op, Result, Traits, Type, Value,
};

/// Beyond this a vector's lanes would not fit a function's registers.
const MOST_LANES: i64 = 4096;

/// Where x of each lies among the arguments, with y and z after it.
const WORKGROUP_ID: usize = 3;
const WORKGROUP_SIZE: usize = 6;
const WORKGROUP_COUNT: usize = 9;

pub(super) struct Kernel<'a> {
    pub ir: &'a Ir,
    pub export: Op,
    /// Builds in the arena of the new module.
    pub b: Builder<'a>,
    pub entry: Block,
    pub memory: Memory,
    values: HashMap<Value, Vec<Value>>,
}

pub(super) fn rebuild(ir: &Ir, export: Op, function: Op, module: &mut Module) -> Result<()> {
    let blocks: Vec<Block> = ir.child_blocks(function).collect();
    let is_plain = |body| ir.args(body).is_empty() && ir.operands(ir.terminator(body)).is_empty();
    if !ir.has(function, Traits::FUNCTION) || !matches!(blocks[..], [body] if is_plain(body)) {
        return Err(ir.error(function, "a kernel must be a function of one block, without arguments or results"));
    }
    let mut b = module.builder();
    b.loc = ir.location(function).clone();
    let inputs = [vec![vm::buffer(), vm::buffer(), vm::list_of(vm::buffer())], vec![Type::I32; 9]].concat();
    let rebuilt = func::build(&mut b, &name_of(ir, export), &inputs, &[]);
    let entry = b.body(rebuilt);
    b.point = InsertPoint::End(entry);
    let mut kernel = Kernel { ir, export, b, entry, memory: Memory::default(), values: HashMap::default() };
    kernel.block(blocks[0], &[])?;
    func::ret(&mut kernel.b, &[]);
    let count = |name| ir.int_attr(export, name).unwrap_or_default();
    let reflection = Attrs::default()
        .with(LOCAL_MEMORY_KEY, kernel.memory.local_bytes.next_multiple_of(LOCAL_MEMORY_PAGE) as i64)
        .with(CONSTANT_COUNT_KEY, count("constants"))
        .with(BINDING_COUNT_KEY, count("bindings"))
        .with(FLOPS_KEY, ir.str_attr(export, FLOPS_KEY).unwrap_or_default());
    kernel.b.set_attr(rebuilt, "iree.reflection", reflection);
    Ok(())
}

/// The types of the values that stand for one of this type.
pub(super) fn parts(ty: &Type) -> Option<Vec<Type>> {
    let element = ty.element();
    let is_held =
        matches!(*element, Type::Index | Type::Int(1..=64, _) | Type::F16 | Type::BF16 | Type::F32 | Type::F64);
    match (ty, ty.shape()) {
        _ if !is_held => None,
        (Type::Vector(_), &[lanes @ 1..=MOST_LANES]) => Some(vec![element.clone(); lanes as usize]),
        (Type::MemRef(memref), [_]) if memref.extras.is_empty() && matches!(element.bits(), Some(8 | 16 | 32 | 64)) => {
            Some(vec![vm::buffer(), Type::Index])
        }
        _ => ty.is_scalar().then(|| vec![ty.clone()]),
    }
}

impl Kernel<'_> {
    /// Rebuilds a block at the current point, and returns the parts of its terminator's operands.
    pub fn block(&mut self, block: Block, args: &[Value]) -> Result<Vec<Value>> {
        let (ir, end) = (self.ir, self.ir.terminator(block));
        self.bind(ir.args(block), args);
        ir.iter_ops(block).take_while(|&op| op != end).try_for_each(|op| self.operation(op))?;
        Ok(self.all(ir.operands(end)))
    }

    fn operation(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        if let Some(ty) = ir.results(op).iter().map(|&result| ir.ty(result)).find(|ty| parts(ty).is_none()) {
            return Err(ir.error(op, format!("a VMVX kernel cannot hold the {ty} that '{}' makes", ir.name(op))).help(
                "kernels hold integers of up to 64 bits, f16, bf16, f32 and f64, and flat vectors and memrefs of them",
            ));
        }
        self.b.loc = ir.location(op).clone();
        let results = match (ir.def(op).dialect(), ir.name(op)) {
            (_, "arith.constant") => self.constant(op),
            (_, "hal.interface.workgroup.id") => self.grid(op, WORKGROUP_ID),
            (_, "hal.interface.workgroup.size") => self.grid(op, WORKGROUP_SIZE),
            (_, "hal.interface.workgroup.count") => self.grid(op, WORKGROUP_COUNT),
            ("arith" | "math", _) | (_, "cf.assert") => self.lane_by_lane(op),
            ("scf", _) => self.control_op(op)?,
            _ => self.vector_op(op).map_or_else(|| self.memory_op(op), Ok)?,
        };
        self.bind(ir.results(op), &results);
        Ok(())
    }

    pub fn unsupported(&self, op: Op) -> Error {
        self.ir.error(op, format!("'{}' cannot be compiled in a VMVX kernel", self.ir.name(op)))
    }

    fn constant(&mut self, op: Op) -> Vec<Value> {
        match self.ir.attr(op, "value").expect("a constant has a value") {
            Attr::Dense(dense) => (0..dense.len()).map(|lane| self.b.constant(dense.element(lane))).collect(),
            scalar => vec![self.b.constant(scalar.clone())],
        }
    }

    fn grid(&mut self, op: Op, first: usize) -> Vec<Value> {
        let number = self.b.args(self.entry)[first + self.ir.int_attr(op, "dimension").unwrap_or_default() as usize];
        vec![self.b.cast(&arith::INDEX_CASTUI, number, &Type::Index)]
    }

    /// An operand of one part, such as the condition of a select, serves every lane.
    fn lane_by_lane(&mut self, op: Op) -> Vec<Value> {
        let ir = self.ir;
        let operands: Vec<Vec<Value>> = ir.operands(op).iter().map(|&operand| self.parts_of(operand)).collect();
        let types: Vec<Vec<Type>> = ir.results(op).iter().filter_map(|&result| parts(ir.ty(result))).collect();
        let mut results = vec![Vec::new(); types.len()];
        for lane in 0..types.first().map_or(1, Vec::len) {
            let given: Vec<Value> = operands.iter().map(|parts| parts[lane % parts.len()]).collect();
            if let Some(value) = self.extreme_with_constant(op, &given) {
                results[0].push(value);
                continue;
            }
            let new = self.b.op(ir.def(op)).operands(&given).attrs(ir.attrs(op).clone());
            match &types[..] {
                [only] => results[0].push(new.folded(only[lane].clone())),
                _ => {
                    let new = new.results(types.iter().map(|parts| parts[lane].clone())).build();
                    results.iter_mut().zip(self.b.results(new)).for_each(|(lanes, &value)| lanes.push(value));
                }
            }
        }
        results.concat()
    }

    /// As in a ReLU. In general, NaN and the order of the zeros take a dozen instructions.
    fn extreme_with_constant(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let is_maximum = self.ir.is(op, &arith::MAXIMUMF);
        (is_maximum || self.ir.is(op, &arith::MINIMUMF)).then_some(())?;
        let known = |place: usize| Some((place, self.b.constant_of(operands[place])?.as_float()?));
        let (place, bound) = known(1).or_else(|| known(0)).filter(|(_, bound)| !bound.is_nan())?;
        let (limit, value) = (operands[place], operands[1 - place]);
        let wins_ties = bound.is_sign_positive() == is_maximum;
        let predicate = if wins_ties { FloatPredicate::Ole } else { FloatPredicate::Olt };
        let (low, high) = if is_maximum { (value, limit) } else { (limit, value) };
        let is_limited = self.b.cmpf(predicate, low, high);
        Some(self.b.select(is_limited, limit, value))
    }

    fn bind(&mut self, values: &[Value], mut rebuilt: &[Value]) {
        for &value in values {
            let own = rebuilt.split_off(..parts(self.ir.ty(value)).map_or(0, |types| types.len()));
            self.values.insert(value, own.expect("every part is there").to_vec());
        }
    }

    pub fn parts_of(&self, value: Value) -> Vec<Value> {
        self.values[&value].clone()
    }

    pub fn all(&self, values: &[Value]) -> Vec<Value> {
        values.iter().flat_map(|&value| self.parts_of(value)).collect()
    }

    /// The parts of all the operands of a port.
    pub fn port(&self, op: Op, name: &str) -> Vec<Value> {
        self.all(self.ir.port(op, name))
    }
}
