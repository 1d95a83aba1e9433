//! Gathers all constants into one pool, which a device can use where it lies in the module.

use crate::{alignment, host};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{stream, util};
use tilery_ir::{Attr, Builder, Dense, HashMap, InsertPoint, Ir, Op, SymbolTable, Type};
use tilery_passes::Pass;

pub static PACK_CONSTANTS: Pass = Pass::new(
    "iree-stream-pack-constants",
    "Makes each constant a range of one pool, in the order of first use",
    |ir, module, _| {
        pack(ir, module);
        Ok(())
    },
);

#[derive(Default)]
struct Pool {
    values: Vec<Attr>,
    offsets: HashMap<Attr, usize>,
    size: usize,
}

impl Pool {
    /// The offset and padded length of a list of constants.
    fn place(&mut self, list: &Attr, alignment: usize) -> (usize, usize) {
        let values = list.as_array().unwrap_or_default();
        let length = values.iter().filter_map(Attr::as_dense).map(stream::pooled_size).sum();
        if length == 0 {
            return (0, 0);
        }
        let offset = *self.offsets.entry(list.clone()).or_insert_with(|| {
            let gap = self.size.next_multiple_of(alignment) - self.size;
            if gap > 0 {
                self.values.push(Dense::from_bits(Type::tensor([gap as i64], Type::I8), vec![0; gap]).into());
                self.size += gap;
            }
            self.values.extend_from_slice(values);
            self.size += length;
            self.size - length
        });
        (offset, length)
    }
}

fn pack(ir: &mut Ir, module: Op) {
    let constants_in = |function| (function, ir.find_all(function, &stream::RESOURCE_CONSTANT));
    let mut users: Vec<(Op, Vec<Op>)> = host::functions(ir, module).into_iter().map(constants_in).collect();
    users.retain(|(_, constants)| !constants.is_empty());
    if users.is_empty() {
        return;
    }
    let (mut symbols, alignment) = (SymbolTable::new(ir, module), alignment::of_ranges(ir, module) as usize);
    let (start, location) = (InsertPoint::start(ir, ir.body(module)), ir.location(module).clone());
    let mut b = Builder::new(ir, start, location);
    let global = util::global(&mut b, "", stream::resource(), None);
    let (name, mut pool) = (symbols.insert(&mut b, global, "__constants"), Pool::default());
    let initializer = util::initializer(&mut b, |_| {});
    for (function, constants) in users {
        b.point = InsertPoint::start(&b, b.body(function));
        let whole = util::load_global(&mut b, &name, stream::resource());
        for constant in constants {
            let (offset, length) = pool.place(b.attr(constant, "values").expect("a constant has values"), alignment);
            let mut b = Builder::before(&mut b, constant);
            let operands = [whole, b.index(offset as i64), b.index(length as i64)];
            let part = b.op(&stream::RESOURCE_SUBVIEW).operands(&operands).value(stream::resource());
            b.replace_op(constant, &[part]);
        }
    }
    b.point = InsertPoint::start(&b, b.body(initializer));
    let whole = b.op(&stream::RESOURCE_CONSTANT).attr("values", Attr::array(pool.values)).value(stream::resource());
    util::store_global(&mut b, &name, whole);
}
