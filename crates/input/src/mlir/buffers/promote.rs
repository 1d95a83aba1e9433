//! Replaces the accesses to a function's roots by ops on tensors, which loops and branches then carry.

use super::accesses::{self, is_linalg_on_buffers};
use super::contents::{Contents, fitted, kept_axes};
use super::overlap;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, destination};
use tilery_dialects::memref::layout::tensor_type;
use tilery_dialects::memref::{self, views};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, imported};
use tilery_dialects::{cf, control, scf};
use tilery_ir::{Block, Builder, DYNAMIC, Dominators, Error, InsertPoint, Ir, Op, Region, Result, Traits, Type, Value};

pub(super) fn to_values(ir: &mut Ir, function: Op) -> Result<()> {
    let mut promotion = Promotion::default();
    promotion.region(ir, ir.regions(function)[0], &[])?;
    promotion.finished.into_iter().for_each(|op| ir.erase(op));
    Ok(())
}

#[derive(Default)]
struct Promotion {
    contents: Contents,
    /// The ops that define buffers. They describe those until the end.
    finished: Vec<Op>,
}

fn has_buffers(ir: &Ir, op: Op) -> bool {
    ir.operands(op).iter().chain(ir.results(op)).any(|&value| ir.ty(value).is_memref())
}

fn add_args(ir: &mut Ir, block: Block, roots: &[Value]) -> Vec<Value> {
    roots.iter().map(|&root| ir.add_arg(block, tensor_type(ir.ty(root)))).collect()
}

/// A new op with other operands and results, and the regions of `op`.
fn rebuild(b: &mut Builder, op: Op, operands: &[Value], results: Vec<Type>) -> Vec<Value> {
    let regions: Vec<Region> = b.regions(op).to_vec().into_iter().map(|region| b.take_region(region)).collect();
    let (def, attrs) = (b.def(op), b.attrs(op).clone());
    let new = b.op(def).operands(operands).attrs(attrs).results(results);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).build();
    b.results(new).to_vec()
}

fn refusal(ir: &Ir, op: Op, place: &str) -> Error {
    ir.error(op, format!("'{}' cannot be compiled on a memref{place}", ir.name(op)))
}

impl Promotion {
    /// The ops that leave the region also yield what the `carried` roots hold.
    fn region(&mut self, ir: &mut Ir, region: Region, carried: &[Value]) -> Result<()> {
        let dominators = Dominators::new(ir, region);
        let owner = ir.region_owner(region).expect("the region has an op");
        let written = if dominators.preorder.len() > 1 { accesses::written_within(ir, owner) } else { Vec::new() };
        let arriving = |ir: &Ir, block: Block| -> Vec<Value> {
            let is_visible = |root: &Value| match ir.defining_block(*root) {
                Some(home) if ir.region_of(home) == Some(region) => home != block && dominators.dominates(home, block),
                _ => carried.contains(root),
            };
            written.iter().copied().filter(is_visible).collect()
        };
        for (number, &block) in dominators.preorder.iter().enumerate() {
            if number > 0 {
                let roots = arriving(ir, block);
                self.contents.set(&roots, &add_args(ir, block, &roots));
            }
            ir.ops(block).into_iter().try_for_each(|op| self.step(&mut Builder::before(ir, op), op))?;
            let last = ir.terminator(block);
            for (index, successor) in ir.successors(last).to_vec().into_iter().enumerate() {
                let passed = [ir.successor_operands(last, index), &self.contents.of(&arriving(ir, successor))].concat();
                if ir.def(last).registered {
                    ir.set_successor_operands(last, index, &passed);
                }
            }
            if ir.successors(last).is_empty() {
                ir.set_operands(last, &[ir.operands(last), &self.contents.of(carried)].concat());
            }
        }
        Ok(())
    }

    fn structured(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let mut carried = accesses::written_within(b, op);
        carried.retain(|&root| !b.is_defined_inside(root, op));
        let (before, is_loop) = (self.contents.of(&carried), b.has(op, Traits::LOOP));
        for region in b.regions(op).to_vec() {
            if b.blocks(region).is_empty() && !carried.is_empty() {
                let block = b.append_block(region, &[]);
                scf::yield_values(&mut b.at(InsertPoint::End(block)), &[]);
            }
            let Some(&entry) = b.blocks(region).first() else { continue };
            let start = if is_loop { add_args(b, entry, &carried) } else { before.clone() };
            self.contents.set(&carried, &start);
            self.region(b, region, &carried)?;
        }
        if !carried.is_empty() {
            let (own, operands) = (b.results(op).len(), [b.operands(op), if is_loop { &before } else { &[] }].concat());
            let results = rebuild(b, op, &operands, b.types(&[b.results(op), &before].concat()));
            self.contents.set(&carried, &results[own..]);
            b.replace_op(op, &results[..own]);
        }
        Ok(())
    }

    fn step(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        if control::is_structured(b, op) {
            return self.structured(b, op);
        }
        if is_linalg_on_buffers(b, op) {
            self.assert_no_overlap(b, op)?;
        }
        self.body(b, op)?;
        if !has_buffers(b, op) {
            return Ok(());
        }
        let operands = b.operands(op).to_vec();
        let results = match b.name(op) {
            "memref.load" | "memref.dim" | "memref.rank" => vec![self.inspect(b, op, b.point)],
            "bufferization.to_tensor" => vec![self.contents.read(b, operands[0])],
            "memref.store" => self.store(b, &operands),
            "memref.copy" => {
                let source = self.contents.read(b, operands[0]);
                self.overwrite(b, operands[1], source)
            }
            "bufferization.materialize_in_destination" => self.overwrite(b, operands[1], operands[0]),
            _ if is_linalg_on_buffers(b, op) => self.linalg(b, op),
            _ => return self.define(b, op),
        };
        b.replace_op(op, &results);
        Ok(())
    }

    fn define(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let (mut shapes, operands) = (Shapes::default(), b.operands(op).to_vec());
        let of_operand = |index: usize| &self.contents.sizes[&operands[index]];
        let sizes: Vec<Size> = match b.name(op) {
            "memref.alloc" | "memref.alloca" => shapes.mixed(b, b.ty(b.result(op)).shape(), b.port(op, "dynamicSizes")),
            "bufferization.to_buffer" => shapes.dims(b, operands[0]),
            "memref.cast" => of_operand(0).clone(),
            "memref.subview" => {
                let sizes = shapes.mixed_port(b, op, "sizes");
                kept_axes(b, op).into_iter().map(|axis| sizes[axis].clone()).collect()
            }
            "memref.collapse_shape" => {
                let merged = |group: &Vec<usize>| Size::product(group.iter().map(|&axis| &of_operand(0)[axis]));
                imported::reassociation(b, op).iter().map(merged).collect()
            }
            "memref.expand_shape" => shapes.mixed_port(b, op, "output_shape"),
            "memref.transpose" => {
                views::permutation(b, op).into_iter().map(|axis| of_operand(0)[axis].clone()).collect()
            }
            "memref.reshape" => {
                let shape = self.contents.read(b, operands[1]);
                let size = |axis: usize| {
                    let axis = b.index(axis as i64);
                    let size = tensor::extract(b, shape, &[axis]);
                    let size = b.cast(&arith::INDEX_CAST, size, &Type::Index);
                    shapes.size(b, size)
                };
                (0..of_operand(1)[0].static_or_dynamic() as usize).map(size).collect()
            }
            "arith.select" if *b.ty(operands[0]) == Type::I1 => {
                let chosen = |(one, other): (&Size, &Size)| match one == other {
                    true => one.clone(),
                    false => {
                        let (one, other) = (one.materialize(b), other.materialize(b));
                        Size::symbol(b.select(operands[0], one, other))
                    }
                };
                of_operand(1).iter().zip(of_operand(2)).map(chosen).collect()
            }
            _ => return Err(refusal(b, op, "").help("pass it a tensor, from bufferization.to_tensor")),
        };
        let buffer = b.result(op);
        let known = |(size, &fixed): (Size, &i64)| if fixed == DYNAMIC { size } else { fixed.into() };
        self.contents.sizes.insert(buffer, sizes.into_iter().zip(b.ty(buffer).shape()).map(known).collect());
        match b.name(op) {
            "memref.alloc" | "memref.alloca" => self.contents.set(&[buffer], &[self.contents.undefined(b, buffer)]),
            "bufferization.to_buffer" => self.contents.set(&[buffer], &operands),
            _ => {}
        }
        self.finished.push(op);
        Ok(())
    }

    /// A step's body may read outer buffers, which are then read once, before the step.
    fn body(&mut self, b: &mut Builder, step: Op) -> Result<()> {
        for op in b.descendants(step) {
            if !has_buffers(b, op) {
                continue;
            }
            let inspects = [&memref::LOAD, &memref::DIM, &memref::RANK].contains(&b.def(op));
            if !inspects || b.is_defined_inside(b.operand(op, 0), step) {
                let error = refusal(b, op, &format!(" inside '{}'", b.name(step)));
                return Err(
                    error.help("a body may only load from buffers that are made outside it; write it as scf.for")
                );
            }
            let value = self.inspect(&mut Builder::before(b, op), op, InsertPoint::Before(step));
            b.replace_op(op, &[value]);
        }
        Ok(())
    }

    /// The result of a load, or of a question about a shape. Ops on whole tensors go to `outside`.
    fn inspect(&self, b: &mut Builder, op: Op, outside: InsertPoint) -> Value {
        let (buffer, rest) = (b.operand(op, 0), b.operands(op)[1..].to_vec());
        let sizes = &self.contents.sizes[&buffer];
        if b.is(op, &memref::RANK) {
            return b.index(sizes.len() as i64);
        }
        if b.is(op, &memref::LOAD) {
            let (buffer, indices) = self.contents.locate(b, buffer, rest);
            let source = self.contents.read(&mut b.at(outside), buffer);
            return tensor::extract(b, source, &indices);
        }
        if let Some(size) = b.constant_int(rest[0]).and_then(|axis| sizes.get(usize::try_from(axis).ok()?)) {
            return size.materialize(&mut b.at(outside));
        }
        let shaped = self.contents.undefined(&mut b.at(outside), buffer);
        b.op(&tensor::DIM).operands(&[shaped, rest[0]]).value(Type::Index)
    }

    fn store(&mut self, b: &mut Builder, operands: &[Value]) -> Vec<Value> {
        let (buffer, indices) = self.contents.locate(b, operands[1], operands[2..].to_vec());
        let old = self.contents.read(b, buffer);
        let ty = b.ty(old).clone();
        let new = b.op(&imported::INSERT).operands(&[operands[0], old]).operands(&indices).value(ty);
        self.contents.write(b, buffer, new);
        Vec::new()
    }

    fn overwrite(&mut self, b: &mut Builder, buffer: Value, tensor: Value) -> Vec<Value> {
        let tensor = fitted(b, tensor, &self.contents.sizes[&buffer], tensor_type(b.ty(buffer)));
        self.contents.write(b, buffer, tensor);
        Vec::new()
    }

    fn linalg(&mut self, b: &mut Builder, op: Op) -> Vec<Value> {
        let (operands, inputs) = (b.operands(op).to_vec(), linalg::inputs(b, op).len());
        let raise = |(index, &operand): (usize, &Value)| match b.ty(operand).is_memref() {
            true if index >= inputs && destination::overwrites(b, op, index) => self.contents.undefined(b, operand),
            true => self.contents.read(b, operand),
            false => operand,
        };
        let tensors: Vec<Value> = operands.iter().enumerate().map(raise).collect();
        let results = rebuild(b, op, &tensors, b.types(&tensors[inputs..]));
        operands[inputs..].iter().zip(results).for_each(|(&buffer, result)| self.contents.write(b, buffer, result));
        Vec::new()
    }

    fn assert_no_overlap(&self, b: &mut Builder, op: Op) -> Result<()> {
        let (operands, loaded) = (b.operands(op).to_vec(), accesses::loaded_inside(b, op));
        for output in linalg::inputs(b, op).len()..operands.len() {
            let roots = accesses::roots(b, operands[output]);
            for (index, &other) in operands[..output].iter().chain(&loaded).enumerate() {
                let is_known = self.contents.sizes.contains_key(&other);
                if !is_known || !accesses::roots(b, other).iter().any(|root| roots.contains(root)) {
                    continue;
                }
                let may_be_same = index < output && destination::works_in_place(b, op, index, output);
                let is_safe = overlap::is_safe(b, &self.contents, [other, operands[output]], may_be_same);
                let complaint = format!("an output of '{}' may overlap another of its buffers", b.name(op));
                if b.constant_int(is_safe) == Some(0) {
                    return Err(b.error(op, complaint).help("write to a buffer of its own, and copy that back"));
                }
                let message = b.loc.label().map_or(complaint.clone(), |label| format!("{label}: {complaint}"));
                cf::assert(b, is_safe, message);
            }
        }
        Ok(())
    }
}
