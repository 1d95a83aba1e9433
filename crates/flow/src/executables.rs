//! Names executables after what they compute, and merges equal ones.

use crate::host;
use crate::outline::identifier;
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{arith, flow, iree_tensor_ext, tensor};
use tilery_ir::{AffineExpr, Attr, HashMap, Ir, Op, Type};
use tilery_passes::{Pass, equivalent, structural_hash};

pub static ANNOTATE_DISPATCHES: Pass =
    Pass::new("iree-flow-annotate-dispatches", "Names each export after the heaviest op in it", |ir, module, _| {
        annotate(ir, module);
        Ok(())
    });

pub static DEDUPLICATE_EXECUTABLES: Pass = Pass::new(
    "iree-flow-deduplicate-executables",
    "Merges executables that differ only in their names",
    |ir, module, _| {
        deduplicate(ir, module);
        Ok(())
    },
);

/// An executable with one export and one function, which therefore nothing else in it refers to.
#[derive(Clone, Copy)]
struct Kernel {
    executable: Op,
    export: Op,
    function: Op,
}

impl Kernel {
    fn all(ir: &Ir, module: Op) -> Vec<Self> {
        let kernel = |executable| {
            let [export, inner, _] = ir.ops(ir.child_blocks(executable).next()?)[..] else { return None };
            let function = flow::exported_function(ir, export)?;
            (ir.ops(ir.body(inner)) == [function]).then_some(Self { executable, export, function })
        };
        host::ops(ir, module).into_iter().filter(|&op| ir.is(op, &flow::EXECUTABLE)).filter_map(kernel).collect()
    }

    fn reference(self, ir: &Ir) -> Attr {
        Attr::nested_symbol(&[self.executable, self.export].map(|op| ir.symbol_name(op).unwrap_or_default()))
    }
}

fn redirect_dispatches(ir: &mut Ir, module: Op, targets: &HashMap<Attr, Attr>) {
    for op in host::ops(ir, module) {
        if ir.is(op, &flow::DISPATCH)
            && let Some(entries) = ir.attr(op, "entry_points").and_then(Attr::as_array)
        {
            let entries = Attr::array(entries.iter().map(|entry| targets.get(entry).unwrap_or(entry).clone()));
            ir.set_attr(op, "entry_points", entries);
        }
    }
}

fn deduplicate(ir: &mut Ir, module: Op) {
    const NAMES: &[&str] = &["sym_name", "function_ref"];
    let (mut kept, mut targets) = (HashMap::<u64, Vec<Kernel>>::default(), HashMap::default());
    for kernel in Kernel::all(ir, module) {
        let similar = kept.entry(structural_hash(ir, kernel.executable, NAMES)).or_default();
        match similar.iter().find(|other| equivalent(ir, other.executable, kernel.executable, NAMES)) {
            Some(twin) => {
                targets.insert(kernel.reference(ir), twin.reference(ir));
                ir.erase(kernel.executable);
            }
            None => similar.push(kernel),
        }
    }
    redirect_dispatches(ir, module, &targets);
}

fn annotate(ir: &mut Ir, module: Op) {
    let mut targets = HashMap::default();
    for kernel in Kernel::all(ir, module) {
        let mut shapes = Shapes::default();
        let summaries = ir.iter_ops(ir.body(kernel.function)).filter_map(|op| Summary::of(ir, &mut shapes, op));
        let Some(heaviest) = summaries.max_by_key(Summary::weight) else { continue };
        let name = identifier(&format!("{}_{heaviest}", ir.symbol_name(kernel.export).unwrap_or_default()));
        let old = kernel.reference(ir);
        ir.set_attr(kernel.export, "function_ref", Attr::symbol(&name));
        [kernel.export, kernel.function].into_iter().for_each(|op| ir.set_attr(op, "sym_name", name.as_str()));
        targets.insert(old, kernel.reference(ir));
    }
    redirect_dispatches(ir, module, &targets);
}

/// From the lightest to the heaviest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Store,
    Fill,
    Layout(&'static str),
    Copy,
    Elementwise,
    Reduction,
    Other(&'static str),
    Matmul,
    Convolution,
}

struct Summary {
    kind: Kind,
    /// Of the op's loops; `None` is dynamic.
    sizes: Vec<Option<i64>>,
    element: Type,
}

impl Summary {
    fn of(ir: &Ir, shapes: &mut Shapes, op: Op) -> Option<Self> {
        let def = ir.def(op);
        let is_store = def == &iree_tensor_ext::DISPATCH_TENSOR_STORE;
        let &value =
            if is_store { ir.operands(op) } else { ir.results(op) }.iter().find(|&&value| ir.ty(value).is_tensor())?;
        let own_name = def.name.rsplit('.').next()?;
        let mut sizes = shapes.dims(ir, value);
        let kind = match def.dialect() {
            _ if is_store => Kind::Store,
            _ if def == &linalg::FILL => Kind::Fill,
            _ if def == &linalg::GENERIC => {
                let generic = Generic::of(ir, op);
                sizes = generic.loop_sizes(ir, shapes);
                classify(ir, op, &generic)
            }
            "tensor" if def != &tensor::EMPTY => Kind::Layout(own_name),
            "tensor" | "arith" | "flow" | "iree_tensor_ext" => return None,
            _ => Kind::Other(own_name),
        };
        Some(Self {
            kind,
            sizes: sizes.iter().map(|size| size.as_constant()).collect(),
            element: ir.ty(value).element().clone(),
        })
    }

    fn weight(&self) -> (Kind, i64) {
        const TYPICAL_SIZE: i64 = 128;
        (self.kind, self.sizes.iter().fold(1, |steps, size| size.unwrap_or(TYPICAL_SIZE).saturating_mul(steps)))
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self.kind {
            Kind::Store | Kind::Copy => "copy",
            Kind::Fill => "fill",
            Kind::Elementwise => "elementwise",
            Kind::Reduction => "reduction",
            Kind::Matmul => "matmul",
            Kind::Convolution => "conv",
            Kind::Layout(name) | Kind::Other(name) => name,
        })?;
        for (axis, size) in self.sizes.iter().enumerate() {
            f.write_str(if axis == 0 { "_" } else { "x" })?;
            f.write_str(&size.map_or("D".to_string(), |size| size.to_string()))?;
        }
        write!(f, "_{}", self.element)
    }
}

fn classify(ir: &Ir, op: Op, generic: &Generic) -> Kind {
    let (body, reductions) = (ir.ops(ir.body(op)), generic.loops_of(IteratorKind::Reduction));
    if reductions.is_empty() {
        return if body.len() == 1 && !generic.inputs.is_empty() { Kind::Copy } else { Kind::Elementwise };
    }
    let uses_any = |expr: &AffineExpr, loops: &[usize]| loops.iter().any(|&dim| expr.uses_dim(dim));
    let parallel = generic.loops_of(IteratorKind::Parallel);
    let reduced = generic.maps.iter().filter(|map| map.results.iter().any(|expr| uses_any(expr, &reductions)));
    let slides = |expr: &AffineExpr| uses_any(expr, &reductions) && uses_any(expr, &parallel);
    let multiplies = body.iter().any(|&inner| ir.is(inner, &arith::MULF) || ir.is(inner, &arith::MULI));
    match reduced.collect::<Vec<_>>()[..] {
        ref maps @ [first, ..] if multiplies && maps.iter().any(|&map| map != first) => {
            if maps.iter().flat_map(|map| &map.results).any(slides) { Kind::Convolution } else { Kind::Matmul }
        }
        _ => Kind::Reduction,
    }
}
