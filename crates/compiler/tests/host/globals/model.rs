//! Small programs on globals: their text, and what they mean.

use std::fmt::Write;

pub const LENGTH: usize = 96;
/// The last of the globals is a counter.
pub const TENSORS: usize = 2;
const TYPE: &str = "tensor<96xi32>";

/// Tensors and indices are numbered in the order in which their scope defines them.
pub enum Step {
    Load {
        global: usize,
    },
    Store {
        global: usize,
        tensor: usize,
    },
    Add {
        tensors: [usize; 2],
    },
    /// Adds an element of `source` and the counter to the element at `index`, which may be out of range.
    Update {
        tensor: usize,
        source: usize,
        index: usize,
    },
    /// A new index: an old one plus a constant.
    Offset {
        index: usize,
        by: usize,
    },
    /// A new index: the low bits of an element.
    Read {
        tensor: usize,
        at: usize,
    },
    Count,
    /// Fails if the index is a multiple of 8.
    Assert {
        index: usize,
    },
    /// Whether the index is odd.
    If {
        index: usize,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// Makes `index % 4` trips. The body has one more index: the sum of `index` and the trip.
    For {
        index: usize,
        body: Vec<Step>,
    },
    /// Runs the helper, which calls itself once if `recursive`.
    Call {
        tensor: usize,
        index: usize,
        recursive: bool,
    },
}

/// Both functions take a tensor and an index. `main` returns two of its tensors.
pub struct Program {
    pub helper: Vec<Step>,
    pub main: Vec<Step>,
    pub results: [usize; 2],
}

#[derive(Clone)]
pub struct State {
    tensors: [Vec<i32>; TENSORS],
    counter: i32,
}

impl State {
    pub fn new() -> Self {
        Self { tensors: [vec![7; LENGTH], vec![0; LENGTH]], counter: 1 }
    }

    pub fn values(&self) -> Vec<Vec<i32>> {
        self.tensors.iter().cloned().chain([vec![self.counter]]).collect()
    }
}

#[derive(Clone)]
struct Scope<Tensor, Index> {
    tensors: Vec<Tensor>,
    indices: Vec<Index>,
}

impl Program {
    /// `None` if the call fails, which leaves the state alone.
    pub fn call(&self, state: &mut State, tensor: &[i32], index: usize) -> Option<Vec<Vec<i32>>> {
        let mut changed = state.clone();
        let scope =
            self.run(&self.main, &mut changed, Scope { tensors: vec![tensor.to_vec()], indices: vec![index] })?;
        *state = changed;
        Some(self.results.map(|result| scope.tensors[result].clone()).into())
    }

    fn run(
        &self,
        steps: &[Step],
        state: &mut State,
        mut scope: Scope<Vec<i32>, usize>,
    ) -> Option<Scope<Vec<i32>, usize>> {
        for step in steps {
            let Scope { tensors, indices } = &mut scope;
            match *step {
                Step::Load { global } => tensors.push(state.tensors[global].clone()),
                Step::Store { global, tensor } => state.tensors[global] = tensors[tensor].clone(),
                Step::Add { tensors: [a, b] } => {
                    tensors.push(tensors[a].iter().zip(&tensors[b]).map(|(a, b)| a.wrapping_add(*b)).collect());
                }
                Step::Update { tensor, source, index } => {
                    let mut updated = tensors[tensor].clone();
                    let element = updated.get_mut(indices[index])?;
                    *element = element.wrapping_add(tensors[source][indices[index]]).wrapping_add(state.counter);
                    tensors.push(updated);
                }
                Step::Offset { index, by } => indices.push(indices[index] + by),
                Step::Read { tensor, at } => indices.push(tensors[tensor][at] as usize & 63),
                Step::Count => state.counter += 1,
                Step::Assert { index } => (indices[index] % 8 != 0).then_some(())?,
                Step::If { index, ref then, ref otherwise } => {
                    self.run(if indices[index] % 2 == 1 { then } else { otherwise }, state, scope.clone())?;
                }
                Step::For { index, ref body } => {
                    for trip in 0..scope.indices[index] % 4 {
                        let mut inner = scope.clone();
                        inner.indices.push(scope.indices[index] + trip);
                        self.run(body, state, inner)?;
                    }
                }
                Step::Call { tensor, index, recursive } => {
                    let arguments = Scope { tensors: vec![tensors[tensor].clone()], indices: vec![indices[index]] };
                    for _ in 0..=usize::from(recursive) {
                        self.run(&self.helper, state, arguments.clone())?;
                    }
                }
            }
        }
        Some(scope)
    }

    pub fn text(&self) -> String {
        let arguments = || Scope { tensors: vec!["%tensor".to_string()], indices: vec!["%index".to_string()] };
        let [mut helper, mut main] = [Writer::default(), Writer::default()];
        helper.steps(&self.helper, arguments());
        let tensors = main.steps(&self.main, arguments()).tensors;
        let ([first, second], helper, main) = (self.results.map(|result| &tensors[result]), helper.text, main.text);
        format!(
            "ml_program.global private mutable @g0(dense<7> : {TYPE}) : {TYPE}
ml_program.global private mutable @g1 : {TYPE}
ml_program.global private mutable @counter(1 : i32) : i32
ml_program.func @state() -> ({TYPE}, {TYPE}, i32) {{
  %0 = ml_program.global_load @g0 : {TYPE}
  %1 = ml_program.global_load @g1 : {TYPE}
  %2 = ml_program.global_load @counter : i32
  ml_program.return %0, %1, %2 : {TYPE}, {TYPE}, i32
}}
ml_program.func private @helper(%tensor: {TYPE}, %index: index) {{
{helper}  ml_program.return
}}
ml_program.func private @recursive(%tensor: {TYPE}, %index: index, %again: i1) {{
  func.call @helper(%tensor, %index) : ({TYPE}, index) -> ()
  %false = arith.constant false
  scf.if %again {{
    func.call @recursive(%tensor, %index, %false) : ({TYPE}, index, i1) -> ()
  }}
  ml_program.return
}}
ml_program.func @main(%tensor: {TYPE}, %position: i32) -> ({TYPE}, {TYPE}) {{
  %index = arith.index_cast %position : i32 to index
{main}  ml_program.return {first}, {second} : {TYPE}, {TYPE}
}}"
        )
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    values: usize,
}

impl Writer {
    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn value(&mut self, op: String) -> String {
        self.values += 1;
        self.line(format!("%{} = {op}", self.values));
        format!("%{}", self.values)
    }

    fn index(&mut self, value: usize) -> String {
        self.value(format!("arith.constant {value} : index"))
    }

    fn with_constant(&mut self, op: &str, index: &str, constant: usize) -> String {
        let constant = self.index(constant);
        self.value(format!("arith.{op} {index}, {constant} : index"))
    }

    fn has_bits(&mut self, index: &str, mask: usize) -> String {
        let bits = self.with_constant("andi", index, mask);
        self.with_constant("cmpi ne,", &bits, 0)
    }

    fn update(&mut self, tensor: &str, source: &str, index: &str) -> String {
        let [old, added] = [tensor, source].map(|whole| {
            self.value(format!("tensor.extract_slice {whole}[{index}] [1] [1] : {TYPE} to tensor<1xi32>"))
        });
        let counter = self.value("ml_program.global_load @counter : i32".into());
        let counter = self.value(format!("tensor.from_elements {counter} : tensor<1xi32>"));
        let sum = [added, counter]
            .iter()
            .fold(old, |sum, term| self.value(format!("arith.addi {sum}, {term} : tensor<1xi32>")));
        self.value(format!("tensor.insert_slice {sum} into {tensor}[{index}] [1] [1] : tensor<1xi32> into {TYPE}"))
    }

    fn steps(&mut self, steps: &[Step], mut scope: Scope<String, String>) -> Scope<String, String> {
        for step in steps {
            let Scope { tensors, indices } = &mut scope;
            match *step {
                Step::Load { global } => {
                    tensors.push(self.value(format!("ml_program.global_load @g{global} : {TYPE}")))
                }
                Step::Store { global, tensor } => {
                    self.line(format!("ml_program.global_store @g{global} = {} : {TYPE}", tensors[tensor]));
                }
                Step::Add { tensors: [a, b] } => {
                    tensors.push(self.value(format!("arith.addi {}, {} : {TYPE}", tensors[a], tensors[b])));
                }
                Step::Update { tensor, source, index } => {
                    tensors.push(self.update(&tensors[tensor], &tensors[source], &indices[index]));
                }
                Step::Offset { index, by } => indices.push(self.with_constant("addi", &indices[index], by)),
                Step::Read { tensor, at } => {
                    let at = self.index(at);
                    let element = self.value(format!("tensor.extract {}[{at}] : {TYPE}", tensors[tensor]));
                    let element = self.value(format!("arith.index_cast {element} : i32 to index"));
                    indices.push(self.with_constant("andi", &element, 63));
                }
                Step::Count => {
                    let old = self.value("ml_program.global_load @counter : i32".into());
                    let one = self.value("arith.constant 1 : i32".into());
                    let new = self.value(format!("arith.addi {old}, {one} : i32"));
                    self.line(format!("ml_program.global_store @counter = {new} : i32"));
                }
                Step::Assert { index } => {
                    let holds = self.has_bits(&indices[index], 7);
                    self.line(format!("cf.assert {holds}, \"refused\""));
                }
                Step::If { index, ref then, ref otherwise } => {
                    let is_odd = self.has_bits(&indices[index], 1);
                    self.line(format!("scf.if {is_odd} {{"));
                    self.steps(then, scope.clone());
                    self.line("} else {".into());
                    self.steps(otherwise, scope.clone());
                    self.line("}".into());
                }
                Step::For { index, ref body } => {
                    let (start, one) = (indices[index].clone(), self.index(1));
                    let trips = self.with_constant("andi", &start, 3);
                    let end = self.value(format!("arith.addi {start}, {trips} : index"));
                    let mut inner = scope.clone();
                    inner.indices.push(format!("%trip{}", self.values));
                    self.line(format!("scf.for %trip{} = {start} to {end} step {one} {{", self.values));
                    self.steps(body, inner);
                    self.line("}".into());
                }
                Step::Call { tensor, index, recursive } => {
                    let arguments = format!("{}, {}", tensors[tensor], indices[index]);
                    if recursive {
                        let again = self.value("arith.constant true".into());
                        self.line(format!("func.call @recursive({arguments}, {again}) : ({TYPE}, index, i1) -> ()"));
                    } else {
                        self.line(format!("func.call @helper({arguments}) : ({TYPE}, index) -> ()"));
                    }
                }
            }
        }
        scope
    }
}
