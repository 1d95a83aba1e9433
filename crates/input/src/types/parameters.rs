//! In a parameter, elements of two and four bits share bytes. Inside a module, each has its own.

use super::{bits, width};
use crate::mlir::checked;
use tilery_abi::hal::element::is_packed;
use tilery_dialects::parameter::{self, Named};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, util};
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Type, Value};
use tilery_passes::{Options, Pass};

pub static UNPACK_SUB_BYTE_PARAMETERS: Pass = Pass::new(
    "tilery-unpack-sub-byte-parameters",
    "Reads and writes as bytes the parameters whose elements share them",
    run,
);

fn shares_bytes(ty: &Type) -> bool {
    ty.is_tensor() && ty.element().bits().is_some_and(is_packed)
}

fn run(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let (mut symbols, mut accesses) = (SymbolTable::new(ir, module), HashMap::<String, Vec<Op>>::default());
    let ops = ir.descendants(module);
    for &op in ops.iter().filter(|&&op| ir.is(op, &util::GLOBAL_LOAD) || ir.is(op, &util::GLOBAL_STORE)) {
        accesses.entry(util::global_name(ir, op).into()).or_default().push(op);
    }
    for op in ops {
        if !ir.is_live(op) {
            continue;
        }
        let b = &mut Builder::before(ir, op);
        if b.is(op, &flow::PARAMETER_LOAD) && shares_bytes(b.ty(b.result(op))) {
            unpack_load(b, op);
        } else if b.is(op, &flow::PARAMETER_WRITE) && shares_bytes(b.ty(b.result(op))) {
            pack_write(b, op);
        } else if Named::of_global(b, op).is_some() && shares_bytes(util::global_type(b, op)) {
            let accesses = accesses.remove(b.symbol_name(op).unwrap_or_default()).unwrap_or_default();
            unpack_global(b, &mut symbols, op, &accesses);
        }
    }
    Ok(())
}

/// A global that never changes is unpacked wherever it is loaded, so that its users see what it is made from.
fn unpack_global(b: &mut Builder, symbols: &mut SymbolTable, global: Op, accesses: &[Op]) {
    let (name, ty) = (b.symbol_name(global).unwrap_or_default().to_string(), util::global_type(b, global).clone());
    let Some(bytes) = parameter::byte_length(&ty).map(|length| Type::tensor([length], Type::I8)) else { return };
    let value = Named::of_global(b, global).map(|named| named.with_type(bytes.clone()));
    let packed = util::global(b, "", bytes.clone(), value);
    let packed = symbols.insert(b, packed, &format!("{name}_bytes"));
    let unpacked = |b: &mut Builder| -> Value {
        let loaded = util::load_global(b, &packed, bytes.clone());
        bits::unpack(b, loaded, &ty, &ty.shape().iter().map(|&size| size.into()).collect::<Vec<Size>>())
    };
    if accesses.iter().all(|&access| b.is(access, &util::GLOBAL_LOAD)) {
        for &load in accesses {
            let tensor = unpacked(&mut Builder::before(b, load));
            b.replace_op(load, &[tensor]);
        }
        return b.erase(global);
    }
    b.remove_attr(global, "initial_value");
    b.point = InsertPoint::start(b, b.block_of(global).expect("the global is in a module"));
    util::initializer(b, |b| {
        let tensor = unpacked(b);
        util::store_global(b, &name, tensor);
    });
}

fn unpack_load(b: &mut Builder, op: Op) {
    let (ty, sizes) = (b.ty(b.result(op)).clone(), symbolic::dims(b, b.result(op)));
    let length = [bits::packed_bytes(b, &Size::product(&sizes), width(&ty))];
    let packed = symbolic::tensor_type(&length, Type::I8);
    let dims = symbolic::dynamic_dims(b, &packed, &length);
    let [scope, key, offset] = ["scope", "key", "offset"].map(|port| b.port(op, port).to_vec());
    let load = b.op(&flow::PARAMETER_LOAD).operands(&scope).operands(&key).operands(&offset);
    let bytes = load.operands(&dims).value(packed);
    let tensor = bits::unpack(b, bytes, &ty, &sizes);
    checked::replace(b, op, tensor);
}

fn pack_write(b: &mut Builder, op: Op) {
    let source = b.get(op, "source");
    let bytes = bits::pack(b, source);
    let (ty, length) = (b.ty(bytes).clone(), symbolic::dims(b, bytes));
    let dims = symbolic::dynamic_dims(b, &ty, &length);
    let [scope, key, offset] = ["scope", "key", "offset"].map(|port| b.port(op, port).to_vec());
    let write = b.op(&flow::PARAMETER_WRITE).operand(bytes).operands(&dims);
    write.operands(&scope).operands(&key).operands(&offset).value(ty);
    b.replace_op(op, &[source]);
}
