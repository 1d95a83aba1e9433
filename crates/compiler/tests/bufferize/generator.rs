//! Random programs on a few small tensors and globals. Values are reused freely, so most writes have a reader to fear.

use crate::random::Random;

const MATRIX: &str = "tensor<4x4xi32>";
const ROW: &str = "tensor<4xi32>";
const SQUARE: &str = "tensor<2x2xi32>";
const ROWS: &str = "tensor<?x4xi32>";
const TYPES: [&str; 6] = [MATRIX, MATRIX, ROW, ROW, SQUARE, ROWS];
/// The last has a dynamic size, and so stays a tensor.
const GLOBALS: [(&str, &str); 4] = [("@a", MATRIX), ("@b", MATRIX), ("@r", ROW), ("@d", ROWS)];
const PARAMETERS: [&str; 3] = [MATRIX, MATRIX, ROW];

/// `@main` takes two matrices, a row and two numbers below 4. `@state` returns the globals.
pub fn program(seed: u64) -> String {
    let mut writer = Writer {
        random: Random(seed),
        text: String::new(),
        values: Vec::new(),
        count: 0,
        depth: 0,
        helpers: Vec::new(),
    };
    for (name, ty) in GLOBALS {
        let start = writer.elements(if ty == ROWS { MATRIX } else { ty });
        writer.line(format!("ml_program.global private mutable {name}({start}) : {ty}"));
    }
    for _ in 0..writer.random.below(3) {
        let name = format!("private @helper{}", writer.helpers.len());
        let results = writer.function(&name, 4, 2);
        writer.helpers.push(results);
    }
    writer.function("@main", 12, 3);
    let types = GLOBALS.map(|(_, ty)| ty).join(", ");
    writer.line(format!("func.func @state() -> ({types}) {{"));
    let loaded = GLOBALS.map(|(name, ty)| writer.op(ty, format!("ml_program.global_load {name} : {ty}")));
    writer.line(format!("return {} : {types}\n}}", loaded.join(", ")));
    writer.text
}

type Type = &'static str;

struct Writer {
    random: Random,
    text: String,
    /// Those in scope.
    values: Vec<(String, Type)>,
    count: usize,
    depth: usize,
    /// The result types of each.
    helpers: Vec<Vec<Type>>,
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn name(&mut self, ty: Type) -> String {
        self.count += 1;
        self.values.push((format!("%v{}", self.count), ty));
        format!("%v{}", self.count)
    }

    fn op(&mut self, ty: Type, op: String) -> String {
        let name = self.name(ty);
        self.line(format!("{name} = {op}"));
        name
    }

    fn elements(&mut self, ty: Type) -> String {
        let side = if ty == SQUARE { 2 } else { 4 };
        let mut row = || format!("{:?}", (0..side).map(|_| self.random.between(-99, 99)).collect::<Vec<_>>());
        let rows =
            if ty == ROW { row() } else { format!("[{}]", (0..side).map(|_| row()).collect::<Vec<_>>().join(", ")) };
        format!("dense<{rows}> : {ty}")
    }

    /// Mostly one of the latest.
    fn pick(&mut self, ty: Type) -> String {
        let known: Vec<String> =
            self.values.iter().filter(|value| value.1 == ty).map(|value| value.0.clone()).collect();
        match (known.len(), ty) {
            (0, ROWS) => self.view(ROWS),
            (0, _) => self.view(SQUARE),
            (count, _) if self.random.percent(65) => known[count - 1 - self.random.below(count.min(2))].clone(),
            _ => self.random.pick(&known),
        }
    }

    fn condition(&mut self) -> String {
        let (index, predicate) = (self.pick("index"), self.random.pick(&["ult", "uge"]));
        self.op("i1", format!("arith.cmpi {predicate}, {index}, %two : index"))
    }

    fn steps(&mut self, most: usize) {
        (0..1 + self.random.below(most)).for_each(|_| self.step());
    }

    fn function(&mut self, name: &str, steps: usize, results: usize) -> Vec<Type> {
        self.values.clear();
        let parameters = PARAMETERS.into_iter().chain(["index"; 2]).map(|ty| format!("{}: {ty}", self.name(ty)));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let types: Vec<Type> = (0..results).map(|_| self.random.pick(&TYPES)).collect();
        self.line(format!("func.func {name}({parameters}) -> ({}) {{", types.join(", ")));
        self.line(
            "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n%two = arith.constant 2 : index".into(),
        );
        self.op("i32", "arith.constant 7 : i32".into());
        (0..steps).for_each(|_| self.step());
        self.leave("return", &types);
        types
    }

    fn leave(&mut self, terminator: &str, types: &[Type]) {
        let values: Vec<String> = types.iter().map(|ty| self.pick(ty)).collect();
        self.line(format!("{terminator} {} : {}\n}}", values.join(", "), types.join(", ")));
    }

    fn step(&mut self) {
        let ty = self.random.pick(&TYPES);
        let (global, held) = self.random.pick(&GLOBALS);
        match self.random.below(20) {
            0..2 => drop(self.op(held, format!("ml_program.global_load {global} : {held}"))),
            2..4 => {
                let value = self.pick(held);
                self.line(format!("ml_program.global_store {global} = {value} : {held}"));
            }
            4..6 => {
                let old = self.op(held, format!("ml_program.global_load {global} : {held}"));
                let new = self.update(&old, held);
                self.line(format!("ml_program.global_store {global} = {new} : {held}"));
            }
            6..11 => {
                let old = self.pick(ty);
                self.update(&old, ty);
            }
            11..14 => drop(self.view(ty)),
            14 => self.fresh(),
            15..18 if self.depth < 2 => self.control(),
            18.. if !self.helpers.is_empty() => self.call(),
            _ => {
                let (row, index) = (self.pick(ROW), self.pick("index"));
                self.op("i32", format!("tensor.extract {row}[{index}] : {ROW}"));
            }
        }
    }

    /// A window of a matrix that holds a `ty`.
    fn window(&mut self, ty: Type) -> String {
        let index = self.pick("index");
        match (ty, self.random.percent(50)) {
            (ROW, true) => format!("[{index}, 0] [1, 4] [1, 1]"),
            (ROW, false) => format!("[0, {index}] [4, 1] [1, 1]"),
            (_, true) => format!("[{}, {}] [2, 2] [1, 1]", self.random.below(3), self.random.below(3)),
            (_, false) => format!("[{}, 0] [2, 2] [2, 2]", self.random.below(2)),
        }
    }

    fn view(&mut self, ty: Type) -> String {
        let text = match (ty, self.random.below(4)) {
            (ROWS, _) => format!("tensor.cast {} : {MATRIX} to {ROWS}", self.pick(MATRIX)),
            (MATRIX, 0) => format!("tensor.cast {} : {ROWS} to {MATRIX}", self.pick(ROWS)),
            (MATRIX, _) | (ROW, 0) => {
                format!("arith.select {}, {}, {} : {ty}", self.condition(), self.pick(ty), self.pick(ty))
            }
            (ROW, 1) => format!("tensor.collapse_shape {} [[0, 1]] : {SQUARE} into {ROW}", self.pick(SQUARE)),
            (SQUARE, 0 | 1) => {
                format!("tensor.expand_shape {} [[0, 1]] output_shape [2, 2] : {ROW} into {ty}", self.pick(ROW))
            }
            _ => format!("tensor.extract_slice {}{} : {MATRIX} to {ty}", self.pick(MATRIX), self.window(ty)),
        };
        self.op(ty, text)
    }

    fn update(&mut self, old: &str, ty: Type) -> String {
        let (scalar, part) = (self.pick("i32"), self.random.pick(&[ROW, SQUARE]));
        let text = match (ty, self.random.below(9)) {
            (_, 0) => format!("linalg.fill ins({scalar} : i32) outs({old} : {ty}) -> {ty}"),
            (_, 1) => {
                format!("tensor.insert {scalar} into {old}[%one{}] : {ty}", if ty == ROW { "" } else { ", %zero" })
            }
            (_, 2) => {
                format!("linalg.sub ins({}, {} : {ty}, {ty}) outs({old} : {ty}) -> {ty}", self.pick(ty), self.pick(ty))
            }
            (MATRIX | SQUARE, 3) => format!(
                "linalg.matmul ins({}, {} : {ty}, {ty}) outs({old} : {ty}) -> {ty}",
                self.pick(ty),
                self.pick(ty)
            ),
            (MATRIX | ROWS, 4 | 5) => {
                format!("tensor.insert_slice {} into {old}{} : {part} into {ty}", self.pick(part), self.window(part))
            }
            (MATRIX | ROWS, 6 | 7) => {
                let window = self.window(part);
                let slice = self.op(part, format!("tensor.extract_slice {old}{window} : {ty} to {part}"));
                let changed = self.update(&slice, part);
                if self.random.percent(25) {
                    self.step();
                }
                format!("tensor.insert_slice {changed} into {old}{window} : {part} into {ty}")
            }
            _ => self.generic(old, ty),
        };
        self.op(ty, text)
    }

    /// Reads its input in step with its output or against it, and perhaps its output and a row from outside.
    fn generic(&mut self, old: &str, ty: Type) -> String {
        let (same, against, loops) = match ty {
            ROW => ("(i) -> (i)", "(i) -> (3 - i)", r#""parallel""#),
            _ => ("(i, j) -> (i, j)", "(i, j) -> (j, i)", r#""parallel", "parallel""#),
        };
        let (input, map, row) = (self.pick(ty), self.random.pick(&[same, against]), self.pick(ROW));
        let other = match self.random.below(3) {
            0 => "arith.constant 5 : i32".into(),
            1 => "arith.muli %out, %out : i32".into(),
            _ => format!("tensor.extract {row}[%zero] : {ROW}"),
        };
        format!(
            "linalg.generic {{indexing_maps = [affine_map<{map}>, affine_map<{same}>], iterator_types = [{loops}]}} \
             ins({input} : {ty}) outs({old} : {ty}) {{\n^bb0(%in: i32, %out: i32):\n%other = {other}\n\
             %sum = arith.addi %in, %other : i32\nlinalg.yield %sum : i32\n}} -> {ty}"
        )
    }

    fn fresh(&mut self) {
        let (scalar, row) = (self.pick("i32"), self.pick(ROW));
        let (ty, text) = match self.random.below(7) {
            0 => (MATRIX, format!("arith.constant {}", self.elements(MATRIX))),
            1 => (
                ROW,
                format!("tensor.from_elements {scalar}, {}, {scalar}, {} : {ROW}", self.pick("i32"), self.pick("i32")),
            ),
            2 => (SQUARE, format!("tensor.splat {scalar} : {SQUARE}")),
            3 => {
                let body = format!("^bb0(%i: index, %j: index):\ntensor.yield {scalar} : i32");
                (
                    MATRIX,
                    format!(
                        "tensor.pad {} low[0, 1] high[2, 1] {{\n{body}\n}} : {SQUARE} to {MATRIX}",
                        self.pick(SQUARE)
                    ),
                )
            }
            4 => {
                let body = format!(
                    "^bb0(%i: index, %j: index):\n%e = tensor.extract {row}[%j] : {ROW}\ntensor.yield %e : i32"
                );
                (MATRIX, format!("tensor.generate {{\n{body}\n}} : {MATRIX}"))
            }
            5 => {
                let (other, long) = (self.pick(ROW), "tensor<8xi32>");
                let joined = self.op(long, format!("tensor.concat dim(0) {row}, {other} : ({ROW}, {ROW}) -> {long}"));
                (ROW, format!("tensor.extract_slice {joined}[3] [4] [1] : {long} to {ROW}"))
            }
            _ => {
                let empty = self.op("undefined", format!("tensor.empty() : {ROW}"));
                self.op(ROW, format!("linalg.fill ins({scalar} : i32) outs({empty} : {ROW}) -> {ROW}"));
                (ROW, format!("linalg.copy ins({row} : {ROW}) outs({empty} : {ROW}) -> {ROW}"))
            }
        };
        self.op(ty, text);
    }

    fn names(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.name(ty)).collect()
    }

    fn call(&mut self) {
        let number = self.random.below(self.helpers.len());
        let (parameters, results) = ([&PARAMETERS[..], &["index"; 2]].concat(), self.helpers[number].clone());
        let arguments = parameters.iter().map(|ty| self.pick(ty)).collect::<Vec<_>>().join(", ");
        let (names, parameters) = (self.names(&results).join(", "), parameters.join(", "));
        self.line(format!(
            "{names} = func.call @helper{number}({arguments}) : ({parameters}) -> ({})",
            results.join(", ")
        ));
    }

    fn control(&mut self) {
        let types: Vec<Type> = (0..1 + self.random.below(2)).map(|_| self.random.pick(&TYPES)).collect();
        let starts: Vec<String> = types.iter().map(|ty| self.pick(ty)).collect();
        let (condition, trips, listed) = (self.condition(), self.pick("index"), types.join(", "));
        let (outer, results, depth) = (self.values.len(), self.names(&types), self.depth);
        let (results, defined) = (results.join(", "), self.values.split_off(outer));
        let bind = |names: &[String]| {
            names.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")).collect::<Vec<_>>().join(", ")
        };
        self.depth += 1;
        match self.random.below(5) {
            0 | 1 => {
                for head in [format!("{results} = scf.if {condition} -> ({listed}) {{"), "else {".into()] {
                    self.values.truncate(outer);
                    self.line(head);
                    self.steps(3);
                    self.leave("scf.yield", &types);
                }
            }
            2 | 3 => {
                let (counter, carried) = (self.name("index"), bind(&self.names(&types)));
                self.line(format!(
                    "{results} = scf.for {counter} = %zero to {trips} step %one iter_args({carried}) -> ({listed}) {{"
                ));
                self.steps(4);
                self.leave("scf.yield", &types);
            }
            _ => {
                let (carried, signature) =
                    (bind(&self.names(&types)), format!("({listed}, index) -> ({listed}, index)"));
                self.line(format!(
                    "{results}, %end{} = scf.while ({carried}, %n{depth} = %zero) : {signature} {{",
                    self.count
                ));
                self.steps(2);
                let passed = types.iter().map(|ty| self.pick(ty)).collect::<Vec<_>>().join(", ");
                let goes_on = self.op("i1", format!("arith.cmpi ult, %n{depth}, {trips} : index"));
                self.line(format!("scf.condition({goes_on}) {passed}, %n{depth} : {listed}, index\n}} do {{"));
                self.values.truncate(outer);
                let arguments =
                    types.iter().map(|ty| format!("{}: {ty}", self.name(ty))).collect::<Vec<_>>().join(", ");
                self.line(format!("^bb0({arguments}, %n{depth}: index):"));
                self.steps(2);
                let passed = types.iter().map(|ty| self.pick(ty)).collect::<Vec<_>>().join(", ");
                let next = self.op("index", format!("arith.addi %n{depth}, %one : index"));
                self.line(format!("scf.yield {passed}, {next} : {listed}, index\n}}"));
            }
        }
        self.depth -= 1;
        self.values.truncate(outer);
        self.values.extend(defined);
    }
}
