//! An operator as its lowering sees it.

use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tosa;
use tilery_ir::{Attr, Attrs, Builder, HashMap, Op, Result, Signedness, Type, Value, builtin};

/// What each `!tosa.shape` holds.
pub(super) type ShapeValues = HashMap<Value, Vec<Size>>;

pub(super) struct Operator {
    /// Without the dialect.
    pub name: &'static str,
    /// The operands that are tensors, and those that are shapes.
    pub tensors: Vec<Tensor>,
    pub shapes: Vec<Vec<Size>>,
    pub attrs: Attrs,
    pub results: Vec<Type>,
}

pub(super) fn element_of(ty: &Type) -> Result<Element> {
    Ok(match *ty.element() {
        Type::Int(1, _) => Element::Bool,
        Type::Int(bits @ 2..=64, Signedness::Unsigned) => Element::Unsigned(bits),
        Type::Int(bits @ 2..=64, _) => Element::Signed(bits),
        Type::Float(kind) => Element::Float(kind),
        ref other => bail!("its elements are {other}"),
    })
}

fn tensor(e: &mut Emitter, mut value: Value) -> Result<Tensor> {
    let ty = e.b.ty(value).clone();
    ensure!(ty.is_tensor(), "it needs a tensor with a rank where it is given {ty}");
    let element = element_of(&ty)?;
    let signless = ty.with_element(element.ty());
    if signless != ty {
        let cast = e.b.produced_by(value, &builtin::UNREALIZED_CONVERSION_CAST);
        let source =
            cast.and_then(|cast| e.b.operands(cast).first().copied()).filter(|&source| *e.b.ty(source) == signless);
        value = source.unwrap_or_else(|| e.b.op(&builtin::UNREALIZED_CONVERSION_CAST).operand(value).value(signless));
    }
    let dims = symbolic::dims(&e.b, value);
    Ok(e.tensor(value, element, dims))
}

impl Operator {
    pub fn read(e: &mut Emitter, op: Op, known: &ShapeValues) -> Result<Self> {
        let (mut tensors, mut shapes) = (Vec::new(), Vec::new());
        for operand in e.b.operands(op).to_vec() {
            match known.get(&operand) {
                Some(sizes) => shapes.push(sizes.clone()),
                None if tosa::shape_rank(e.b.ty(operand)).is_some() => bail!("its shape must come from TOSA's own ops"),
                None => tensors.push(tensor(e, operand)?),
            }
        }
        let (name, attrs) = (&e.b.name(op)["tosa.".len()..], e.b.attrs(op).clone());
        Ok(Self { name, tensors, shapes, attrs, results: e.b.types(e.b.results(op)) })
    }

    /// Of the first result.
    pub fn element(&self) -> Result<Element> {
        element_of(&self.results[0])
    }

    pub fn axis(&self) -> usize {
        self.attrs.int("axis").unwrap_or(0) as usize
    }

    pub fn flag(&self, name: &str) -> bool {
        self.attrs.int(name) == Some(1)
    }

    pub fn list(&self, name: &str) -> &[i64] {
        self.attrs.get(name).and_then(Attr::as_dense_array).unwrap_or_default()
    }

    pub fn has_case(&self, name: &str, case: &str) -> bool {
        tosa::case(&self.attrs, name) == Some(case)
    }

    pub fn ignores_nan(&self) -> bool {
        self.has_case("nan_mode", "IGNORE")
    }

    /// The zero point at this place among the tensors, with no axes. Floats may have no other than zero.
    pub fn zero_point(&self, e: &mut Emitter, index: usize) -> Result<Tensor> {
        let zero = e.single(&self.tensors[index], "a zero point")?;
        let is_allowed = !zero.element.is_float() || e.single_number(&zero).is_none_or(|number| number == 0.0);
        ensure!(is_allowed, "the zero point of floats must be 0");
        Ok(zero)
    }

    /// The size that the type of the result states along `axis`, if it does.
    pub fn stated_size(&self, axis: usize) -> Option<Size> {
        self.results[0].shape().get(axis).filter(|&&size| size >= 0).map(|&size| size.into())
    }
}

/// `value`, an index or an integer, kept from `low` to `high`.
pub(super) fn clamp(b: &mut Builder, value: Value, low: i64, high: Value) -> Value {
    let low = b.int(low, &b.ty(value).clone());
    let raised = b.binary(&arith::MAXSI, value, low);
    b.binary(&arith::MINSI, raised, high)
}
