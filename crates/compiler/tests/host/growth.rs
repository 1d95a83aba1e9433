//! A global that grows in place must behave as one that is copied, and must not be copied.

use crate::load;
use crate::random::Random;
use tilery_compiler::{Options, Source, compile_to_bytes};
use tilery_runtime::{Context, Tensor, Value};

#[derive(Clone, Copy, Debug)]
enum Spelling {
    Concat,
    Inserts,
    Pad,
    Transposed,
    Reshaped,
}

const SPELLINGS: [Spelling; 5] =
    [Spelling::Concat, Spelling::Inserts, Spelling::Pad, Spelling::Transposed, Spelling::Reshaped];
const SIZES: [usize; 3] = [2, 3, 20];

/// Functions on a global of three axes, of which `axis` grows and `open` is dynamic too.
#[derive(Clone, Copy, Debug)]
struct Program {
    spelling: Spelling,
    axis: usize,
    open: Option<usize>,
}

fn list(entry: impl Fn(usize) -> String) -> String {
    (0..3).map(entry).collect::<Vec<_>>().join(", ")
}

impl Program {
    fn is_dynamic(&self, axis: usize) -> bool {
        axis == self.axis || Some(axis) == self.open
    }

    fn ty(&self, axes: impl IntoIterator<Item = usize>) -> String {
        let size = |axis: usize| if self.is_dynamic(axis) { "?x".into() } else { format!("{}x", SIZES[axis]) };
        format!("tensor<{}f32>", axes.into_iter().map(size).collect::<String>())
    }

    fn size(&self, axis: usize, length: &str) -> String {
        match axis {
            _ if axis == self.axis => length.into(),
            _ if self.is_dynamic(axis) => "%other".into(),
            _ => SIZES[axis].to_string(),
        }
    }

    fn empty(&self, axes: &[usize], length: &str) -> String {
        let sizes = axes.iter().filter(|&&axis| self.is_dynamic(axis)).map(|&axis| self.size(axis, length));
        format!("tensor.empty({}) : {}", sizes.collect::<Vec<_>>().join(", "), self.ty(axes.iter().copied()))
    }

    fn window(&self, first: &str, length: &str) -> String {
        let offsets = list(|axis| if axis == self.axis { first.into() } else { "0".into() });
        format!("[{offsets}] [{}] [1, 1, 1]", list(|axis| self.size(axis, length)))
    }

    /// The body of a function from `%old` and `%rows` to `%joined`.
    fn join(&self) -> String {
        let (axis, ty, turned) = (self.axis, self.ty(0..3), self.ty([2, 0, 1]));
        let last =
            format!("%joined = tensor.insert_slice %rows into %start{} : {ty} into {ty}", self.window("%m", "%n"));
        match self.spelling {
            Spelling::Concat => format!("%joined = tensor.concat dim({axis}) %old, %rows : ({ty}, {ty}) -> {ty}"),
            Spelling::Inserts => format!(
                "%room = {}\n%start = tensor.insert_slice %old into %room{} : {ty} into {ty}\n{last}",
                self.empty(&[0, 1, 2], "%total"),
                self.window("0", "%m")
            ),
            Spelling::Pad => format!(
                "%zero = arith.constant 0.0 : f32
                 %start = tensor.pad %old low[0, 0, 0] high[{}] {{
                 ^bb0(%i: index, %j: index, %k: index):
                   tensor.yield %zero : f32
                 }} : {ty} to {ty}\n{last}",
                list(|other| if other == axis { "%n".into() } else { "0".into() })
            ),
            Spelling::Transposed => format!(
                "%e0 = {}\n%e1 = {}\n%e2 = {}
                 %a = linalg.transpose ins(%old : {ty}) outs(%e0 : {turned}) permutation = [2, 0, 1]
                 %b = linalg.transpose ins(%rows : {ty}) outs(%e1 : {turned}) permutation = [2, 0, 1]
                 %c = tensor.concat dim({}) %a, %b : ({turned}, {turned}) -> {turned}
                 %joined = linalg.transpose ins(%c : {turned}) outs(%e2 : {ty}) permutation = [1, 2, 0]",
                self.empty(&[2, 0, 1], "%m"),
                self.empty(&[2, 0, 1], "%n"),
                self.empty(&[0, 1, 2], "%total"),
                (axis + 1) % 3
            ),
            Spelling::Reshaped => {
                let (wide, groups) = (ty.replace('<', "<1x"), "[[0, 1], [2], [3]]");
                let expand = |value: &str, length: &str| {
                    let sizes = list(|axis| self.size(axis, length));
                    format!("tensor.expand_shape {value} {groups} output_shape [1, {sizes}] : {ty} into {wide}")
                };
                format!(
                    "%a = {}\n%b = {}\n%c = tensor.concat dim({}) %a, %b : ({wide}, {wide}) -> {wide}
                     %joined = tensor.collapse_shape %c {groups} : {wide} into {ty}",
                    expand("%old", "%m"),
                    expand("%rows", "%n"),
                    axis + 1
                )
            }
        }
    }

    /// A barrier before each store keeps the global from growing in place.
    fn compile(&self, grows: bool) -> Context {
        let others: Vec<usize> = (0..3).filter(|&axis| axis != self.axis).collect();
        let pieces = [
            ("$JOIN", self.join()),
            ("$KEPT", if grows { "tensor.cast %x : $T to $T" } else { "util.optimization_barrier %x : $T" }.into()),
            ("$NO_SUMS", self.empty(&others, "")),
            ("$NO_ROWS", self.empty(&[0, 1, 2], "%c0")),
            ("$START", self.window("0", "%count")),
            ("$END", self.window("%count", "%rest")),
            ("$AXIS", self.axis.to_string()),
            ("$OPEN", self.open.unwrap_or(0).to_string()),
            ("$S", self.ty(others)),
            ("$T", self.ty(0..3)),
        ];
        let text =
            pieces.iter().fold(include_str!("growth.txt").to_string(), |text, (name, piece)| text.replace(name, piece));
        let bytes =
            compile_to_bytes(&Source::in_memory("growth.mlir", text.into_bytes()), &Options::default(), &mut ());
        load(bytes.unwrap_or_else(|error| panic!("{self:?}: {error}")))
    }

    /// Small integers, whose sums are exact in any order.
    fn rows(&self, random: &mut Random, count: usize, other: usize, is_nan: bool) -> Value {
        let mut shape = SIZES;
        shape[self.axis] = count;
        self.open.into_iter().for_each(|open| shape[open] = other);
        let element = |_| if is_nan { f32::NAN } else { random.between(1, 9) as f32 };
        Tensor::from_slice(&shape, &(0..shape.iter().product()).map(element).collect::<Vec<f32>>()).unwrap().into()
    }
}

/// The results as text, in which NaN equals itself, or `None` if the call is refused.
fn outcome(context: &mut Context, function: &str, inputs: &[Value]) -> Option<String> {
    let text = |result: &Value| {
        let tensor = result.as_tensor().unwrap();
        format!("{:?} {:?}\n", tensor.shape(), tensor.as_slice::<f32>().unwrap())
    };
    Some(context.call(function, inputs).ok()?.iter().map(text).collect())
}

fn compare_at_random(program: Program, grown: &mut Context, copied: &mut Context, random: &mut Random) {
    let (mut other, mut refused) = (2, 0);
    for step in 0..600 {
        let functions = ["append", "append", "twice", "peek", "maybe", "looped", "overwrite"];
        let function = match random.percent(80) {
            true => random.pick(&functions),
            false => random.pick(&["reset", "restore", "truncate", "slide", "keep"]),
        };
        let is_restored = step == 0 || function == "restore";
        other = if is_restored { random.pick(&[1, 2, 5]) } else { other };
        let (count, is_nan) = (random.pick(&[0, 1, 1, 1, 2, 9]), random.percent(10));
        // Only a concatenation is sure to refuse rows of another width.
        let is_misshapen = matches!(program.spelling, Spelling::Concat) && random.percent(5);
        let rows = program.rows(random, count, other + usize::from(is_misshapen), is_nan);
        let inputs = [rows, Value::I64(random.between(0, 12))];
        let function = if is_restored { "restore" } else { function };
        let before = outcome(grown, "save", &[]);
        let results = outcome(grown, function, &inputs);
        assert_eq!(results, outcome(copied, function, &inputs), "{program:?}: step {step}, {function}");
        let after = outcome(grown, "save", &[]);
        assert_eq!(after, outcome(copied, "save", &[]), "{program:?}: after step {step}, {function}");
        assert!(results.is_some() || after == before, "{program:?}: step {step}, a refused {function}");
        refused += usize::from(results.is_none());
    }
    assert!((10..400).contains(&refused), "{program:?}: {refused} calls were refused");
}

/// How many of 20 appends to a long cache run more than one to a short cache does: more workgroups, or any copy.
fn costly_steps(program: Program, context: &mut Context, function: &str) -> usize {
    let mut random = Random(0);
    let mut cost = |function: &str, count: usize| {
        let inputs = [program.rows(&mut random, count, 2, false), Value::I64(1)];
        let (_, commands) = context.profile(function, &inputs).unwrap();
        let cost = |[x, y, z]: [u32; 3], name: &str| if name == "(copy)" { None } else { Some(x * y * z) };
        commands.iter().map(|command| cost(command.workgroups, &command.kernel)).sum::<Option<u32>>()
    };
    cost("restore", 3);
    let short = (0..3).map(|_| cost(function, 1)).last().flatten();
    cost("restore", 9000);
    (0..20).filter(|_| cost(function, 1).zip(short).is_none_or(|(long, short)| long > short)).count()
}

#[test]
fn a_grown_global_equals_a_copied_one_and_moves_only_when_it_is_full() {
    for (seed, spelling) in (0..).zip(SPELLINGS) {
        let axis = (seed as usize + 1) % 3;
        let program = Program { spelling, axis, open: (seed % 3 == 0).then_some((axis + 2) % 3) };
        let (mut grown, mut copied) = (program.compile(true), program.compile(false));
        compare_at_random(program, &mut grown, &mut copied, &mut Random(seed));
        for function in ["append", "twice", "peek", "maybe", "looped"] {
            assert_eq!(costly_steps(program, &mut grown, function), 1, "{program:?}: {function}");
        }
        assert_eq!(costly_steps(program, &mut copied, "append"), 20, "{program:?}");
    }
}
