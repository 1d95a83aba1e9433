//! One call of a native function: what it is given, and the checks on its way in and out.

use super::declaration::{Declaration, Input, Type};
use crate::error::{Error, Result, ensure, error};
use crate::packing::Packing;
use crate::value::Exporter;
use crate::vm::{Arguments, Item, Ref};
use crate::{Tensor, Value};
use std::any::{Any, type_name};
use std::cell::RefCell;
use tilery_abi::isa::Kind;

/// What a native function is called with. The arguments fit its signature.
///
/// A repeated parameter is one argument: a [`Value::List`] of its values, or of one such list for each tuple.
/// A tensor is read where it lies, and a clone of it is a copy, since the module may use that memory again.
#[derive(Debug)]
pub struct NativeCall {
    arguments: Vec<Value>,
    is_retry: bool,
    updates: RefCell<Vec<(usize, Value)>>,
}

macro_rules! accessors {
    ($($name:ident -> $result:ty: $variant:ident($bound:ident) => $value:expr, $what:literal;)*) => {$(
        #[doc = concat!("The argument at `index`, which must be ", $what, ".")]
        pub fn $name(&self, index: usize) -> Result<$result> {
            match self.arguments.get(index) {
                Some(Value::$variant($bound)) => Ok($value),
                _ => Err(self.is_not(index, $what)),
            }
        }
    )*};
}

impl NativeCall {
    /// One for each parameter of the signature.
    pub fn arguments(&self) -> &[Value] {
        &self.arguments
    }

    accessors! {
        i32 -> i32: I32(value) => *value, "an `i32`";
        i64 -> i64: I64(value) => *value, "an `i64`";
        f32 -> f32: F32(value) => *value, "an `f32`";
        f64 -> f64: F64(value) => *value, "an `f64`";
        tensor -> &Tensor: Tensor(tensor) => tensor, "a tensor";
        buffer -> &[u8]: Buffer(bytes) => bytes, "a buffer";
        list -> &[Value]: List(values) => values, "a list or a repeated parameter";
    }

    /// The argument at `index`, which must be an [`Object`](crate::Object) that holds a `T`.
    pub fn object<T: Any>(&self, index: usize) -> Result<&T> {
        let value = if let Some(Value::Object(object)) = self.arguments.get(index) { object.get() } else { None };
        value.ok_or_else(|| self.is_not(index, type_name::<T>()))
    }

    /// Whether the function answered this same call before, with [`Poll::Pending`](std::task::Poll::Pending).
    pub fn is_retry(&self) -> bool {
        self.is_retry
    }

    /// Has the module's own buffer or list at `index` overwritten when the function has succeeded.
    /// A buffer keeps its length, and a list the type of its elements.
    pub fn update(&self, index: usize, contents: Value) {
        self.updates.borrow_mut().push((index, contents));
    }

    fn is_not(&self, index: usize, wanted: &str) -> Error {
        let given = self.arguments.get(index).map_or("missing".into(), Value::description);
        error!("argument {index} is {given}, not {wanted}")
    }

    /// Also gives the reference that each argument was, if it was one.
    pub(super) fn read<'a>(
        declaration: &Declaration,
        mut args: Arguments<'a>,
        is_retry: bool,
    ) -> Result<(Self, Vec<Option<&'a Ref>>)> {
        let (mut arguments, mut originals) = (Vec::new(), Vec::new());
        for (index, input) in declaration.inputs.iter().enumerate() {
            let mut original = None;
            let mut read = |args: &mut Arguments<'a>, ty: &Type| {
                let value = match ty.kind {
                    Kind::Ref => Exporter::lending().reference(original.insert(args.reference()))?,
                    kind => Value::from_bits(args.i64() as u64, kind),
                };
                ensure!(ty.admits(&value), "argument {index} must be {}, but it is {}", ty.text, value.description());
                Ok(value)
            };
            let list = |values: &mut dyn Iterator<Item = Result<Value>>| values.collect::<Result<_>>().map(Value::List);
            arguments.push(match input {
                Input::One(ty) => read(&mut args, ty)?,
                Input::Many(ty) => list(&mut args.repeated(|args| read(args, ty)))?,
                Input::Tuples(types) => {
                    list(&mut args.repeated(|args| list(&mut types.iter().map(|ty| read(args, ty)))))?
                }
            });
            originals.push(original.filter(|_| matches!(input, Input::One(_))));
        }
        Ok((Self { arguments, is_retry, updates: RefCell::default() }, originals))
    }

    pub(super) fn finish(
        self,
        declaration: &Declaration,
        originals: &[Option<&Ref>],
        results: &[Value],
    ) -> Result<Vec<Item>> {
        let (wanted, given) = (declaration.results.len(), results.len());
        ensure!(wanted == given, "its signature has {wanted} results, but it returned {given}");
        for (index, (ty, value)) in declaration.results.iter().zip(results).enumerate() {
            ensure!(ty.admits(value), "result {index} must be {}, but it is {}", ty.text, value.description());
        }
        for (index, contents) in self.updates.into_inner() {
            let updated = match (originals.get(index).copied().flatten(), &contents) {
                (Some(Ref::List(list)), Value::List(values)) => list.assign(values, Packing::SharedBytes),
                (Some(Ref::Bytes(buffer)), Value::Buffer(bytes)) if buffer.len() == bytes.len() => {
                    buffer.whole().writable().map(|target| target.edit(|target| target.copy_from_slice(bytes)))
                }
                _ => Err(Error::new("a list takes a list, and a buffer one of its own length")),
            };
            updated.map_err(|error| error.within(format_args!("argument {index} cannot be updated")))?;
        }
        results.iter().map(|value| value.to_item(Packing::SharedBytes)).collect()
    }
}
