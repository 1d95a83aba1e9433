//! A hand-written dispatch states sizes three times: for its tensors, for its bindings and for its tiles. Each is
//! checked against the one before it, so that no kernel leaves its memory.

use super::assertions::Assertions;
use super::size_checks::{NEGATIVE_SIZE, assert_slice_fits};
use tilery_dialects::flow::{self, Interface};
use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{Block, Builder, Ir, Op, SymbolTable, Type, Value};
use tilery_passes::Pass;

pub static CHECK_DISPATCH_SIZES: Pass = Pass::new(
    "tilery-check-dispatch-sizes",
    "Asserts that the sizes which a dispatch states fit its tensors, and that its tiles lie inside them",
    |ir, root, _| {
        let (symbols, mut checks) = (SymbolTable::new(ir, root), Checks::default());
        for op in ir.descendants(root) {
            let b = &mut Builder::before(ir, op);
            if b.is(op, &flow::DISPATCH_WORKGROUPS) {
                let kernel = b.body(op);
                checks.dispatch(b, op, Some(kernel));
            } else if b.is(op, &flow::DISPATCH) {
                let export = symbols.resolve(b, flow::entry_point(b, op));
                let kernel = export.and_then(|export| flow::exported_function(b, export)).map(|kernel| b.body(kernel));
                checks.dispatch(b, op, kernel);
            } else if ext::accessed(b, op).is_some() {
                checks.tile(b, op);
            }
        }
        Ok(())
    },
);

#[derive(Default)]
struct Checks {
    shapes: Shapes,
    assert: Assertions,
}

fn bytes(ty: &Type, sizes: &[Size]) -> Size {
    Size::product(sizes) * ty.element().storage_bytes().unwrap_or(1) as i64
}

/// The loads and stores of a binding.
fn accesses(ir: &Ir, binding: Value) -> Vec<Op> {
    let through = |user: Op| match ir.is(user, &flow::DISPATCH_TIE_SHAPE) {
        true => accesses(ir, ir.result(user)),
        false => vec![user],
    };
    ir.users(binding).into_iter().flat_map(through).collect()
}

impl Checks {
    fn dispatch(&mut self, b: &mut Builder, op: Op, kernel: Option<Block>) {
        let interface = Interface::of(b, op);
        for (number, (argument, dims)) in interface.arguments.iter().enumerate() {
            let (real, stated) = (self.shapes.dims(b, *argument), self.shapes.mixed(b, b.ty(*argument).shape(), dims));
            let complaint = format!("argument {number} of the dispatch does not have the size that is stated for it");
            self.assert.same_shape(b, &real, &stated, &complaint);
        }
        for result in &interface.results {
            let sizes = self.shapes.mixed(b, result.ty.shape(), &result.dims);
            sizes.iter().for_each(|size| self.assert.not_negative(b, size, NEGATIVE_SIZE));
            if let Some((argument, dims)) = result.tie.map(|tie| &interface.arguments[tie]) {
                let room = bytes(b.ty(*argument), &self.shapes.mixed(b, b.ty(*argument).shape(), dims));
                let complaint = "a result of the dispatch is not as large as the argument that it is tied to";
                self.assert.equal(b, &bytes(&result.ty, &sizes), &room, complaint);
            }
        }
        kernel.into_iter().for_each(|kernel| self.bindings(b, &interface, kernel));
    }

    fn bindings(&mut self, b: &mut Builder, interface: &Interface, kernel: Block) {
        for (number, (arg, (ty, dims))) in
            b.args(kernel).to_vec().into_iter().zip(interface.kernel_arguments(b)).enumerate()
        {
            let Some(seen) = ext::tensor_of(b.ty(arg)).cloned().filter(|_| ty.is_tensor()) else { continue };
            let room = bytes(&ty, &self.shapes.mixed(b, ty.shape(), &dims));
            for access in accesses(b, arg) {
                let Some((_, inner_dims)) = ext::accessed(b, access) else { continue };
                let needed = bytes(&seen, &self.shapes.mixed(b, seen.shape(), inner_dims));
                if let Some(needed) = self.on_host(b, &needed, interface, kernel) {
                    let complaint = format!("the kernel takes its argument {number} to be larger than it is");
                    self.assert.not_negative(b, &(&room - &needed), &complaint);
                }
            }
        }
    }

    /// A size in the kernel as the host sees it, if it comes from the kernel's arguments alone.
    fn on_host(&mut self, ir: &Ir, size: &Size, interface: &Interface, kernel: Block) -> Option<Size> {
        let outer = |symbol: Symbol| {
            let Symbol::Value(value) = symbol else { return None };
            let value = ir.produced_by(value, &ext::WORKLOAD_ORDINAL).map_or(value, |marker| ir.operand(marker, 0));
            let (passed, _) = interface.arguments.get(ir.args(kernel).iter().position(|&arg| arg == value)?)?;
            ir.ty(*passed).is_index().then_some(*passed)
        };
        let is_known = size.symbols().all(|symbol| outer(symbol).is_some());
        is_known.then(|| size.substitute(|symbol| self.shapes.size(ir, outer(symbol).expect("each is known"))))
    }

    fn tile(&mut self, b: &mut Builder, op: Op) {
        let (binding, dims) = ext::accessed(b, op).expect("it is a load or a store");
        let whole = self.shapes.mixed(b, ext::tensor_of(b.ty(binding)).expect("it is verified").shape(), dims);
        let slice = Slice::of(b, &mut self.shapes, op);
        if slice != Slice::whole(&whole) {
            assert_slice_fits(&mut self.assert, b, &slice, &whole);
        }
        if b.is(op, &ext::DISPATCH_TENSOR_STORE) {
            let value = b.get(op, "value");
            let axes = tensor::kept_axes(b.array_attr(op, "static_sizes"), b.ty(value).shape()).unwrap_or_default();
            let wanted: Vec<Size> = axes.into_iter().map(|axis| slice.sizes[axis].clone()).collect();
            let found = self.shapes.dims(b, value);
            self.assert.same_shape(b, &found, &wanted, "the stored tensor does not have the tile's size");
        }
    }
}
