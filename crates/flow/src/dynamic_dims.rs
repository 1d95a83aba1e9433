//! Makes every dynamic size on the host an ordinary value, so that tensors need not know their shapes at run time.

use crate::host;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{cf, flow, function, tensor, util};
use tilery_ir::{Attr, Block, Builder, DYNAMIC, HashMap, HashSet, Ir, Op, Result, SymbolTable, Traits, Type, Value};
use tilery_passes::Pass;

pub static CAPTURE_DYNAMIC_DIMS: Pass = Pass::new(
    "iree-flow-capture-dynamic-dims",
    "Passes dynamic sizes along with tensors through branches, calls and globals, and resolves tensor.dim",
    |ir, module, _| capture(ir, module),
);

pub static CLEANUP_TENSOR_SHAPES: Pass = Pass::new(
    "iree-flow-cleanup-tensor-shapes",
    "Removes the shape ops that captured sizes made needless",
    |ir, root, _| {
        for op in host::ops(ir, root) {
            if ir.is(op, &flow::TENSOR_TIE_SHAPE) {
                ir.replace_op(op, &[ir.operand(op, 0)]);
            } else if ir.is(op, &tensor::DIM) {
                return Err(ir
                    .error(op, "this size is still unresolved")
                    .help("run iree-flow-capture-dynamic-dims first"));
            }
        }
        Ok(())
    },
);

#[derive(Default)]
struct Capture {
    /// Each tensor's dynamic sizes.
    dims: HashMap<Value, Vec<Value>>,
    /// The globals that hold the dynamic sizes of a global.
    globals: HashMap<String, Vec<String>>,
    /// The functions whose arguments and results are followed by their sizes.
    widened: HashSet<String>,
}

fn size_types(types: &[Type]) -> Vec<Type> {
    vec![Type::Index; types.iter().filter(|ty| ty.is_tensor()).map(Type::dynamic_dim_count).sum()]
}

fn capture(ir: &mut Ir, module: Op) -> Result<()> {
    let mut capture = Capture::default();
    capture.widen_globals(ir, module);
    let functions = host::functions(ir, module);
    functions.iter().for_each(|&function| capture.widen_function(ir, function));
    for function in functions {
        let region = ir.regions(function)[0];
        let reachable = tilery_ir::reverse_postorder(ir, region);
        let kept: HashSet<Block> = reachable.iter().copied().collect();
        for block in ir.child_blocks(function).filter(|block| !kept.contains(block)).collect::<Vec<_>>() {
            ir.erase_block(block);
        }
        reachable[1..].iter().for_each(|&block| capture.widen_block(ir, block));
        for op in reachable.into_iter().flat_map(|block| ir.ops(block)).collect::<Vec<_>>() {
            capture.visit(&mut Builder::before(ir, op), op)?;
        }
    }
    Ok(())
}

impl Capture {
    fn widen_globals(&mut self, ir: &mut Ir, module: Op) {
        let mut symbols = SymbolTable::new(ir, module);
        for global in host::ops(ir, module) {
            if !ir.is(global, &util::GLOBAL) {
                continue;
            }
            let name = ir.symbol_name(global).unwrap_or_default().to_string();
            for position in 0..util::global_type(ir, global).dynamic_dim_count() {
                let dim = util::global(&mut Builder::before(ir, global), "", Type::Index, None);
                if util::is_mutable(ir, global) {
                    ir.set_attr(dim, "is_mutable", Attr::Unit);
                }
                self.globals.entry(name.clone()).or_default().push(symbols.insert(
                    ir,
                    dim,
                    &format!("{name}__d{position}"),
                ));
            }
        }
    }

    fn widen_function(&mut self, ir: &mut Ir, function: Op) {
        let signature = function::signature(ir, function).clone();
        let (inputs, results) = (size_types(&signature.inputs), size_types(&signature.results));
        if !ir.is_private(function) || (inputs.is_empty() && results.is_empty()) {
            return;
        }
        self.widened.extend(ir.symbol_name(function).map(str::to_string));
        self.widen_block(ir, ir.body(function));
        function::set_signature(
            ir,
            function,
            [signature.inputs, inputs].concat(),
            [signature.results, results].concat(),
        );
        ir.remove_attr(function, "arg_attrs");
        ir.remove_attr(function, "res_attrs");
    }

    fn widen_block(&mut self, ir: &mut Ir, block: Block) {
        let args = ir.args(block).to_vec();
        let dims: Vec<Value> = size_types(&ir.types(&args)).into_iter().map(|ty| ir.add_arg(block, ty)).collect();
        self.record(ir, &args, &dims);
    }

    fn record(&mut self, ir: &Ir, values: &[Value], dims: &[Value]) {
        let tensors: Vec<Value> = values.iter().copied().filter(|&value| ir.ty(value).is_tensor()).collect();
        self.dims
            .extend(tensors.iter().copied().zip(flow::dims_of(ir, &tensors, dims).into_iter().map(<[Value]>::to_vec)));
    }

    /// The dynamic sizes of all the tensors among `values`, which `user` needs.
    fn dims_of(&self, ir: &Ir, user: Op, values: &[Value]) -> Result<Vec<Value>> {
        let mut dims = Vec::new();
        for value in values.iter().filter(|&&value| ir.ty(value).is_tensor() && !ir.ty(value).has_static_shape()) {
            let unknown = || {
                ir.error(user, format!("the sizes of a {} are not known here", ir.ty(*value))).help(
                    "a tensor must come from a dispatch, or from an entry point wrapped by iree-abi-wrap-entry-points",
                )
            };
            dims.extend(self.dims.get(value).ok_or_else(unknown)?);
        }
        Ok(dims)
    }

    fn with_dims(&self, ir: &Ir, user: Op, values: &[Value]) -> Result<Vec<Value>> {
        Ok([values, &self.dims_of(ir, user, values)?].concat())
    }

    fn visit(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let (def, results) = (b.def(op), b.results(op).to_vec());
        let widened = |name: Option<&str>| name.is_some_and(|name| self.widened.contains(name));
        if let Some(operation) = flow::collective_operation(b, op) {
            let source_dims = self.dims_of(b, op, &[b.get(op, "source")])?;
            crate::collective_sizes::check(b, op, operation.kind, &source_dims);
        }
        if def.operands.iter().any(|port| port.name == "result_dims") {
            self.record(b, &results, b.port(op, "result_dims"));
        } else if def == &flow::TENSOR_TIE_SHAPE {
            self.record(b, &results, b.port(op, "dynamic_dims"));
        } else if def == &flow::TENSOR_STORE || def == &flow::TENSOR_UPDATE {
            self.record(b, &results, b.port(op, "target_dims"));
        } else if def == &tensor::EMPTY {
            self.record(b, &results, b.operands(op));
        } else if def == &flow::TENSOR_DYNAMIC_CONSTANT {
            let given = b.attr(op, "value").and_then(Attr::ty).expect("it has a type");
            let sizes: Vec<Size> = given.shape().iter().map(|&size| size.into()).collect();
            let dims = symbolic::dynamic_dims(b, &b.ty(results[0]).clone(), &sizes);
            self.record(b, &results, &dims);
        } else if def == &util::OPTIMIZATION_BARRIER {
            self.record(b, &results, &self.dims_of(b, op, b.operands(op))?);
        } else if def == &arith::SELECT {
            let (condition, if_true) = (b.operand(op, 0), self.dims_of(b, op, &[b.operand(op, 1)])?);
            let pairs = if_true.into_iter().zip(self.dims_of(b, op, &[b.operand(op, 2)])?);
            let dims: Vec<Value> = pairs.map(|(if_true, if_false)| b.select(condition, if_true, if_false)).collect();
            self.record(b, &results, &dims);
        } else if def == &tensor::DIM {
            let size = self.resolve_dim(b, op)?;
            b.replace_op(op, &[size]);
        } else if def == &util::GLOBAL_LOAD {
            let names = self.globals.get(util::global_name(b, op)).into_iter().flatten();
            let dims: Vec<Value> = names.map(|name| util::load_global(b, name, Type::Index)).collect();
            self.record(b, &results, &dims);
        } else if def == &util::GLOBAL_STORE {
            let names = self.globals.get(util::global_name(b, op)).into_iter().flatten();
            for (name, dim) in names.zip(self.dims_of(b, op, b.operands(op))?) {
                util::store_global(b, name, dim);
            }
        } else if def.has(Traits::CALL) && widened(Some(function::callee(b, op))) {
            let (callee, types) = (function::callee(b, op).to_string(), b.types(&results));
            let args = self.with_dims(b, op, b.operands(op))?;
            let returned = function::build_call(b, def, &callee, &args, &[&types[..], &size_types(&types)].concat());
            let (values, dims) = returned.split_at(results.len());
            self.record(b, values, dims);
            b.replace_op(op, values);
        } else if def.has(Traits::RETURN) && widened(b.parent(op).and_then(|function| b.symbol_name(function))) {
            let values = self.with_dims(b, op, b.operands(op))?;
            b.set_operands(op, &values);
        }
        for edge in 0..b.successors(op).len() {
            let values = self.with_dims(b, op, b.successor_operands(op, edge))?;
            b.set_successor_operands(op, edge, &values);
        }
        Ok(())
    }

    fn resolve_dim(&self, b: &mut Builder, op: Op) -> Result<Value> {
        let (ty, axis) = (b.ty(b.operand(op, 0)).clone(), b.operand(op, 1));
        let mut dynamic = self.dims_of(b, op, &[b.operand(op, 0)])?.into_iter();
        let sizes: Vec<_> =
            ty.shape().iter().map(|&size| (size, if size == DYNAMIC { dynamic.next() } else { None })).collect();
        if let Some(&(size, value)) = b.constant_int(axis).and_then(|axis| sizes.get(axis as usize)) {
            return Ok(value.unwrap_or_else(|| b.index(size)));
        }
        let (rank, mut chosen) = (b.index(ty.rank() as i64), b.index(0));
        let exists = b.cmpi(IntPredicate::Ult, axis, rank);
        cf::assert(b, exists, format!("tensor.dim asks for an axis that {ty} does not have"));
        for (position, (size, value)) in sizes.into_iter().enumerate() {
            let (position, size) = (b.index(position as i64), value.unwrap_or_else(|| b.index(size)));
            let matches = b.cmpi(IntPredicate::Eq, axis, position);
            chosen = b.select(matches, size, chosen);
        }
        Ok(chosen)
    }
}
