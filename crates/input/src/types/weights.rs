//! Keeps large constants of narrow types narrow in the module. Left to the evaluator, they would be stored as the
//! floats that they are converted to; behind a barrier, that work is done when the module is loaded.

use super::{bits, small_kind, width};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{symbolic, util};
use tilery_ir::{Attr, Blob, Builder, Dense, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Traits, Type};
use tilery_passes::{Options, Pass};

pub static PACK_NARROW_CONSTANTS: Pass = Pass::new(
    "tilery-pack-narrow-constants",
    "Stores large constants of small floats and sub-byte integers bit by bit, to be unpacked at load",
    run,
)
.options(&["fewest-elements"]);

const FEWEST_ELEMENTS: usize = 1 << 14;

fn run(ir: &mut Ir, module: Op, options: &Options) -> Result<()> {
    let fewest = options.get("fewest-elements", FEWEST_ELEMENTS)?;
    if !ir.has(module, Traits::SYMBOL_TABLE) {
        return Err(ir.error(module, "packed constants are globals of a module, so this pass must run on one"));
    }
    let (mut symbols, mut stored) = (SymbolTable::new(ir, module), HashMap::<Dense, (String, Type)>::default());
    let mut replaced = Vec::new();
    for op in ir.descendants(module) {
        let global = ir.is(op, &util::GLOBAL_LOAD).then(|| symbols.get(util::global_name(ir, op))).flatten();
        let value = match global {
            Some(global) => ir.attr(global, "initial_value").filter(|_| is_fixed(ir, module, global)),
            None => ir.attr(op, "value").filter(|_| ir.is(op, &arith::CONSTANT)),
        };
        let Some(dense) = value.and_then(Attr::as_dense).filter(|dense| is_worth_packing(dense, fewest)).cloned()
        else {
            continue;
        };
        let (name, ty) = stored.entry(dense.clone()).or_insert_with(|| store(ir, module, &mut symbols, op, &dense));
        let mut b = Builder::before(ir, op);
        let (bytes, sizes) = (util::load_global(&mut b, name, ty.clone()), symbolic::dims(&b, b.result(op)));
        let tensor = bits::unpack(&mut b, bytes, dense.ty(), &sizes);
        b.replace_op(op, &[tensor]);
        replaced.extend(global.filter(|global| ir.is_private(*global) && !replaced.contains(global)));
    }
    replaced.into_iter().for_each(|global| ir.erase(global));
    Ok(())
}

/// Whether a narrow global keeps its initial value.
fn is_fixed(ir: &Ir, module: Op, global: Op) -> bool {
    let stores = |initializer| ir.find_all(initializer, &util::GLOBAL_STORE);
    let initializers = ir.iter_ops(ir.body(module)).filter(|&op| ir.is(op, &util::INITIALIZER));
    is_narrow(util::global_type(ir, global))
        && !util::is_mutable(ir, global)
        && initializers.flat_map(stores).all(|store| Some(util::global_name(ir, store)) != ir.symbol_name(global))
}

fn is_narrow(ty: &Type) -> bool {
    small_kind(ty).is_some() || matches!(ty.element(), Type::Int(2..8, _))
}

fn is_worth_packing(dense: &Dense, fewest: usize) -> bool {
    is_narrow(dense.ty()) && dense.ty().is_tensor() && dense.len() >= fewest && !dense.is_splat()
}

/// Eight elements of any width fill whole bytes.
fn packed(dense: &Dense) -> Dense {
    let bits = width(dense.ty()) as usize;
    let group = |elements: &[u8]| {
        let word =
            elements.iter().rev().fold(0, |word, &element| word << bits | u64::from(element) & ((1 << bits) - 1));
        word.to_le_bytes().into_iter().take(bits)
    };
    let bytes = if bits == 8 {
        dense.data().clone()
    } else {
        Blob::new(Vec::from_iter(dense.data().chunks(8).flat_map(group)))
    };
    Dense::new(Type::tensor([bytes.len() as i64], Type::I8), bytes).expect("the type is made to fit")
}

/// The name and type of a new global with the packed bytes.
fn store(ir: &mut Ir, module: Op, symbols: &mut SymbolTable, user: Op, dense: &Dense) -> (String, Type) {
    let (bytes, start, location) = (packed(dense), InsertPoint::start(ir, ir.body(module)), ir.location(user).clone());
    let (mut b, ty) = (Builder::new(ir, start, location), bytes.ty().clone());
    let global = util::global(&mut b, "__packed", ty.clone(), None);
    let name = symbols.insert(&mut b, global, "__packed");
    util::initializer(&mut b, |b| {
        let bytes = b.constant(bytes);
        let hidden = b.op(&util::OPTIMIZATION_BARRIER).operand(bytes).value(ty.clone());
        util::store_global(b, &name, hidden);
    });
    (name, ty)
}
