//! Builds the executable and the dispatch of a kernel that writes one window from a scalar or from another window.

use super::moves::renamed;
use tilery_dialects::flow::{self, Window};
use tilery_dialects::func;
use tilery_dialects::iree_tensor_ext::{self as ext, Access};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::Slice;
use tilery_ir::print::{PrintOptions, write_op};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, Region, Result, SymbolTable, Type, Value, builtin};

/// The kernel ABI's 64 words, less two for a scalar.
const MOST_SIZES: usize = 31;

/// A tensor as a kernel sees it, and the window that it uses.
pub(super) struct Operand {
    /// `None` for a new result.
    tensor: Option<Value>,
    element: Type,
    window: Window,
}

impl Operand {
    pub fn new(tensor: Option<Value>, element: Type, window: Window) -> Self {
        Self { tensor, element, window }
    }

    fn ty(&self) -> Type {
        symbolic::tensor_type(&self.window.whole, self.element.clone())
    }
}

/// The sizes that a kernel is passed. Starts are among them even if known, so that ops share kernels.
struct Workload(Vec<Size>);

impl Workload {
    fn of(operands: &[&Operand]) -> Self {
        let mut sizes = Vec::new();
        for Window { whole, starts, lengths } in operands.iter().map(|operand| &operand.window) {
            let open = whole.iter().chain(lengths).filter(|size| size.as_constant().is_none());
            for size in open.chain(starts.iter().filter(|start| !start.is(0))) {
                if !sizes.contains(size) {
                    sizes.push(size.clone());
                }
            }
        }
        Self(sizes)
    }

    /// The window in terms of the kernel's `args`.
    fn inside(&self, window: &Window, args: &[Value]) -> Window {
        let passed = |size: &Size| self.0.iter().position(|known| known == size).map(|at| Size::symbol(args[at]));
        let size = |size: &Size| passed(size).filter(|_| size.as_constant().is_none()).unwrap_or_else(|| size.clone());
        Window {
            whole: window.whole.iter().map(size).collect(),
            starts: window.starts.iter().map(|start| passed(start).unwrap_or_else(|| start.clone())).collect(),
            lengths: window.lengths.iter().map(size).collect(),
        }
    }
}

pub(super) struct Kernels {
    pub symbols: SymbolTable,
    /// The names of the executables so far, by the text of their functions.
    names: HashMap<Vec<u8>, String>,
}

impl Kernels {
    pub fn new(ir: &Ir, module: Op) -> Self {
        Self { symbols: SymbolTable::new(ir, module), names: HashMap::default() }
    }

    /// Given the `scalar` or the window of `source`, and the lengths of the window of `target`, `compute` builds
    /// what that gets.
    pub fn dispatch(
        &mut self,
        b: &mut Builder,
        op: Op,
        scalar: Option<Value>,
        source: Option<Operand>,
        target: Operand,
        compute: impl FnOnce(&mut Builder, Value, &[Size]) -> Value,
    ) -> Result<Value> {
        let operands: Vec<&Operand> = source.iter().chain([&target]).collect();
        let workload = Workload::of(&operands);
        if workload.0.len() > MOST_SIZES {
            let message = format!("this op needs {} sizes, but at most {MOST_SIZES} can be passed", workload.0.len());
            return Err(b
                .error(op, message)
                .help("fix more sizes in the types, or merge axes with flow.tensor.reshape"));
        }
        let sizes: Vec<Value> = workload.0.iter().map(|size| size.materialize(b)).collect();
        let mut arguments: Vec<Value> = sizes.iter().copied().chain(scalar).collect();
        let mut types = b.types(&arguments);
        types.extend(source.iter().map(|source| ext::dispatch_tensor(Access::ReadOnly, source.ty())));
        let access = if target.tensor.is_some() { Access::ReadWrite } else { Access::WriteOnly };
        types.push(ext::dispatch_tensor(access, target.ty()));
        let body = b.region(&types, |b, args| build_body(b, args, &workload, source.as_ref(), &target, compute));
        let name = self.executable(b, op, types, body, sizes.len());

        let mut dims = Vec::new();
        for (tensor, operand) in operands.iter().filter_map(|operand| Some((operand.tensor?, operand))) {
            arguments.push(renamed(b, tensor, operand.ty(), &operand.window.whole));
            dims.extend(symbolic::dynamic_dims(b, &operand.ty(), &operand.window.whole));
        }
        let result_dims = symbolic::dynamic_dims(b, &target.ty(), &target.window.whole);
        let call = b.op(&flow::DISPATCH).operands(&sizes).operands(&arguments).operands(&dims).operands(&result_dims);
        let call = call.attr("entry_points", Attr::array([Attr::nested_symbol(&[&name, &name])]));
        let tie = Attr::index(if target.tensor.is_some() { arguments.len() as i64 - 1 } else { -1 });
        Ok(call.attr("tied_operands", Attr::array([tie])).value(target.ty()))
    }

    fn executable(&mut self, b: &mut Builder, op: Op, types: Vec<Type>, body: Region, workload: usize) -> String {
        let (stem, point) = (b.name(op).replace('.', "_"), b.ancestors(op).next().expect("the op is in a function"));
        let b = &mut b.at(InsertPoint::Before(point));
        let function = b.op(&func::FUNC).attr("sym_name", stem.as_str());
        let function = function.attr("function_type", Type::function(types, Vec::new())).region(body).build();
        let mut text = Vec::new();
        write_op(b, function, PrintOptions::default(), &mut text).expect("memory can be written");
        if let Some(name) = self.names.get(&text) {
            b.erase(function);
            return name.clone();
        }
        let contents = b.region(&[], |_, _| {});
        let executable = b.op(&flow::EXECUTABLE).attr("sym_visibility", "private").region(contents).build();
        let name = self.symbols.insert(b, executable, &stem);
        b.set_attr(function, "sym_name", name.as_str());
        b.point = InsertPoint::End(b.body(executable));
        let count = b.region(&vec![Type::Index; workload], |b, args| {
            let op = b.op(&ext::WORKGROUP_COUNT_FROM_SLICE).operands(args).results(vec![Type::Index; 3]).build();
            let counts = b.results(op).to_vec();
            b.op(&flow::RETURN).operands(&counts).build();
        });
        let export = b.op(&flow::EXECUTABLE_EXPORT).attr("sym_visibility", "public").attr("sym_name", name.as_str());
        export.attr("function_ref", Attr::symbol(&name)).region(count).build();
        let functions = b.region(&[], |b, _| b.ir.move_op(function, b.point));
        b.op(&builtin::MODULE).region(functions).build();
        b.op(&flow::EXECUTABLE_END).build();
        self.names.insert(text, name.clone());
        name
    }
}

fn build_body(
    b: &mut Builder,
    args: &[Value],
    workload: &Workload,
    source: Option<&Operand>,
    target: &Operand,
    compute: impl FnOnce(&mut Builder, Value, &[Size]) -> Value,
) {
    let (sizes, rest) = args.split_at(workload.0.len());
    let mark = |(ordinal, &size): (usize, &Value)| {
        b.op(&ext::WORKLOAD_ORDINAL).operand(size).attr("ordinal", Attr::index(ordinal as i64)).value(Type::Index)
    };
    let sizes: Vec<Value> = sizes.iter().enumerate().map(mark).collect();
    let place = |b: &mut Builder, operand: &Operand| {
        let Window { whole, starts, lengths } = workload.inside(&operand.window, &sizes);
        let slice = Slice { offsets: starts, ..Slice::whole(&lengths) }.materialize(b);
        (symbolic::dynamic_dims(b, &operand.ty(), &whole), slice, lengths)
    };
    let input = source.map_or(rest[0], |source| {
        let (dims, slice, lengths) = place(b, source);
        let load = slice.add_to(b.op(&ext::DISPATCH_TENSOR_LOAD).operand(rest[0]).operands(&dims));
        load.value(symbolic::tensor_type(&lengths, source.element.clone()))
    });
    let (dims, slice, lengths) = place(b, target);
    let output = compute(b, input, &lengths);
    slice.add_to(b.op(&ext::DISPATCH_TENSOR_STORE).operand(output).operand(rest[1]).operands(&dims)).build();
    func::ret(b, &[]);
}
