//! Each op on tensors as ops on buffers. Its operands are buffers already, and its results have their buffers' types.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::memref::global::{GLOBAL, get_global};
use tilery_dialects::memref::layout::identity_type;
use tilery_dialects::memref::{self, views};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::Slice;
use tilery_dialects::util;
use tilery_ir::{
    AffineMap, Attr, Builder, DYNAMIC, HashMap, InsertPoint, Ir, Op, OpDef, Region, SymbolTable, Type, Value,
};

pub(crate) struct Lowering {
    module: Op,
    symbols: SymbolTable,
    alignment: i64,
    /// The name of the global that holds each constant.
    constants: HashMap<Attr, String>,
}

pub(crate) fn cast(b: &mut Builder, buffer: Value, ty: Type) -> Value {
    if *b.ty(buffer) == ty { buffer } else { b.op(&views::CAST).operand(buffer).value(ty) }
}

/// A `tensor.extract`, `tensor.dim` or `tensor.rank`.
pub(crate) fn inspection(b: &mut Builder, op: Op) {
    let def = match b.name(op) {
        "tensor.extract" => &memref::LOAD,
        "tensor.dim" => &memref::DIM,
        _ => &memref::RANK,
    };
    let value = respelled(b, op, def);
    b.replace_op(op, &[value]);
}

/// An op with the operands, attributes and result type of `op`.
fn respelled(b: &mut Builder, op: Op, def: &'static OpDef) -> Value {
    let (operands, attrs, ty) = (b.operands(op).to_vec(), b.attrs(op).clone(), b.ty(b.result(op)).clone());
    b.op(def).operands(&operands).attrs(attrs).value(ty)
}

/// The list in the port `name` and the attribute `static_name`, each value as a symbol of its own.
fn listed(ir: &Ir, op: Op, name: &str) -> Vec<Size> {
    let mut values = ir.port(op, name).iter();
    let entry = |&entry: &i64| match entry {
        DYNAMIC => Size::symbol(*values.next().expect("a value for each dynamic entry")),
        _ => entry.into(),
    };
    ir.array_attr(op, &format!("static_{name}")).iter().map(entry).collect()
}

fn copy(b: &mut Builder, source: Value, target: Value) {
    b.op(&memref::COPY).operands(&[source, target]).build();
}

fn copy_into_window(b: &mut Builder, source: Value, target: Value, window: &Slice) {
    let (operands, whole, mut part) = (window.materialize(b), b.ty(target).clone(), b.ty(source).clone());
    if part.rank() == whole.rank() {
        part = part.with_shape(window.sizes.iter().map(Size::static_or_dynamic).collect::<Vec<_>>());
    }
    let subview = operands.add_to(b.op(&views::SUBVIEW).operand(target)).results([part.clone()]).build();
    let layout = views::subview_layout(b, subview, &whole, part.shape()).expect("the window has the source's shape");
    let view = b.result(subview);
    b.set_type(view, layout.given_to(&part));
    copy(b, source, view);
}

fn fill(b: &mut Builder, value: Value, buffer: Value) {
    let body = b.region(&b.types(&[value, value]), |b, args| linalg::yield_values(b, &args[..1]));
    b.op(&linalg::FILL).operand(value).operand(buffer).region(body).build();
}

/// Gives each element of `buffer` what the body of `op` yields for its position.
fn generate(b: &mut Builder, op: Op, buffer: Value) {
    let (body, rank) = (b.body(op), b.ty(buffer).rank());
    if b.args(body).iter().all(|&arg| b.uses(arg).is_empty())
        && b.iter_ops(body).all(|inner| b.has(inner, tilery_ir::Traits::CONSTANT) || b.next(inner).is_none())
    {
        let value = b.ir.inline_block(body, b.point, &[])[0];
        return fill(b, value, buffer);
    }
    Generic::with_loops(rank, 0).output(buffer, AffineMap::identity(rank)).build(b, |b, _| {
        let position: Vec<Value> = (0..rank).map(|axis| linalg::index(b, axis)).collect();
        b.ir.inline_block(body, b.point, &position)
    });
}

impl Lowering {
    pub fn new(module: Op, symbols: SymbolTable, alignment: i64) -> Self {
        Self { module, symbols, alignment, constants: HashMap::default() }
    }

    fn aligned(&self, b: &mut Builder, op: Op) {
        if self.alignment > 0 {
            b.set_attr(op, "alignment", self.alignment);
        }
    }

    fn allocate(&self, b: &mut Builder, ty: &Type, dynamic_sizes: &[Value]) -> Value {
        let op = b.op(&memref::ALLOC).operands(dynamic_sizes).results([identity_type(ty)]).build();
        self.aligned(b, op);
        b.result(op)
    }

    fn allocate_sized(&self, b: &mut Builder, ty: &Type, sizes: &[Size]) -> Value {
        let dynamic_sizes = symbolic::dynamic_dims(b, ty, sizes);
        self.allocate(b, ty, &dynamic_sizes)
    }

    /// A new buffer with the sizes of `buffer`.
    pub fn duplicate(&self, b: &mut Builder, buffer: Value, with_contents: bool) -> Value {
        let (ty, sizes) = (b.ty(buffer).clone(), memref::sizes_of(b, buffer));
        let new = self.allocate_sized(b, &ty, &sizes);
        if with_contents {
            copy(b, buffer, new);
        }
        new
    }

    pub fn op(&mut self, b: &mut Builder, op: Op) {
        let (operands, types) = (b.operands(op).to_vec(), b.types(b.results(op)));
        let buffers = match (b.name(op), &types[..]) {
            ("tensor.extract" | "tensor.dim" | "tensor.rank", _) => return inspection(b, op),
            // Other tensors may live on in the buffer, and nothing else is freed either.
            ("bufferization.dealloc_tensor", _) => Vec::new(),
            ("tensor.insert", _) => {
                b.op(&memref::STORE).operands(&operands).build();
                vec![operands[1]]
            }
            ("tensor.insert_slice", _) => {
                let [offsets, sizes, strides] = ["offsets", "sizes", "strides"].map(|name| listed(b, op, name));
                copy_into_window(b, operands[0], operands[1], &Slice { offsets, sizes, strides });
                vec![operands[1]]
            }
            ("bufferization.materialize_in_destination", _) => {
                copy(b, operands[0], operands[1]);
                operands[1..=types.len()].to_vec()
            }
            ("vector.transfer_read", _) => return,
            ("vector.transfer_write" | "iree_codegen.ukernel.generic", _) => {
                let (def, attrs) = (b.def(op), b.attrs(op).clone());
                let scalars = types.iter().filter(|ty| !ty.is_memref()).cloned();
                let new = b.op(def).operands(&operands).attrs(attrs).results(scalars).build();
                let updated = &operands[crate::roles::destinations(b, op)][..types.len() - b.results(new).len()];
                [updated, b.results(new)].concat()
            }
            _ if b.def(op).dialect() == "linalg" => {
                let regions: Vec<Region> =
                    b.regions(op).to_vec().into_iter().map(|region| b.take_region(region)).collect();
                let (def, attrs) = (b.def(op), b.attrs(op).clone());
                regions
                    .into_iter()
                    .fold(b.op(def).operands(&operands).attrs(attrs), |new, body| new.region(body))
                    .build();
                operands[operands.len() - types.len()..].to_vec()
            }
            (_, types) => vec![self.buffer(b, op, &types[0])],
        };
        b.replace_op(op, &buffers);
    }

    fn buffer(&mut self, b: &mut Builder, op: Op, ty: &Type) -> Value {
        let operands = b.operands(op).to_vec();
        match b.name(op) {
            "tensor.extract_slice" => respelled(b, op, &views::SUBVIEW),
            "tensor.collapse_shape" => respelled(b, op, &views::COLLAPSE_SHAPE),
            "tensor.expand_shape" => respelled(b, op, &views::EXPAND_SHAPE),
            "tensor.reshape" => respelled(b, op, &views::RESHAPE),
            "tensor.cast" | "bufferization.to_buffer" => cast(b, operands[0], ty.clone()),
            "arith.select" => {
                let [chosen, other] = [operands[1], operands[2]].map(|buffer| cast(b, buffer, ty.clone()));
                b.op(&arith::SELECT).operands(&[operands[0], chosen, other]).value(ty.clone())
            }
            "arith.constant" => self.constant(b, op, ty),
            "tensor.empty" => self.allocate(b, ty, &operands),
            "bufferization.alloc_tensor" => match b.port(op, "copy").first() {
                Some(&source) => self.duplicate(b, source, true),
                None => self.allocate(b, ty, &operands[..ty.dynamic_dim_count()]),
            },
            "bufferization.to_tensor" => self.duplicate(b, operands[0], true),
            "tensor.from_elements" => self.stored_one_by_one(b, &operands, ty),
            "tensor.splat" => {
                let buffer = self.allocate(b, ty, &operands[1..]);
                fill(b, operands[0], buffer);
                buffer
            }
            "tensor.generate" => {
                let buffer = self.allocate(b, ty, &operands);
                generate(b, op, buffer);
                buffer
            }
            "tensor.pad" => self.padded(b, op, ty),
            "tensor.concat" => self.joined(b, op, ty),
            _ => {
                let name = util::global_name(b, op).to_string();
                get_global(b, &name, ty.clone())
            }
        }
    }

    fn constant(&mut self, b: &mut Builder, op: Op, ty: &Type) -> Value {
        let value = b.attr(op, "value").expect("a constant has a value").clone();
        if !self.constants.contains_key(&value) {
            let b = &mut b.at(InsertPoint::start(b, b.body(self.module)));
            let global = b.op(&GLOBAL).attr("sym_visibility", "private").attr("constant", Attr::Unit);
            let global = global.attr("type", ty.clone()).attr("initial_value", value.clone()).build();
            self.aligned(b, global);
            let shape: String = ty.shape().iter().map(|size| format!("{size}x")).collect();
            let stem = format!("__constant_{shape}{}", ty.element()).replace(['<', '>'], "");
            self.constants.insert(value.clone(), self.symbols.insert(b, global, &stem));
        }
        get_global(b, &self.constants[&value], ty.clone())
    }

    fn stored_one_by_one(&self, b: &mut Builder, elements: &[Value], ty: &Type) -> Value {
        let buffer = self.allocate(b, ty, &[]);
        let longest = ty.shape().iter().copied().max().filter(|_| !elements.is_empty());
        let numbers: Vec<Value> = (0..longest.unwrap_or(0)).map(|number| b.index(number)).collect();
        for (place, &element) in elements.iter().enumerate() {
            let index = |axis: usize| {
                numbers[place / ty.shape()[axis + 1..].iter().product::<i64>() as usize % ty.shape()[axis] as usize]
            };
            b.op(&memref::STORE)
                .operands(&[element, buffer])
                .operands(&(0..ty.rank()).map(index).collect::<Vec<_>>())
                .build();
        }
        buffer
    }

    fn padded(&self, b: &mut Builder, op: Op, ty: &Type) -> Value {
        let (source, low, high) = (b.operand(op, 0), listed(b, op, "low"), listed(b, op, "high"));
        let window = Slice { offsets: low, ..Slice::whole(&memref::sizes_of(b, source)) };
        let total: Vec<Size> =
            (0..ty.rank()).map(|axis| &window.offsets[axis] + &window.sizes[axis] + &high[axis]).collect();
        let buffer = self.allocate_sized(b, ty, &total);
        generate(b, op, buffer);
        copy_into_window(b, source, buffer, &window);
        buffer
    }

    fn joined(&self, b: &mut Builder, op: Op, ty: &Type) -> Value {
        let (axis, inputs) = (b.int_attr(op, "dim").unwrap_or(0) as usize, b.operands(op).to_vec());
        let all: Vec<Vec<Size>> = inputs.iter().map(|&input| memref::sizes_of(b, input)).collect();
        let (mut total, mut joined, mut windows) = (all[0].clone(), Size::from(0), Vec::new());
        for own in &all {
            // Every window is as wide as the first input, so the copy of one that differs fails.
            let mut window = Slice::whole(&total);
            (window.offsets[axis], window.sizes[axis]) = (joined.clone(), own[axis].clone());
            joined = &joined + &window.sizes[axis];
            windows.push(window);
        }
        total[axis] = joined;
        let buffer = self.allocate_sized(b, ty, &total);
        inputs.into_iter().zip(&windows).for_each(|(input, window)| copy_into_window(b, input, buffer, window));
        buffer
    }
}
