//! What crosses the border of a `flow.dispatch` or a `flow.dispatch.workgroups`, in a form that can be edited.

use super::{dims_of, tied_operand};
use tilery_ir::{Attr, Builder, Ir, NewOp, Op, Type, Value};

pub struct Interface {
    pub workload: Vec<Value>,
    /// Each with its dynamic sizes.
    pub arguments: Vec<(Value, Vec<Value>)>,
    pub results: Vec<Output>,
}

#[derive(Clone, PartialEq)]
pub struct Output {
    pub ty: Type,
    pub dims: Vec<Value>,
    /// The position of the argument whose storage it takes over.
    pub tie: Option<usize>,
}

impl Interface {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let sized = |values: &str, dims: &str| {
            let values = ir.port(op, values);
            values.iter().copied().zip(dims_of(ir, values, ir.port(op, dims)).into_iter().map(<[Value]>::to_vec))
        };
        let output =
            |(index, (result, dims))| Output { ty: ir.ty(result).clone(), dims, tie: tied_operand(ir, op, index) };
        Self {
            workload: ir.port(op, "workload").to_vec(),
            arguments: sized("arguments", "argument_dims").collect(),
            results: sized("results", "result_dims").enumerate().map(output).collect(),
        }
    }

    pub fn is_tied(&self, argument: usize) -> bool {
        self.results.iter().any(|result| result.tie == Some(argument))
    }

    /// The type and the dynamic sizes behind each argument of the kernel: the arguments, and then the untied results.
    pub fn kernel_arguments(&self, ir: &Ir) -> Vec<(Type, Vec<Value>)> {
        let arguments = self.arguments.iter().map(|(value, dims)| (ir.ty(*value).clone(), dims.clone()));
        let untied = self.results.iter().filter(|result| result.tie.is_none());
        arguments.chain(untied.map(|result| (result.ty.clone(), result.dims.clone()))).collect()
    }

    /// Gives a new dispatch these operands, results and ties.
    pub fn add_to<'b, 'a>(&self, op: NewOp<'b, 'a>) -> NewOp<'b, 'a> {
        let arguments: Vec<Value> = self.arguments.iter().map(|(value, _)| *value).collect();
        let argument_dims: Vec<Value> = self.arguments.iter().flat_map(|(_, dims)| dims).copied().collect();
        let result_dims: Vec<Value> = self.results.iter().flat_map(|result| &result.dims).copied().collect();
        let op = op.operands(&self.workload).operands(&arguments).operands(&argument_dims).operands(&result_dims);
        let op = op.results(self.results.iter().map(|result| result.ty.clone()));
        let ties = self.results.iter().map(|result| Attr::index(result.tie.map_or(-1, |tie| tie as i64)));
        if self.results.is_empty() { op } else { op.attr("tied_operands", Attr::array(ties)) }
    }

    /// Builds a dispatch with this interface, which takes the regions and the other attributes of `old`.
    pub fn rebuild(&self, b: &mut Builder, old: Op) -> Op {
        let (def, mut attrs) = (b.def(old), b.attrs(old).clone());
        attrs.remove("operandSegmentSizes");
        attrs.remove("tied_operands");
        let regions: Vec<_> = b.regions(old).to_vec().into_iter().map(|region| b.take_region(region)).collect();
        regions.into_iter().fold(self.add_to(b.op(def).attrs(attrs)), NewOp::region).build()
    }
}
