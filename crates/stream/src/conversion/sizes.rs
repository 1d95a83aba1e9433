//! The bytes that tensors take.

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{cf, flow};
use tilery_ir::{Builder, DYNAMIC, HashMap, HashSet, Ir, Op, Result, Type, Value};

/// More than a machine can address, and so little that the sizes of a region add up without overflow.
const MOST_BYTES: i64 = 1 << 46;

/// Bytes, and the dynamic sizes that multiply them.
type Factors = (i64, Vec<Value>);

/// The sizes built so far in one block.
#[derive(Default)]
pub(super) struct Sizes {
    built: HashMap<Factors, Value>,
    checked: HashSet<Factors>,
}

impl Sizes {
    /// The size of each tensor in the port `values`, whose dynamic sizes are in the port `dims`.
    pub fn of_port(&mut self, b: &mut Builder, op: Op, values: &str, dims: &str) -> Result<Vec<Value>> {
        let all = factors(b, op, b.port(op, values), b.port(op, dims))?;
        Ok(all.into_iter().map(|factors| self.build(b, factors)).collect())
    }

    /// The size of each result. One that wrapped around would let a kernel write outside its bytes, so it is checked.
    pub fn of_results(&mut self, b: &mut Builder, op: Op) -> Result<Vec<Value>> {
        let all = factors(b, op, b.results(op), b.port(op, "result_dims"))?;
        for (factors, ty) in all.iter().zip(b.types(b.results(op))) {
            if self.checked.insert(factors.clone()) {
                check(b, factors, &ty);
            }
        }
        Ok(all.into_iter().map(|factors| self.build(b, factors)).collect())
    }

    fn build(&mut self, b: &mut Builder, factors: Factors) -> Value {
        *self.built.entry(factors).or_insert_with_key(|(bytes, dims)| {
            let all = dims.iter().copied().chain([b.index(*bytes)]);
            all.reduce(|product, factor| b.binary(&arith::MULI, product, factor)).expect("there is a factor")
        })
    }
}

fn factors(ir: &Ir, op: Op, values: &[Value], dims: &[Value]) -> Result<Vec<Factors>> {
    let tensors = values.iter().zip(flow::dims_of(ir, values, dims)).filter(|&(&value, _)| ir.ty(value).is_tensor());
    tensors.map(|(&value, dims)| Ok((static_bytes(ir, op, ir.ty(value))?, dims.to_vec()))).collect()
}

/// The bytes of `ty` if each of its dynamic sizes were 1.
pub(super) fn static_bytes(ir: &Ir, op: Op, ty: &Type) -> Result<i64> {
    let element = ty.element().storage_bytes().ok_or_else(|| ir.error(op, format!("{ty} cannot be stored")))?;
    let mut sizes = ty.shape().iter().filter(|&&size| size != DYNAMIC);
    let bytes = sizes.try_fold(element as i64, |bytes, &size| bytes.checked_mul(size));
    bytes.filter(|&bytes| bytes <= MOST_BYTES).ok_or_else(|| ir.error(op, format!("{ty} is too large for memory")))
}

fn check(b: &mut Builder, (bytes, dims): &Factors, ty: &Type) {
    let Some((&first, rest)) = dims.split_first() else { return };
    let mut most = b.index(MOST_BYTES / bytes.max(&1));
    let mut fits = b.cmpi(IntPredicate::Ule, first, most);
    for (&previous, &dim) in dims.iter().zip(rest) {
        let one = b.index(1);
        let divisor = b.binary(&arith::MAXUI, previous, one);
        most = b.binary(&arith::DIVUI, most, divisor);
        let within = b.cmpi(IntPredicate::Ule, dim, most);
        fits = b.binary(&arith::ANDI, fits, within);
    }
    let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
    cf::assert(b, fits, format!("{place}a size of {ty} is negative or too large"));
}

/// Where the element that a `flow.tensor.load` reads lies, in bytes.
pub(super) fn element_offset(b: &mut Builder, load: Op) -> Result<Value> {
    let (ty, indices) = (b.ty(b.get(load, "source")).clone(), b.port(load, "indices").to_vec());
    let mut dynamic = b.port(load, "source_dims").to_vec().into_iter();
    let mut position = b.index(0);
    for (&size, index) in ty.shape().iter().zip(indices) {
        let size = if size == DYNAMIC { dynamic.next().expect("the op lists each size") } else { b.index(size) };
        let start = b.binary(&arith::MULI, position, size);
        position = b.binary(&arith::ADDI, start, index);
    }
    let width = static_bytes(b, load, ty.element())?;
    let width = b.index(width);
    Ok(b.binary(&arith::MULI, position, width))
}
