//! Adds a function for each export and each kernel that makes up its inputs, so that either can be timed alone.

use super::open_sizes::OpenSizes;
use super::{dispatches, is_entry, kernel_name};
use crate::entry_points::WRAPPED;
use crate::host;
use crate::tensor_to_flow::splat;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{flow, func, function, hal, util};
use tilery_ir::{
    Attr, Attrs, Builder, HashMap, HashSet, InsertPoint, Ir, Mapping, Op, Result, SymbolTable, Type, Value,
};
use tilery_passes::Pass;

pub static EXPORT_BENCHMARK_FUNCS: Pass = Pass::new(
    "iree-flow-export-benchmark-funcs-pass",
    "Exports NAME_benchmark, which takes only dynamic sizes, for each export and each kernel",
    |ir, module, _| {
        let entries: Vec<Op> = host::functions(ir, module).into_iter().filter(|&op| is_entry(ir, op)).collect();
        let all: Vec<Op> = entries.iter().flat_map(|&entry| dispatches(ir, entry)).collect();
        let mut exporter = Exporter { module, symbols: SymbolTable::new(ir, module), zeros: HashMap::default() };
        let copies: Vec<(Op, OpenSizes)> =
            entries.into_iter().map(|entry| exporter.export_entry(ir, entry)).collect::<Result<_>>()?;
        let mut done = HashSet::default();
        for dispatch in all {
            let is_fixed =
                ir.operands(dispatch).iter().all(|&value| !ir.ty(value).is_index() || ir.constant_of(value).is_some());
            if is_fixed && done.insert(kernel_name(ir, dispatch).to_string()) {
                exporter.export_dispatch(ir, dispatch, &OpenSizes::default(), &[]);
            }
        }
        for (copy, sizes) in copies {
            for dispatch in dispatches(ir, copy) {
                let name = kernel_name(ir, dispatch).to_string();
                if let Some(prelude) = (!done.contains(&name)).then(|| sizes.prelude(ir, dispatch)).flatten() {
                    exporter.export_dispatch(ir, dispatch, &sizes, &prelude);
                    done.insert(name);
                }
            }
        }
        Ok(())
    },
)
.optional(false);

struct Exporter {
    module: Op,
    symbols: SymbolTable,
    /// The globals that hold a tensor of zeros, by its type.
    zeros: HashMap<Type, String>,
}

impl Exporter {
    /// A copy of the body, since a call of the export would keep its state from being updated in place.
    fn export_entry(&mut self, ir: &mut Ir, entry: Op) -> Result<(Op, OpenSizes)> {
        let (name, location) = (ir.symbol_name(entry).unwrap_or_default().to_string(), ir.location(entry).clone());
        let copy = Builder::new(ir, InsertPoint::End(ir.body(self.module)), location.clone())
            .clone_op(entry, &mut Mapping::default());
        let body = ir.body(copy);
        let inputs = ir.args(body).to_vec();
        let mut sizes = OpenSizes::make_arguments(ir, copy);
        let mut dims_of = |&input: &Value| match ir.ty(input).is_tensor() {
            true => sizes.of_tensor(ir, copy, input),
            false => Vec::new(),
        };
        let all_dims: Vec<Vec<Value>> = inputs.iter().map(&mut dims_of).collect();
        for (position, (input, dims)) in inputs.into_iter().zip(all_dims).enumerate().rev() {
            if ir.ty(input).is_scalar() || ir.ty(input).is_tensor() {
                let mut b = Builder::new(ir, InsertPoint::start(ir, body), location.clone());
                let zero = self.zero(&mut b, input, &dims);
                ir.replace_uses(input, zero);
            }
            for user in ir.uses(input).iter().map(|used| used.op).collect::<Vec<Op>>() {
                if !ir.is(user, &hal::TENSOR_IMPORT) {
                    let problem = format!("cannot make up input {position} of @{name}: it is no tensor or number");
                    return Err(ir
                        .error(entry, problem)
                        .help("make the function private, or time it with real inputs"));
                }
                let (tensor, dims) = (ir.result(user), ir.port(user, "result_dims").to_vec());
                let zeros = self.zero(&mut Builder::before(ir, user), tensor, &dims);
                ir.replace_op(user, &[zeros]);
            }
            ir.remove_arg(body, position);
        }
        for end in function::returns(ir, copy) {
            let results = ir.operands(end).to_vec();
            keep(&mut Builder::before(ir, end), &results);
            ir.set_operands(end, &[]);
        }
        function::set_signature(ir, copy, vec![Type::Index; sizes.0.len()], Vec::new());
        ["arg_attrs", "res_attrs"].into_iter().for_each(|attr| _ = ir.remove_attr(copy, attr));
        self.publish(ir, copy, &name, "entry", &sizes);
        Ok((copy, sizes))
    }

    /// `prelude` leads from `sizes` to those of the dispatch.
    fn export_dispatch(&mut self, ir: &mut Ir, dispatch: Op, sizes: &OpenSizes, prelude: &[Op]) {
        let (name, location) = (kernel_name(ir, dispatch).to_string(), ir.location(dispatch).clone());
        let mut b = Builder::new(ir, InsertPoint::End(ir.body(self.module)), location);
        let function = func::build_with(&mut b, "", &vec![Type::Index; sizes.0.len()], |b, args| {
            let (mut values, mut known) = (Mapping::default(), HashSet::default());
            for (&(_, size), &arg) in sizes.0.iter().zip(args) {
                values.insert(size, arg);
                known.insert(size);
            }
            for &op in prelude {
                b.clone_op(op, &mut values);
                known.extend(b.results(op));
            }
            for operand in b.operands(dispatch).to_vec() {
                let is_kept = |&op: &Op| b.constant_of(operand).is_some() || self.loads_weights(b, op);
                if let Some(producer) = b.producer(operand).filter(is_kept).filter(|_| known.insert(operand)) {
                    b.clone_op(producer, &mut values);
                }
            }
            let [arguments, all_dims] = ["arguments", "argument_dims"].map(|port| b.port(dispatch, port).to_vec());
            for (&argument, dims) in arguments.iter().zip(flow::dims_of(b, &arguments, &all_dims)) {
                if known.insert(argument) {
                    let dims = values.get_all(dims);
                    values.insert(argument, self.zero(b, argument, &dims));
                }
            }
            let copy = b.clone_op(dispatch, &mut values);
            let results = b.results(copy).to_vec();
            keep(b, &results);
            Vec::new()
        });
        self.publish(ir, function, &name, "dispatch", sizes);
    }

    fn loads_weights(&self, ir: &Ir, op: Op) -> bool {
        ir.is(op, &util::GLOBAL_LOAD)
            && self.symbols.get(util::global_name(ir, op)).is_some_and(|global| !util::is_mutable(ir, global))
    }

    /// Zeros to stand for `value`, which the compiler cannot see through. `dims` are its dynamic sizes.
    fn zero(&mut self, b: &mut Builder, value: Value, dims: &[Value]) -> Value {
        let ty = b.ty(value).clone();
        if !ty.is_tensor() {
            let zero = b.number(0.0, &ty);
            return keep(b, &[zero])[0];
        } else if !ty.has_static_shape() {
            let zero = b.constant(Attr::from_bits(0, ty.element()));
            return splat(b, zero, dims, ty);
        }
        let name = self.zeros.entry(ty.clone()).or_insert_with(|| {
            let (start, zeros) =
                (InsertPoint::start(b, b.body(self.module)), Attr::from_bits(0, ty.element()).splat_to(&ty));
            let global = util::global(&mut b.at(start), "", ty.clone(), Some(zeros));
            self.symbols.insert(b, global, "__zeros")
        });
        util::load_global(b, name, ty)
    }

    fn publish(&mut self, ir: &mut Ir, function: Op, name: &str, kind: &str, sizes: &OpenSizes) {
        self.symbols.insert(ir, function, &format!("{name}_benchmark"));
        let mut reflection = Attrs::default().with("iree.benchmark", kind);
        for (position, (size, _)) in sizes.0.iter().enumerate() {
            reflection.set(format!("tilery.input.{position}.name"), size.as_str());
        }
        ir.set_attr(function, "iree.reflection", reflection);
        ir.set_attr(function, WRAPPED, Attr::Unit);
    }
}

fn keep(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    let types = b.types(values);
    let barrier = b.op(&util::OPTIMIZATION_BARRIER).operands(values).results(types).build();
    b.results(barrier).to_vec()
}
