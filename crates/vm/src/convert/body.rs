//! Converts the body of a function, op by op, into a new region.

use super::emit::{Emitter, register_constant};
use super::{Target, WIDEN_INDEX, hal::Imports, held_as, held_as_all, parameters};
use tilery_dialects::imports::RESOLVES;
use tilery_dialects::{cf, function, vm};
use tilery_ir::{
    Block, Builder, HashMap, InsertPoint, Ir, Mapping, Op, Region, Result, Traits, Type, Value, reverse_postorder,
};

/// The status code of a failed assertion.
const FAILED_PRECONDITION: i64 = 9;
/// The status code of an index that does not fit.
const OUT_OF_RANGE: i64 = 11;

struct Body<'a> {
    e: Emitter<'a>,
    imports: &'a mut Imports,
    target: Target,
    values: Mapping,
    blocks: HashMap<Block, Block>,
}

/// The arguments of an `exported` function come from outside, and so may not be well-formed.
pub(super) fn convert(
    ir: &mut Ir,
    function: Op,
    exported: bool,
    imports: &mut Imports,
    target: Target,
) -> Result<Region> {
    let (sources, region) = (reverse_postorder(ir, ir.regions(function)[0]), ir.new_region());
    let mut body = Body {
        e: Emitter { builder: Builder::before(ir, function), widest: target.widest_float() },
        imports,
        target,
        values: Mapping::default(),
        blocks: HashMap::default(),
    };
    for &source in &sources {
        let args = body.e.args(source).to_vec();
        let (types, is_entry) = (body.e.types(&args), source == sources[0]);
        let types = held_as_all(&body.e, function, &if is_entry { target.outside(&types) } else { types })?;
        let block = body.e.append_block(region, &types);
        body.blocks.insert(source, block);
        body.e.point = InsertPoint::End(block);
        for (index, arg) in args.into_iter().enumerate() {
            let (held, ty) = (body.e.args(block)[index], body.e.ty(arg).clone());
            let held = if exported && is_entry { body.e.normalize(held, &ty) } else { held };
            let held = body.widened(held, &ty);
            body.values.insert(arg, held);
        }
    }
    for source in sources {
        body.e.point = InsertPoint::End(body.blocks[&source]);
        for op in body.e.ops(source) {
            body.e.loc = body.e.location(op).clone();
            let results = body.op(op)?;
            body.values.insert_all(body.e.results(op), &results);
        }
    }
    Ok(region)
}

impl Body<'_> {
    fn op(&mut self, op: Op) -> Result<Vec<Value>> {
        let crosses = matches!(
            self.e.name(op),
            "func.return" | "util.return" | "func.call" | "util.call" | "util.global.load" | "util.global.store"
        );
        let sources = self.e.operands(op).to_vec();
        let held = |source| if crosses { self.narrowed(source) } else { self.values.get(source) };
        let operands: Vec<Value> = sources.into_iter().map(held).collect();
        let e = &mut self.e;
        let attrs = e.attrs(op).clone();
        let source_types = e.types(e.results(op));
        let types =
            held_as_all(e, op, &if crosses { self.target.outside(&source_types) } else { source_types.clone() })?;
        let global_access = |access: &str, ty: &Type| vm::instruction(&format!("global.{access}.{}", vm::suffix(ty)));
        let import =
            e.has(op, Traits::CALL).then(|| self.imports.external.get(function::callee(e, op))).flatten().copied();
        if let Some(asked) = import.and_then(|query| e.attr(query, RESOLVES)).cloned() {
            return Ok(vec![e.op(&vm::IMPORT_RESOLVED).attr("import", asked).value(Type::I32)]);
        }
        let def = match e.name(op) {
            "func.return" | "util.return" => &vm::RETURN,
            "func.call" | "util.call" => &vm::CALL,
            "cf.br" => &vm::BR,
            "cf.cond_br" => &vm::COND_BR,
            "util.global.load" => global_access("load", &types[0]),
            "util.global.store" => global_access("store", e.ty(operands[0])),
            "util.optimization_barrier" => &vm::OPTIMIZATION_BARRIER,
            "util.buffer.constant" => return Ok(vec![e.rodata(attrs.get("value").expect("it is required").clone())]),
            "util.string.format" | "util.string.itoa" => return Ok(vec![e.text(op, &operands)]),
            "arith.select" => return Ok(vec![e.select(operands[0], operands[1], operands[2])]),
            "arith.constant" => {
                let value = attrs.get("value").and_then(register_constant).expect("its type fits a register");
                return Ok(vec![vm::constant(e, value)]);
            }
            "cf.assert" => {
                let (failed, status) = (e.not(operands[0]), e.int(FAILED_PRECONDITION, Type::I32));
                let message = attrs.str("msg").unwrap_or_default();
                e.op(&vm::COND_FAIL).operand(failed).operand(status).attr("message", message).build();
                return Ok(Vec::new());
            }
            "cf.switch" => return self.switch(op, operands[0]).map(|()| Vec::new()),
            _ if self.target.is_kernel && e.def(op).dialect() == "vm" => e.def(op),
            name => {
                let to = source_types.first();
                let scalar =
                    to.and_then(|to| e.integer_op(op, &operands, to).or_else(|| e.float_op(op, &operands, to)));
                let results = scalar.map(|value| vec![value]).or_else(|| self.imports.call(e, op, &self.values, types));
                let results = results.or_else(|| parameters::call(e, self.imports, op, &self.values));
                return results.ok_or_else(|| e.error(op, format!("'{name}' cannot run in the virtual machine")));
            }
        };
        let successors: Vec<Block> = e.successors(op).iter().map(|block| self.blocks[block]).collect();
        let converted = e.op(def).operands(&operands).attrs(attrs).results(types).build();
        e.set_successors(converted, &successors);
        let mut results = e.results(converted).to_vec();
        // Another module may leave any bits above a narrow number.
        for (result, ty) in results.iter_mut().zip(&source_types).filter(|_| import.is_some()) {
            *result = e.normalize(*result, ty);
        }
        Ok(results.into_iter().zip(&source_types).map(|(result, ty)| self.widened(result, ty)).collect())
    }

    /// A value of the source type `ty` that has come into the function, as arithmetic takes it.
    fn widened(&mut self, value: Value, ty: &Type) -> Value {
        if self.target.narrows(ty) { self.e.resize(value, &Type::I64, "s") } else { value }
    }

    /// The converted `source` as it leaves the function. The call fails if an index would lose bits.
    fn narrowed(&mut self, source: Value) -> Value {
        let (e, wide) = (&mut self.e, self.values.get(source));
        if !self.target.narrows(e.ty(source)) {
            return wide;
        }
        if let Some(known) = e.constant_int(source).filter(|&known| i32::try_from(known).is_ok()) {
            return e.int(known, Type::I32);
        }
        if let Some(widening) = e.produced_by(wide, vm::instruction("ext.i32.i64.s")) {
            return e.operand(widening, 0);
        }
        let narrow = e.resize(wide, &Type::I32, "");
        let back = e.resize(narrow, &Type::I64, "s");
        let operands = [e.emit("cmp.ne.i64", &[wide, back]), e.int(OUT_OF_RANGE, Type::I32)];
        let message = format!("an index does not fit in 32 bits; {WIDEN_INDEX}");
        e.op(&vm::COND_FAIL).operands(&operands).attr("message", message).build();
        narrow
    }

    /// A table counts from 0, so other case values are first turned into their positions.
    fn switch(&mut self, op: Op, flag: Value) -> Result<()> {
        let e = &mut self.e;
        let cases = cf::case_values(e, op);
        let mut index = flag;
        if held_as(e, op, e.ty(e.operand(op, 0)))? != Type::I32 || !cases.iter().copied().eq(0..cases.len() as i64) {
            index = e.int(-1, Type::I32);
            for (position, &case) in cases.iter().enumerate().rev() {
                let (matches, position) = (e.with_int("cmp.eq.?", flag, case), e.int(position as i64, Type::I32));
                index = e.select(matches, position, index);
            }
        }
        let passed = self.values.get_all(&e.operands(op)[1..]);
        let successors: Vec<Block> = e.successors(op).iter().map(|block| self.blocks[block]).collect();
        let mut attrs = e.attrs(op).clone();
        attrs.remove("case_values");
        let table = e.op(&vm::BR_TABLE).operand(index).operands(&passed).attrs(attrs).build();
        e.set_successors(table, &successors);
        Ok(())
    }
}
