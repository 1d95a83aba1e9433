//! Scatters, sorts and scans.

use crate::moves::replaced;
use crate::program::{Program, Tensor, fixed, list, typed};
use tilery_ir::Type;

fn port(name: &str, tensors: &[Tensor]) -> String {
    match tensors {
        [] => String::new(),
        _ => format!("{name}({} : {})", list(tensors), list(tensors.iter().map(Tensor::ty))),
    }
}

impl Program {
    /// `body` reads `arguments` elements of the first output, `%a0`, `%a1`, …, and ends with what it yields.
    fn structured(&mut self, op: &str, inputs: &[Tensor], outputs: &[Tensor], arguments: usize, body: &str) -> Tensor {
        let results: Vec<Tensor> = outputs.iter().map(|tensor| self.name(&tensor.dims, &tensor.element)).collect();
        let region = format!("^bb0({}):\n    {body}", list((0..arguments).map(|number| format!("%a{number}: $T"))));
        self.line(format!(
            "{} = iree_linalg_ext.{op} {} {} {{\n  {}\n  }} -> {}",
            list(&results),
            port("ins", inputs),
            port("outs", outputs),
            typed(&region, &outputs[0].element).replace("; ", "\n    "),
            list(outputs.iter().map(Tensor::ty)),
        ));
        self.random.pick(&results)
    }

    /// Integers take another tensor along, which shows whether ties keep their order.
    pub fn any_sort(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, mut outputs) = (self.some_axis(x)?, vec![x.clone()]);
        if !x.element.is_float() && self.random.percent(60) {
            outputs.push(self.operand(&x.dims, &x.element, 1.0));
        }
        let order = self.random.pick(if x.element.is_float() { &["olt", "ogt"] } else { &["slt", "ugt"] });
        let body = format!("%c = arith.cmp$ {order}, %a0, %a1 : $T; iree_linalg_ext.yield %c : i1");
        Some(self.structured(&format!("sort dimension({axis})"), &[], &outputs, 2 * outputs.len(), &body))
    }

    fn any_combination(&mut self, element: &Type) -> String {
        let op = if element.is_float() { "max$" } else { self.random.pick(&["addi", "xori", "max$"]) };
        format!("%c = arith.{op} %a0, %a1 : $T; iree_linalg_ext.yield %c : $T")
    }

    pub fn any_scan(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, inclusive) = (self.some_axis(x)?, self.random.percent(60));
        let outputs = [self.empty(&x.dims, &x.element), self.operand(&replaced(&x.dims, axis, &[]), &x.element, 1.0)];
        let (direction, body) = (self.random.pick(&["", "", "{reverse} "]), self.any_combination(&x.element));
        let op = format!("scan {direction}dimension({axis}) inclusive({inclusive})");
        Some(self.structured(&op, std::slice::from_ref(x), &outputs, 2, &body))
    }

    /// Some windows overlap, and some do not fit.
    pub fn any_window_scatter(&mut self, x: &Tensor) -> Option<Tensor> {
        let (axis, count) = (self.some_axis(x)?, self.dim(5));
        let bytes = self.argument(&[count, fixed(1)], &Type::I8, 1.0);
        let body = format!(
            "%w = arith.extui %a0 : i8 to i32; %n = arith.constant {} : i32; %m = arith.remui %w, %n : i32; \
             %one = arith.constant 1 : i32; %r0 = arith.subi %m, %one : i32",
            x.dims[axis].size + 2
        );
        let places = self.map(&bytes.dims, &Type::I32, &[bytes.whole()], &body);
        let window = replaced(&x.dims, axis, &[fixed(self.random.between(1, x.dims[axis].size.clamp(1, 2)))]);
        let updates = self.operand(&[&[count], &window[..]].concat(), &x.element, 1.0);
        let body = if self.random.percent(30) {
            "iree_linalg_ext.yield %a0 : $T".into()
        } else {
            self.any_combination(&x.element)
        };
        let op = format!("scatter dimension_map = [{axis}] unique_indices(false)");
        Some(self.structured(&op, &[updates, places], std::slice::from_ref(x), 2, &body))
    }
}
