//! Builds a kernel's loops on demand. A pipeline opens loops and asks for an element, or a vector of elements,
//! of some tensor; the emitter follows that request back through the tensor ops to loads from memory.
//!
//! Indices are polynomials, so reshapes and transposes cancel into strides, and a load is contiguous exactly
//! when the lane number has the factor one in its address. Each request is built once, in the outermost loop
//! that it depends on: that is what makes a row's mean or maximum run once for each row.

mod body;
mod control;
mod element;
mod index;
mod loops;
mod memory;
mod reduction;
mod resume;
mod source;
mod tail;
mod team;

pub(crate) use body::Point;
pub(crate) use index::{LARGEST, Truth, gcd};
pub(crate) use memory::{Buffer, stored_type};
pub(crate) use source::{Source, has_source};
pub(crate) use team::can_reorder;

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::target::Target;
use tilery_dialects::{math, vector};
use tilery_ir::{Block, Builder, Error, HashMap, InsertPoint, Ir, Op, Result, Type, Value};

/// The vector that the code in a scope works on. Its first lane is always active, unless a guard has narrowed it.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    pub count: usize,
    /// The numbers of the lanes, as a symbol in indices.
    pub step: Value,
    pub mask: Option<Value>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Request {
    Index(Size),
    Quotient(Size, Size),
    Element(Value, Vec<Size>),
}

struct Scope {
    /// Where this scope's code goes on while an inner one is open.
    point: InsertPoint,
    built: HashMap<Request, Value>,
    lanes: Option<Lanes>,
    /// Whether reads in it may be valid only here.
    is_guard: bool,
}

pub(crate) struct Emitter<'a> {
    pub b: Builder<'a>,
    pub target: Target,
    /// On a GPU, how many threads run this code together and share the lanes of its reductions.
    pub team: Option<i64>,
    shapes: Shapes,
    entry: InsertPoint,
    /// The block of the outermost scope, and those around it.
    given: Vec<Block>,
    scopes: Vec<Scope>,
    /// The scope of each symbol, and its inclusive bounds. Those from before the loops are absent.
    depths: HashMap<Value, usize>,
    ranges: HashMap<Value, (i64, i64)>,
    buffers: HashMap<Value, Buffer>,
    /// Tensors of which one element is at hand, and is the only one that anything asks for.
    current: HashMap<Value, Value>,
    failure: Option<Error>,
}

impl<'a> Emitter<'a> {
    /// Builds at the end of `function`, whose tensor ops stay as they are.
    pub fn new(ir: &'a mut Ir, function: Op) -> Self {
        let (target, end) = (Target::of(ir, function), ir.terminator(ir.body(function)));
        let (b, entry) = (Builder::before(ir, end), InsertPoint::Before(end));
        let scopes = vec![Scope { point: entry, built: HashMap::default(), lanes: None, is_guard: true }];
        let (shapes, depths, ranges, buffers, current) = Default::default();
        let given = vec![entry.block(&b)];
        Self { b, target, team: None, shapes, entry, given, scopes, depths, ranges, buffers, current, failure: None }
    }

    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    pub fn dims(&mut self, tensor: Value) -> Vec<Size> {
        let sizes = self.shapes.dims(&self.b, tensor);
        for size in &sizes {
            if let Some(Symbol::Value(value)) = size.as_symbol() {
                let (least, most) = crate::size_bounds::of_value(&self.b, value);
                self.ranges.entry(value).or_insert((least.max(0), most.max(0)));
            }
        }
        sizes
    }

    pub fn loop_sizes(&mut self, generic: &tilery_dialects::linalg::Generic) -> Vec<Size> {
        generic.operands().for_each(|(value, _)| drop(self.dims(value)));
        generic.loop_sizes(&self.b, &mut self.shapes)
    }

    pub fn lanes(&self) -> Option<Lanes> {
        self.scopes.iter().rev().find_map(|scope| scope.lanes)
    }

    /// The value in every lane, if it is a scalar.
    pub fn spread(&mut self, value: Value, lanes: usize) -> Value {
        if self.b.ty(value).is_vector() { value } else { vector::broadcast(&mut self.b, value, lanes) }
    }

    /// The values as they are if all are scalars, and otherwise all as vectors.
    pub fn unify(&mut self, values: &[Value]) -> Vec<Value> {
        match values.iter().find_map(|&value| self.lane_count(value)) {
            Some(lanes) => values.iter().map(|&value| self.spread(value, lanes)).collect(),
            None => values.to_vec(),
        }
    }

    fn lane_count(&self, value: Value) -> Option<usize> {
        let ty = self.b.ty(value);
        ty.is_vector().then(|| ty.shape()[0] as usize)
    }

    /// Runs `build` in a scope that starts at `point`.
    fn scoped<T>(&mut self, point: InsertPoint, is_guard: bool, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.b.point, point);
        self.scopes.last_mut().expect("the function is a scope").point = outer;
        self.scopes.push(Scope { point, built: HashMap::default(), lanes: None, is_guard });
        let result = build(self);
        self.scopes.pop();
        self.b.point = outer;
        result
    }

    /// Runs `build` in the enclosing scope `depth`, before the loops that are open inside it.
    fn hoisted<T>(&mut self, depth: usize, build: impl FnOnce(&mut Self) -> T) -> T {
        if depth + 1 >= self.scopes.len() {
            return build(self);
        }
        let inner = self.scopes.split_off(depth + 1);
        let there = self.scopes[depth].point;
        let here = std::mem::replace(&mut self.b.point, there);
        let result = build(self);
        self.scopes[depth].point = there;
        self.scopes.extend(inner);
        self.b.point = here;
        result
    }

    fn depth_of(&self, size: &Size) -> usize {
        size.symbols().map(|symbol| self.symbol_depth(symbol)).max().unwrap_or(0)
    }

    fn symbol_depth(&self, symbol: Symbol) -> usize {
        let Symbol::Value(value) = symbol else { return 0 };
        self.depths.get(&value).map_or(0, |&depth| depth.min(self.scopes.len() - 1))
    }

    fn recall(&self, request: &Request) -> Option<Value> {
        self.scopes.iter().rev().find_map(|scope| scope.built.get(request).copied())
    }

    fn remember(&mut self, request: Request, value: Value) -> Value {
        self.scopes.last_mut().expect("the function is a scope").built.insert(request, value);
        value
    }

    /// Records an error for [`Emitter::finish`].
    pub fn refuse(&mut self, error: Error) {
        self.failure.get_or_insert(error);
    }

    /// Records an error, and returns a value with which building can go on.
    fn fail(&mut self, op: Op, message: String, ty: &Type) -> Value {
        self.refuse(self.b.error(op, message));
        self.zero(ty)
    }

    pub fn zero(&mut self, ty: &Type) -> Value {
        self.b.number(0.0, ty)
    }

    /// `a * b + sum`, in one instruction where the target has it.
    pub fn multiply_add(&mut self, a: Value, b: Value, sum: Value) -> Value {
        let is_float = self.b.ty(sum).element().is_float();
        if is_float && self.target.has_fma() {
            return self.b.apply(&math::FMA, &[a, b, sum]);
        }
        let product = self.b.binary(if is_float { &arith::MULF } else { &arith::MULI }, a, b);
        self.b.binary(if is_float { &arith::ADDF } else { &arith::ADDI }, product, sum)
    }
}
