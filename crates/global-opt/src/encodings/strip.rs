//! Takes encodings off types.

use tilery_dialects::encoding::{self, Layout};
use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::parameter::Named;
use tilery_ir::{Attr, HashMap, Ir, Op, Type, Value};

/// Gives the layouts that values had, or `None` if nothing had an encoding.
pub(super) fn strip(ir: &mut Ir, ops: &[Op]) -> Option<HashMap<Value, Layout>> {
    let (mut values, mut attrs) = (Vec::new(), Vec::new());
    for &op in ops {
        let defined = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
        values.extend(defined.filter_map(|&value| Some((value, plain_type(ir.ty(value))?))));
        attrs.extend(ir.attrs(op).iter().filter_map(|(name, attr)| Some((op, plain_attr(attr)?, name.to_string()))));
    }
    let layouts = values.iter().filter_map(|&(value, _)| Some((value, Layout::of(ir.ty(value))?))).collect();
    let has_any = !values.is_empty() || ops.iter().any(|&op| encoding::is_conversion(ir, op));
    values.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    attrs.into_iter().for_each(|(op, attr, name)| ir.set_attr(op, name, attr));
    has_any.then_some(layouts)
}

fn plain_type(ty: &Type) -> Option<Type> {
    match ty {
        Type::Function(function) => {
            function.inputs.iter().chain(&function.results).find_map(plain_type)?;
            let each = |types: &[Type]| types.iter().map(|ty| plain_type(ty).unwrap_or_else(|| ty.clone())).collect();
            Some(Type::function(each(&function.inputs), each(&function.results)))
        }
        Type::Dialect(_) => {
            let tensor = plain_type(ext::tensor_of(ty)?)?;
            Some(ext::dispatch_tensor(ext::access_of(ty)?, tensor))
        }
        _ => encoding::of(ty).map(|_| encoding::without(ty)),
    }
}

fn plain_attr(attr: &Attr) -> Option<Attr> {
    match attr {
        Attr::Type(ty) => plain_type(ty).map(Attr::from),
        Attr::Dense(dense) => dense.reinterpreted(plain_type(dense.ty())?).ok().map(Attr::from),
        Attr::Dialect(_) => plain_type(&attr.ty()?).and_then(|ty| Some(Named::of(attr)?.with_type(ty))),
        _ => None,
    }
}
