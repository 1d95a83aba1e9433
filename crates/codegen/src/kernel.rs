//! Finds the kernels of a module, and the parts of each that selection and lowering both need.

use tilery_dialects::access::{self, Access};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{func, iree_codegen, iree_tensor_ext as ext, linalg, linalg_ext};
use tilery_ir::{HashMap, Ir, Op, Result, Value};

/// A hand-written dispatch may read a tensor in more ways than are worth telling apart.
const MOST_ACCESSES: usize = 8;

/// Each export within `root` and its function.
pub(crate) fn exported_functions(ir: &Ir, root: Op) -> Vec<(Op, Op)> {
    let variants = std::iter::once(root).filter(|&op| ir.is(op, &hal::VARIANT)).chain(ir.find_all(root, &hal::VARIANT));
    let with_function = |variant: Op, export: Op| {
        Some((export, ir.find_symbol(hal::inner_module(ir, variant)?, ir.symbol_name(export)?)?))
    };
    let of_variant =
        |variant| hal::exports(ir, variant).into_iter().filter_map(move |export| with_function(variant, export));
    variants.flat_map(of_variant).collect()
}

/// The functions that a pass over kernels works on: `root` itself, or those that variants export, or, where there is no
/// variant, all that have a body.
pub(crate) fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    if ir.is(root, &func::FUNC) {
        return ir.child_blocks(root).take(1).map(|_| root).collect();
    }
    if ir.is(root, &hal::VARIANT) || !ir.find_all(root, &hal::VARIANT).is_empty() {
        return exported_functions(ir, root).into_iter().map(|(_, function)| function).collect();
    }
    ir.find_all(root, &func::FUNC).into_iter().filter(|&op| ir.child_blocks(op).next().is_some()).collect()
}

pub(crate) fn for_each_function(ir: &mut Ir, root: Op, run: impl Fn(&mut Ir, Op) -> Result<()>) -> Result<()> {
    functions(ir, root).into_iter().try_for_each(|function| run(ir, function))
}

/// `None` for a function that stands outside any executable.
pub(crate) fn export_of(ir: &Ir, function: Op) -> Option<Op> {
    let variant = ir.ancestors(function).find(|&op| ir.is(op, &hal::VARIANT))?;
    hal::exports(ir, variant).into_iter().find(|&export| ir.symbol_name(export) == ir.symbol_name(function))
}

/// A function that computes tensors and stores them.
pub(crate) struct Kernel {
    pub function: Op,
    pub stores: Vec<Op>,
    /// The ops that give tensors, in order.
    pub ops: Vec<Op>,
}

impl Kernel {
    /// `None` if the function stores no tensor, as when it is lowered already.
    pub fn of(ir: &Ir, function: Op) -> Option<Self> {
        let body = *ir.blocks(ir.regions(function)[0]).first()?;
        // A kernel that is written on buffers keeps its own order, unless it names a pipeline.
        let names_pipeline = |op: Op| iree_codegen::cpu_pipeline(ir, op).is_some() || crate::gpu::is_tiled(ir, op);
        let is_configured = || ir.ancestors(ir.terminator(body)).any(names_pipeline);
        let is_store = |&op: &Op| {
            ir.is(op, &ext::DISPATCH_TENSOR_STORE) || (ir.is(op, &iree_codegen::STORE_TO_BUFFER) && is_configured())
        };
        let stores: Vec<Op> = ir.iter_ops(body).filter(is_store).collect();
        (!stores.is_empty()).then(|| Self::with_stores(ir, function, stores))
    }

    /// For stores that tiling has put in loops.
    pub fn with_stores(ir: &Ir, function: Op, stores: Vec<Op>) -> Self {
        let gives_tensor = |&op: &Op| ir.results(op).iter().any(|&result| ir.ty(result).is_tensor());
        Self { function, stores, ops: ir.iter_ops(ir.body(function)).filter(gives_tensor).collect() }
    }

    pub fn result(&self, ir: &Ir) -> Value {
        ir.get(self.stores[0], "value")
    }

    /// The op whose result is stored.
    pub fn root(&self, ir: &Ir) -> Op {
        ir.producer(self.result(ir)).expect("a kernel has no tensor arguments")
    }

    /// Whether one nest of loops over the result's axes can do all the stores.
    pub fn has_one_nest(&self, ir: &Ir) -> bool {
        let root = self.root(ir);
        let shares_loops = || {
            let generic = linalg::Generic::of(ir, root);
            generic.is_regular() && generic.output_maps().iter().all(|map| *map == generic.output_maps()[0])
        };
        self.stores.iter().all(|&store| ir.producer(ir.get(store, "value")) == Some(root))
            && if ir.is(root, &linalg::GENERIC) {
                shares_loops()
            } else {
                ir.results(root).len() == 1 || linalg_ext::is_structured(ir, root)
            }
    }

    /// Vectors need bodies without control flow, on types that have vectors.
    pub fn can_vectorize(&self, ir: &Ir) -> bool {
        let is_plain = |inner: Op| {
            ir.regions(inner).is_empty()
                && ["arith", "math", "linalg", "tensor"].contains(&ir.def(inner).dialect())
                && ir.results(inner).iter().all(|&result| ir.ty(result).is_scalar())
        };
        self.ops
            .iter()
            .all(|&op| ir.descendants(op).into_iter().all(is_plain) && ir.ty(ir.results(op)[0]).element().is_scalar())
    }

    /// The ways in which each op's results are read.
    pub fn accesses(&self, ir: &Ir, shapes: &mut Shapes) -> HashMap<Op, Vec<(usize, Access)>> {
        let mut found: HashMap<Op, Vec<(usize, Access)>> = HashMap::default();
        let result = self.result(ir);
        found.insert(self.root(ir), vec![(ir.position(result), Access::of_result(ir.ty(result).shape()))]);
        for &op in self.ops.iter().rev() {
            for (result, access) in found.get(&op).cloned().unwrap_or_default() {
                for (value, read) in access.through(ir, shapes, op, result) {
                    let Some(producer) = ir.producer(value) else { continue };
                    let (known, read) = (found.entry(producer).or_default(), (ir.position(value), read));
                    if !known.contains(&read) && known.len() < MOST_ACCESSES {
                        known.push(read);
                    }
                }
            }
        }
        found
    }

    /// The op that drives the loops, if each element that it finishes gives one element of the kernel's result.
    pub fn anchor(&self, ir: &Ir, shapes: &mut Shapes) -> Option<Op> {
        let anchor = self.ops.iter().copied().rfind(|&op| access::is_anchor(ir, op))?;
        let drives = matches!(&self.accesses(ir, shapes).get(&anchor)?[..], [(0, access)] if access.is_one_to_one());
        (drives && self.has_one_nest(ir)).then_some(anchor)
    }
}
