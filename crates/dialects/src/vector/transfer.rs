//! Transfers: reads and writes of a vector along any axis of a buffer or a tensor, which may stop at its end.

use super::{LANES, is_lanes};
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Directive, INDEX, Port, TENSOR_OR_MEMREF, TypeRule, Verdict};
use tilery_ir::definition::{attr, element_of, many, one, optional};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{AffineMap, Attr, Builder, Ir, Op, OpDef, Result, Traits, Type, Value, ensure};

const FLAGS: TypeRule = TypeRule::Such("a vector of i1", |ty| is_lanes(ty) && *ty.element() == Type::I1);
const BASE: Port = one("base", TENSOR_OR_MEMREF);
const TRANSFER_ATTRS: &[AttrSpec] = &[
    attr("permutation_map", AttrKind::Such("an affine map", |map| map.as_map().is_some())),
    attr("in_bounds", AttrKind::Array),
];
const REST: &[Directive] = &[Directive { name: "Rest", parse: parse_rest, print: print_rest }];

crate::define_ops! { TRANSFER_OPS:
    TRANSFER_READ = OpDef::new("vector.transfer_read", "Reads along one axis, with padding beyond its end or the mask")
        .with(Traits::ERASABLE)
        .operands(&[BASE, many("indices", INDEX), one("padding", element_of("base")), optional("mask", FLAGS)])
        .results(&[one("vector", LANES)])
        .attrs(TRANSFER_ATTRS)
        .directives(REST)
        .format("$base `[` $indices `]` `,` $padding (`,` $mask^)? custom<Rest>(type($base), type($vector))")
        .verify(verify_transfer);
    TRANSFER_WRITE = OpDef::new("vector.transfer_write", "Writes along one axis, but not beyond its end or the mask")
        .operands(&[one("valueToStore", LANES), BASE, many("indices", INDEX), optional("mask", FLAGS)])
        .results(&[optional("result", ANY)])
        .attrs(TRANSFER_ATTRS)
        .directives(REST)
        .format("$valueToStore `,` $base `[` $indices `]` (`,` $mask^)? custom<Rest>(type($valueToStore), type($base))")
        .verify(verify_transfer);
    MASK = OpDef::new("vector.mask", "Runs one op on only some of its lanes")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(&[one("mask", FLAGS), optional("passthru", LANES)])
        .results(&[many("results", ANY)])
        .regions(&["maskRegion"])
        .implicit_terminator(&YIELD)
        .directives(&[Directive { name: "Masked", parse: parse_masked, print: print_masked }])
        .format("$mask (`,` $passthru^)? custom<Masked>($maskRegion)")
        .verify(verify_mask);
    YIELD = OpDef::new("vector.yield", "Gives the results of the masked op")
        .terminator()
        .parents(&["vector.mask"])
        .operands(&[many("operands", ANY)])
        .format("attr-dict ($operands^ `:` type($operands))?");
}

/// What a verified transfer states.
pub struct Transfer {
    pub base: Value,
    pub indices: Vec<Value>,
    pub mask: Option<Value>,
    /// The axis that the lanes run along. Without one, all read the same element.
    pub axis: Option<usize>,
    /// Whether no lane is beyond the axis's end.
    pub is_in_bounds: bool,
    pub lanes: usize,
}

impl Transfer {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let map = ir.attr(op, "permutation_map").and_then(Attr::as_map).expect("a transfer has a map");
        Self {
            base: ir.get(op, "base"),
            indices: ir.port(op, "indices").to_vec(),
            mask: ir.port(op, "mask").first().copied(),
            axis: map.results[0].as_dim(),
            is_in_bounds: ir.attr(op, "in_bounds") == Some(&Attr::array([true])),
            lanes: vector_type(ir, op).shape()[0] as usize,
        }
    }

    /// Neighbouring elements of a flat buffer, all of which are in it.
    pub fn of_run(base: Value, index: Value, lanes: usize) -> Self {
        Self { base, indices: vec![index], mask: None, axis: Some(0), is_in_bounds: true, lanes }
    }

    pub fn read(&self, b: &mut Builder, padding: Value) -> Value {
        let (ty, map) = (Type::vector([self.lanes as i64], b.ty(padding).clone()), self.map());
        let read = b.op(&TRANSFER_READ).operand(self.base).operands(&self.indices).operand(padding);
        let read = read.operands(self.mask.as_slice()).attr("permutation_map", map);
        read.attr("in_bounds", Attr::array([self.is_in_bounds])).value(ty)
    }

    pub fn write(&self, b: &mut Builder, vector: Value) -> Op {
        let (ty, map) = (Some(b.ty(self.base).clone()).filter(Type::is_tensor), self.map());
        let write = b.op(&TRANSFER_WRITE).operand(vector).operand(self.base).operands(&self.indices);
        let write = write.operands(self.mask.as_slice()).attr("permutation_map", map);
        write.attr("in_bounds", Attr::array([self.is_in_bounds])).results(ty).build()
    }

    fn map(&self) -> AffineMap {
        let along = self.axis.map_or(tilery_ir::AffineExpr::constant(0), tilery_ir::AffineExpr::dim);
        AffineMap::new(self.indices.len(), [along])
    }
}

/// Puts `op`, whose results have no uses yet, under a mask. Returns the `vector.mask`.
pub fn mask(b: &mut Builder, mask: Value, op: Op) -> Op {
    let results = b.results(op).to_vec();
    let body = b.region(&[], |b, _| {
        b.ir.move_op(op, b.point);
        b.op(&YIELD).operands(&results).build();
    });
    let types = b.types(&results);
    b.op(&MASK).operand(mask).results(types).region(body).build()
}

fn vector_type(ir: &Ir, transfer: Op) -> &Type {
    ir.ty(if ir.is(transfer, &TRANSFER_READ) { ir.result(transfer) } else { ir.operand(transfer, 0) })
}

fn along_last_axis(base: &Type) -> AffineMap {
    AffineMap::projection(base.rank(), base.rank().checked_sub(1))
}

fn parse_rest(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    state.attrs.extend(parser.optional_attr_dict()?);
    for (separator, name) in [":", ","].into_iter().zip(names) {
        parser.expect(separator)?;
        state.add_types(name, [parser.ty()?]);
    }
    let is_read = *state.def == TRANSFER_READ;
    let (base, vector) = (state.types("base")[0].clone(), state.types(names[usize::from(is_read)])[0].clone());
    if state.attrs.get("permutation_map").is_none() {
        state.attrs.set("permutation_map", along_last_axis(&base));
    }
    if state.attrs.get("in_bounds").is_none() {
        state.attrs.set("in_bounds", Attr::array([false]));
    }
    if !state.operands("mask").is_empty() {
        let map = state.attrs.get("permutation_map").and_then(Attr::as_map);
        if map.is_some_and(|map| map.results.iter().all(|along| along.as_dim().is_none())) {
            return Err(parser.error("a transfer that repeats one element takes no mask"));
        }
        state.add_types("mask", [vector.with_element(Type::I1)]);
    }
    if !is_read {
        state.add_types("result", Some(base).filter(Type::is_tensor));
    }
    Ok(())
}

fn print_rest(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    let defaults = [
        ("permutation_map", Attr::from(along_last_axis(ir.ty(ir.get(op, "base"))))),
        ("in_bounds", Attr::array([false])),
    ];
    let implied = defaults.iter().filter(|(name, default)| ir.attr(op, name) == Some(default)).map(|(name, _)| *name);
    printer.attr_dict(op, &implied.chain(["operandSegmentSizes"]).collect::<Vec<_>>(), "");
    printer.raw(" : ");
    printer.separated(names, |printer, name| printer.ty(ir.ty(ir.get(op, name))));
}

fn verify_transfer(ir: &Ir, op: Op) -> Verdict {
    crate::memref::verify_indices(ir, op, "base")?;
    let (base, vector, is_read) = (ir.ty(ir.get(op, "base")), vector_type(ir, op), ir.is(op, &TRANSFER_READ));
    ensure!(base.element() == vector.element(), "needs {base} and {vector} to have one element type");
    let map = ir.attr(op, "permutation_map").and_then(Attr::as_map).expect("the attribute's rule holds");
    let names_axis = match &map.results[..] {
        [along] => along.as_dim().is_some() || (is_read && along.as_constant() == Some(0)),
        _ => false,
    };
    ensure!(map.dims == base.rank() && names_axis, "needs a permutation_map from the axes of {base} to one of them");
    let is_flag = [false, true].into_iter().any(|flag| ir.attr(op, "in_bounds") == Some(&Attr::array([flag])));
    ensure!(is_flag, "needs in_bounds to be [true] or [false]");
    let transfer = Transfer::of(ir, op);
    if let Some(mask) = transfer.mask {
        ensure!(transfer.axis.is_some(), "repeats one element, so it takes no mask");
        ensure!(ir.ty(mask).shape() == vector.shape(), "needs a mask of {} lanes", transfer.lanes);
    }
    let updated = Vec::from_iter(Some(base.clone()).filter(Type::is_tensor));
    ensure!(is_read || ir.types(ir.results(op)) == updated, "needs a result exactly if it writes a tensor");
    Ok(())
}

fn parse_masked(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let region = parser.region(state.def, Some(&[]))?;
    // The terminator is not written, and gives the results of the op before it.
    let ir = &mut parser.ir;
    if let Some(&[masked, end]) = ir.blocks(region).first().map(|&block| ir.ops(block)).as_deref()
        && ir.is(end, &YIELD)
        && ir.operands(end).is_empty()
    {
        let results = ir.results(masked).to_vec();
        ir.set_operands(end, &results);
    }
    state.add_region(names[0], region);
    state.attrs.extend(parser.optional_attr_dict()?);
    parser.expect(":")?;
    state.add_types("mask", [parser.ty()?]);
    let results = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
    if !state.operands("passthru").is_empty() {
        state.add_types("passthru", results.first().cloned());
    }
    state.add_types("results", results);
    Ok(())
}

fn print_masked(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    printer.region(ir.regions(op)[0], false);
    printer.attr_dict(op, &[], "");
    printer.raw(format_args!(" : {}", ir.ty(ir.operand(op, 0))));
    if !ir.results(op).is_empty() {
        printer.raw(" -> ");
        printer.result_types(&ir.types(ir.results(op)));
    }
}

fn verify_mask(ir: &Ir, op: Op) -> Verdict {
    let ops = ir.child_blocks(op).next().map_or(Vec::new(), |block| ir.ops(block));
    let [masked, end] = ops[..] else { return Err("must hold exactly one op".into()) };
    let results = ir.results(masked);
    let yields_them =
        ir.is(end, &YIELD) && ir.operands(end) == results && ir.types(results) == ir.types(ir.results(op));
    ensure!(yields_them && ir.args(ir.body(op)).is_empty(), "must give the results of the op that it holds");
    let vector = if ir.is(masked, &super::REDUCTION) {
        ir.ty(ir.operand(masked, 0))
    } else {
        let is_transfer = ir.is(masked, &TRANSFER_READ) || ir.is(masked, &TRANSFER_WRITE);
        ensure!(is_transfer, "can mask a transfer or a reduction, but not {}", ir.name(masked));
        // The op inside is verified later, so nothing more of it is relied on.
        let data = if ir.is(masked, &TRANSFER_READ) { results.first() } else { ir.operands(masked).first() };
        ir.ty(*data.ok_or("holds a transfer without a vector")?)
    };
    ensure!(ir.ty(ir.operand(op, 0)).shape() == vector.shape(), "needs a mask with the lanes of {vector}");
    let fits = |&passthru: &Value| ir.is(masked, &TRANSFER_READ) && ir.ty(passthru) == vector;
    ensure!(ir.port(op, "passthru").iter().all(fits), "takes a passthru only for a read, and of its type");
    Ok(())
}
