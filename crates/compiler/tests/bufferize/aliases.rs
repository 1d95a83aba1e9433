//! Random programs whose buffers alias freely either compile to what real memory would give, or are refused.

use crate::random::Random;
use tilery_runtime::{Tensor, Value};

const MATRIX: &str = "memref<4x4xi32>";
const ROW: &str = "memref<4xi32, strided<[?], offset: ?>>";

/// The argument lies at 0 and the global at 16. A row is the addresses of its elements.
struct Machine {
    memory: Vec<i32>,
    rows: Vec<[usize; 4]>,
    trips: usize,
}

type Action = Box<dyn Fn(&mut Machine)>;

fn sequence(actions: Vec<Action>) -> Action {
    Box::new(move |machine| actions.iter().for_each(|action| action(machine)))
}

/// Writes each statement, and returns what it does.
struct Writer {
    random: Random,
    text: String,
    visible: Vec<usize>,
    count: usize,
}

impl Writer {
    fn define(&mut self) -> usize {
        self.count += 1;
        self.visible.push(self.count);
        self.count
    }

    fn view(&mut self) -> Action {
        let (new, (name, base)) = (self.define(), self.random.pick(&[("%arg", 0), ("%global", 16)]));
        let line = self.random.below(4);
        let (window, start, step) = match self.random.percent(50) {
            true => (format!("[{line}, 0] [1, 4]"), 4 * line, 1),
            false => (format!("[0, {line}] [4, 1]"), line, 4),
        };
        self.text += &format!("%r{new} = memref.subview {name}{window} [1, 1] : {MATRIX} to {ROW}\n");
        Box::new(move |machine| machine.rows[new] = [0, 1, 2, 3].map(|index| base + start + index * step))
    }

    /// A block's statements, and the two rows that it yields.
    fn block(&mut self, depth: usize, outer: usize) -> (Action, [usize; 2]) {
        let body = sequence((0..1 + self.random.below(3)).map(|_| self.statement(depth + 1)).collect());
        let yielded = [0; 2].map(|_| self.random.pick(&self.visible));
        self.text += &format!("scf.yield %r{}, %r{} : {ROW}, {ROW}\n}}\n", yielded[0], yielded[1]);
        self.visible.truncate(outer);
        (body, yielded)
    }

    fn statement(&mut self, depth: usize) -> Action {
        let [a, b] =
            [0; 2].map(|_| self.visible[self.visible.len() - 1 - self.random.below(self.visible.len().min(4))]);
        let (i, j, outer) = (self.random.below(4), self.random.below(4), self.visible.len());
        let results = [self.count + 1, self.count + 2];
        let assign = |machine: &mut Machine, to: [usize; 2], from: [usize; 2]| {
            [machine.rows[to[0]], machine.rows[to[1]]] = from.map(|row| machine.rows[row]);
        };
        match self.random.below(if depth < 2 { 10 } else { 8 }) {
            0 => self.view(),
            1 => {
                let new = self.define();
                self.text += &format!(
                    "%new{new} = memref.alloc() : memref<4xi32>\nmemref.copy %r{a}, %new{new} : {ROW} to memref<4xi32>\n\
                     %r{new} = memref.cast %new{new} : memref<4xi32> to {ROW}\n"
                );
                Box::new(move |machine| {
                    let (held, start) = (machine.rows[a].map(|address| machine.memory[address]), machine.memory.len());
                    machine.memory.extend(held);
                    machine.rows[new] = [0, 1, 2, 3].map(|index| start + index);
                })
            }
            2 => {
                let new = self.define();
                self.text += &format!("%r{new} = arith.select %below{i}, %r{a}, %r{b} : {ROW}\n");
                Box::new(move |machine| machine.rows[new] = machine.rows[if machine.trips < i { a } else { b }])
            }
            3..6 => {
                self.count += 1;
                let x = self.count;
                self.text +=
                    &format!("%x{x} = memref.load %r{a}[%c{i}] : {ROW}\nmemref.store %x{x}, %r{b}[%c{j}] : {ROW}\n");
                Box::new(move |machine| machine.memory[machine.rows[b][j]] = machine.memory[machine.rows[a][i]])
            }
            6 | 7 => {
                self.text += &format!("linalg.add ins(%r{a}, %r{a} : {ROW}, {ROW}) outs(%r{a} : {ROW})\n");
                Box::new(move |machine| {
                    machine.rows[a].into_iter().for_each(|at| machine.memory[at] = machine.memory[at].wrapping_mul(2));
                })
            }
            8 => {
                self.count += 2;
                self.text += &format!("%r{}, %r{} = scf.if %below{i} -> ({ROW}, {ROW}) {{\n", results[0], results[1]);
                let then = self.block(depth, outer);
                self.text += "else {\n";
                let otherwise = self.block(depth, outer);
                self.visible.extend(results);
                Box::new(move |machine| {
                    let (body, yielded) = if machine.trips < i { &then } else { &otherwise };
                    body(machine);
                    assign(machine, results, *yielded);
                })
            }
            _ => {
                self.count += 2;
                let carried = [self.define(), self.define()];
                self.text += &format!(
                    "%r{}, %r{} = scf.for %i{depth} = %c0 to %trips step %c1 iter_args(%r{} = %r{a}, %r{} = %r{b}) \
                     -> ({ROW}, {ROW}) {{\n",
                    results[0], results[1], carried[0], carried[1]
                );
                let (body, yielded) = self.block(depth, outer);
                self.visible.extend(results);
                Box::new(move |machine| {
                    assign(machine, carried, [a, b]);
                    for _ in 0..machine.trips {
                        body(machine);
                        assign(machine, carried, yielded);
                    }
                    assign(machine, results, carried);
                })
            }
        }
    }
}

/// Whether the program compiled.
fn check(seed: u64) -> bool {
    let mut writer = Writer { random: Random(seed), text: String::new(), visible: Vec::new(), count: 0 };
    let run = sequence((0..8).map(|place| if place < 2 { writer.view() } else { writer.statement(0) }).collect());
    let last = *writer.visible.last().unwrap();
    let number = |n| format!("%c{n} = arith.constant {n} : index\n%below{n} = arith.cmpi ult, %trips, %c{n} : index\n");
    let text = format!(
        "memref.global @g : {MATRIX} = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]>\n\
         func.func @main(%arg: {MATRIX}, %trips: index) -> ({MATRIX}, {MATRIX}, {ROW}) {{\n{}\
         %global = memref.get_global @g : {MATRIX}\n{}return %arg, %global, %r{last} : {MATRIX}, {MATRIX}, {ROW}\n}}",
        (0..4).map(number).collect::<String>(),
        writer.text
    );
    let mut context = match crate::load(&text) {
        Ok(context) => context,
        Err(error) if error.to_string().contains("may have been written under a name") => return false,
        Err(error) => panic!("seed {seed}: {error}\n{text}"),
    };
    let mut machine = Machine { memory: (-15..17).collect(), rows: vec![[0; 4]; writer.count + 1], trips: 0 };
    for trips in [2, 0, 3, 1] {
        let argument: Vec<i32> = (0..16).map(|_| writer.random.between(-999, 999) as i32).collect();
        machine.memory[..16].copy_from_slice(&argument);
        machine.trips = trips;
        run(&mut machine);
        let expected = [&machine.memory[..32], &machine.rows[last].map(|address| machine.memory[address])].concat();
        let inputs = [Tensor::from_slice(&[4, 4], &argument).unwrap().into(), Value::I64(trips as i64)];
        let found = context.call("main", &inputs).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        assert_eq!(crate::elements(&found).concat(), expected, "seed {seed}, with {trips} trips:\n{text}");
    }
    true
}

#[test]
fn aliases_see_each_others_writes() {
    let compiled = crate::seeds().filter(|&seed| check(seed)).count();
    assert!(2 * compiled >= crate::seeds().count(), "only {compiled} of the programs compile");
}
