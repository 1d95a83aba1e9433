//! Adds a function without arguments for each export and each kernel, so that either can be timed alone.

use super::{dispatches, is_entry, kernel_name};
use crate::entry_points::WRAPPED;
use crate::host;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{func, function, hal, util};
use tilery_ir::{
    Attr, Attrs, Builder, HashMap, HashSet, InsertPoint, Ir, Mapping, Op, Result, SymbolTable, Type, Value,
};
use tilery_passes::Pass;

pub static EXPORT_BENCHMARK_FUNCS: Pass = Pass::new(
    "iree-flow-export-benchmark-funcs-pass",
    "Exports NAME_benchmark, which takes no arguments, for each export and each kernel",
    |ir, module, _| {
        let entries: Vec<Op> = host::functions(ir, module).into_iter().filter(|&op| is_entry(ir, op)).collect();
        let all: Vec<Op> = entries.iter().flat_map(|&entry| dispatches(ir, entry)).collect();
        let mut exporter = Exporter { module, symbols: SymbolTable::new(ir, module), zeros: HashMap::default() };
        entries.into_iter().try_for_each(|entry| exporter.export_entry(ir, entry))?;
        let mut done = HashSet::default();
        for dispatch in all {
            // Nothing says what size to take for one that is known only in a call.
            let is_fixed =
                ir.operands(dispatch).iter().all(|&value| !ir.ty(value).is_index() || ir.constant_of(value).is_some());
            if is_fixed && done.insert(kernel_name(ir, dispatch).to_string()) {
                exporter.export_dispatch(ir, dispatch);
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
    fn export_entry(&mut self, ir: &mut Ir, entry: Op) -> Result<()> {
        let (name, location) = (ir.symbol_name(entry).unwrap_or_default().to_string(), ir.location(entry).clone());
        let copy = Builder::new(ir, InsertPoint::End(ir.body(self.module)), location.clone())
            .clone_op(entry, &mut Mapping::default());
        let body = ir.body(copy);
        for (position, argument) in ir.args(body).to_vec().into_iter().enumerate().rev() {
            if ir.ty(argument).is_scalar() || ir.ty(argument).is_tensor() && ir.ty(argument).has_static_shape() {
                let zero = self.zero(&mut Builder::new(ir, InsertPoint::start(ir, body), location.clone()), argument);
                ir.replace_uses(argument, zero);
            }
            for user in ir.uses(argument).iter().map(|used| used.op).collect::<Vec<Op>>() {
                if !ir.is(user, &hal::TENSOR_IMPORT) || !ir.ty(ir.result(user)).has_static_shape() {
                    let error =
                        ir.error(entry, format!("cannot make up input {position} of @{name}: its shape is not fixed"));
                    return Err(error.help("fix it with --shape or --dim"));
                }
                let tensor = ir.result(user);
                let zeros = self.zero(&mut Builder::before(ir, user), tensor);
                ir.replace_op(user, &[zeros]);
            }
            ir.remove_arg(body, position);
        }
        for end in function::returns(ir, copy) {
            let results = ir.operands(end).to_vec();
            keep(&mut Builder::before(ir, end), &results);
            ir.set_operands(end, &[]);
        }
        function::set_signature(ir, copy, Vec::new(), Vec::new());
        ["arg_attrs", "res_attrs"].into_iter().for_each(|attr| _ = ir.remove_attr(copy, attr));
        self.publish(ir, copy, &name, "entry");
        Ok(())
    }

    fn export_dispatch(&mut self, ir: &mut Ir, dispatch: Op) {
        let (name, location) = (kernel_name(ir, dispatch).to_string(), ir.location(dispatch).clone());
        let mut b = Builder::new(ir, InsertPoint::End(ir.body(self.module)), location);
        let function = func::build_with(&mut b, "", &[], |b, _| {
            let mut values = Mapping::default();
            for operand in b.operands(dispatch).to_vec() {
                match b.producer(operand).filter(|&op| b.constant_of(operand).is_some() || self.loads_weights(b, op)) {
                    Some(producer) => _ = b.clone_op(producer, &mut values),
                    None => values.insert(operand, self.zero(b, operand)),
                }
            }
            let copy = b.clone_op(dispatch, &mut values);
            let results = b.results(copy).to_vec();
            keep(b, &results);
            Vec::new()
        });
        self.publish(ir, function, &name, "dispatch");
    }

    fn loads_weights(&self, ir: &Ir, op: Op) -> bool {
        ir.is(op, &util::GLOBAL_LOAD)
            && self.symbols.get(util::global_name(ir, op)).is_some_and(|global| !util::is_mutable(ir, global))
    }

    /// Zeros to stand for `value`, which the compiler cannot see through.
    fn zero(&mut self, b: &mut Builder, value: Value) -> Value {
        let ty = b.ty(value).clone();
        if !ty.is_tensor() {
            let zero = b.number(0.0, &ty);
            return keep(b, &[zero])[0];
        }
        let name = self.zeros.entry(ty.clone()).or_insert_with(|| {
            let (start, zeros) =
                (InsertPoint::start(b, b.body(self.module)), Attr::from_bits(0, ty.element()).splat_to(&ty));
            let global = util::global(&mut b.at(start), "", ty.clone(), Some(zeros));
            self.symbols.insert(b, global, "__zeros")
        });
        util::load_global(b, name, ty)
    }

    fn publish(&mut self, ir: &mut Ir, function: Op, name: &str, kind: &str) {
        self.symbols.insert(ir, function, &format!("{name}_benchmark"));
        ir.set_attr(function, "iree.reflection", Attrs::default().with("iree.benchmark", kind));
        ir.set_attr(function, WRAPPED, Attr::Unit);
    }
}

fn keep(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    let types = b.types(values);
    let barrier = b.op(&util::OPTIMIZATION_BARRIER).operands(values).results(types).build();
    b.results(barrier).to_vec()
}
