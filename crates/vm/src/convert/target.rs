//! What the virtual machine that will run a module offers, and how a program is made to fit it.

use tilery_dialects::function::signature;
use tilery_dialects::util;
use tilery_ir::{Attr, Error, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::Options;

const INDEX_BITS: &str = "index-bits";
const F32_EXTENSION: &str = "f32-extension";
const F64_EXTENSION: &str = "f64-extension";
const TRUNCATE_FLOATS: &str = "truncate-unsupported-floats";
const FOR_STACK_SIZE: &str = "optimize-for-stack-size";

pub(crate) const OPTIONS: &[&str] = &[INDEX_BITS, F32_EXTENSION, F64_EXTENSION, TRUNCATE_FLOATS, FOR_STACK_SIZE];

/// The option of the conversion that a flag of IREE's, without its dashes, stands for: `index-bits=32` for
/// `iree-vm-target-index-bits=32`.
pub fn option_for_flag(flag: &str) -> Option<String> {
    let (name, value) = flag.split_once('=').unwrap_or((flag, "true"));
    let option = match name.strip_prefix("iree-vm-target-")? {
        "extension-f32" => F32_EXTENSION,
        "extension-f64" => F64_EXTENSION,
        same @ (INDEX_BITS | TRUNCATE_FLOATS | FOR_STACK_SIZE) => same,
        _ => return None,
    };
    Some(format!("{option}={value}"))
}

/// The inverse of [`option_for_flag`], with the dashes.
pub fn flag_for_option(option: &str) -> String {
    format!(
        "--iree-vm-target-{}",
        option.replace(F32_EXTENSION, "extension-f32").replace(F64_EXTENSION, "extension-f64")
    )
}

/// The options of the conversion and its pipeline, checked before any work is done.
pub fn parse_options(options: &[String]) -> Result<Options> {
    let options = Options::parse(&super::CONVERSION, &options.join(" "))?;
    Target::new(&options).map(|_| options)
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// An index is an `i32` in signatures and globals. Arithmetic on it keeps 64 bits, so it cannot wrap unseen.
    narrow_index: bool,
    has_f32: bool,
    has_f64: bool,
    truncates_floats: bool,
    pub for_stack_size: bool,
    /// The code reaches its memory by ops of the vm dialect, whose types are yet to be converted.
    pub is_kernel: bool,
}

impl Target {
    pub fn new(options: &Options) -> Result<Self> {
        let index_bits = options.get(INDEX_BITS, 64u32)?;
        if ![32, 64].contains(&index_bits) {
            return Err(Error::new(format!("an index cannot have {index_bits} bits")).help("choose 32 or 64"));
        }
        Ok(Self {
            narrow_index: index_bits == 32,
            has_f32: options.get(F32_EXTENSION, true)?,
            has_f64: options.get(F64_EXTENSION, true)?,
            truncates_floats: options.get(TRUNCATE_FLOATS, true)?,
            for_stack_size: options.get(FOR_STACK_SIZE, false)?,
            is_kernel: false,
        })
    }

    /// Whether a value of this type is narrowed when it leaves a function.
    pub(super) fn narrows(self, ty: &Type) -> bool {
        self.narrow_index && ty.is_index()
    }

    /// The float in which functions that the VM lacks are composed.
    pub(super) fn widest_float(self) -> Type {
        if self.has_f64 { Type::F64 } else { Type::F32 }
    }

    /// The types as signatures and globals have them.
    pub(super) fn outside(self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|ty| if self.narrows(ty) { Type::I32 } else { ty.clone() }).collect()
    }

    /// Makes each `f64` of the host code an `f32`, if the options ask for that.
    pub(super) fn truncate_floats(self, ir: &mut Ir, members: &[Op]) -> Result<()> {
        if self.has_f64 || !self.truncates_floats {
            return Ok(());
        }
        let truncated = |ty: &Type| if *ty == Type::F64 { Type::F32 } else { ty.clone() };
        for &member in members {
            if ir.is(member, &util::GLOBAL) {
                ir.set_attr(member, "type", truncated(util::global_type(ir, member)));
                truncate_attr(ir, member, "initial_value");
            } else if ir.has(member, Traits::FUNCTION) {
                let old = signature(ir, member);
                let [inputs, results] = [&old.inputs, &old.results].map(|types| types.iter().map(truncated).collect());
                ir.set_attr(member, "function_type", Type::function(inputs, results));
                truncate_body(ir, member)?;
            }
        }
        Ok(())
    }

    /// Fails if the `vm.module` needs an extension that is turned off.
    pub(super) fn check_extensions(self, ir: &Ir, module: Op) -> Result<()> {
        for (is_offered, float) in [(self.has_f64, Type::F64), (self.has_f32, Type::F32)] {
            if is_offered {
                continue;
            }
            if let Some(op) = ir.descendants(module).into_iter().find(|&op| mentioned_types(ir, op).contains(&float)) {
                let error = ir.error(op, format!("this needs the {float} extension of the virtual machine"));
                return Err(error.help(format!("turn it on with --iree-vm-target-extension-{float}=true")));
            }
        }
        Ok(())
    }
}

fn truncate_attr(ir: &mut Ir, op: Op, name: &'static str) {
    if let Some(number) = ir.attr(op, name).filter(|value| value.ty() == Some(Type::F64)).and_then(Attr::as_float) {
        ir.set_attr(op, name, Attr::number(number, &Type::F32));
    }
}

fn truncate_body(ir: &mut Ir, function: Op) -> Result<()> {
    let mut values: Vec<Value> = ir.child_blocks(function).flat_map(|block| ir.args(block)).copied().collect();
    for op in ir.descendants(function) {
        if ir.name(op) == "arith.bitcast" && mentioned_types(ir, op).contains(&Type::F64) {
            let error = ir.error(op, "the bits of an f64 are needed here, so it cannot be truncated to f32");
            return Err(error.help("turn the extension on with --iree-vm-target-extension-f64=true"));
        }
        truncate_attr(ir, op, "value");
        values.extend(ir.results(op));
    }
    values.retain(|&value| *ir.ty(value) == Type::F64);
    values.into_iter().for_each(|value| ir.set_type(value, Type::F32));
    Ok(())
}

fn mentioned_types(ir: &Ir, op: Op) -> Vec<Type> {
    let declared = |name| ir.attr(op, name).and_then(Attr::as_type);
    let signature = declared("function_type").and_then(Type::as_function);
    let parameters = signature.into_iter().flat_map(|ty| ty.inputs.iter().chain(&ty.results));
    let values = ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
    values.chain(parameters).chain(declared("type")).cloned().collect()
}
