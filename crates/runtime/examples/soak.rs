//! Makes 100,000 calls of one module from four threads, with changing shapes, and checks every result. It prints the
//! resident memory after each tenth, and fails if the last half has a tenth more than the first. For Linux.
//!
//! Usage: `soak MODULE`, where the module is `bench/soak.mlir`, compiled.

use std::error::Error;
use std::num::NonZero;
use std::{fs, thread};
use tilery_runtime::{Context, Input, Module, Options, Output};

const THREADS: usize = 4;
const ROUNDS: usize = 10;
const CALLS: usize = 100_000;
const COLUMNS: usize = 4;

/// One thread's context and buffers.
pub struct Caller {
    context: Context,
    random: u64,
    /// Small whole numbers, so that sums are exact in any order. Inputs are parts of it that start anywhere.
    numbers: Vec<f32>,
    product: Vec<f32>,
    doubled: Vec<f32>,
    largest: usize,
}

impl Caller {
    /// One for each thread, for matrices of up to `largest` rows and columns.
    pub fn all(module: &Module, largest: usize) -> tilery_runtime::Result<Vec<Self>> {
        let mut options = Options::default();
        options.threads = NonZero::new(2);
        let count = largest * largest.max(COLUMNS);
        let caller = |seed| {
            let (context, product, doubled) = (Context::new(module, &options)?, vec![0.0; count], vec![0.0; count]);
            let mut caller = Self { context, random: seed as u64, numbers: Vec::new(), product, doubled, largest };
            caller.numbers = (0..2 * count).map(|_| caller.below(17) as f32 - 8.0).collect();
            Ok(caller)
        };
        (0..THREADS).map(caller).collect()
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.random >> 33) as usize % end
    }

    fn call(&mut self) {
        let [rows, depth] = [(); 2].map(|()| self.below(self.largest) + 1);
        let [first, second] = [(); 2].map(|()| self.below(self.numbers.len() / 2));
        let (x, y) = (&self.numbers[first..][..rows * depth], &self.numbers[second..][..depth * COLUMNS]);
        let inputs = [Input::new(&[rows, depth], x).unwrap(), Input::new(&[depth, COLUMNS], y).unwrap()];
        let mut outputs = [Output::new(&mut self.product), Output::new(&mut self.doubled)];
        self.context.run_into("main", &inputs, &mut outputs).unwrap();
        assert_eq!([outputs[0].shape(), outputs[1].shape()], [[rows, COLUMNS], [rows, depth]]);
        assert!(x.iter().zip(&self.doubled).all(|(x, doubled)| x + x == *doubled), "{rows}x{depth} is doubled wrongly");
        for (row, found) in x.chunks(depth).zip(self.product.as_chunks::<COLUMNS>().0) {
            let add =
                |sums: [f32; COLUMNS], (x, y): (&f32, &[f32; COLUMNS])| std::array::from_fn(|n| sums[n] + x * y[n]);
            assert_eq!(*found, row.iter().zip(y.as_chunks().0).fold([0.0; COLUMNS], add), "in {rows}x{depth}");
        }
    }
}

/// Each makes so many calls, on a thread of its own. It panics at a wrong result.
pub fn call_side_by_side(callers: &mut [Caller], calls: usize) {
    thread::scope(|scope| {
        for caller in callers {
            scope.spawn(move || (0..calls).for_each(|_| caller.call()));
        }
    });
}

fn resident_kilobytes() -> Result<usize, Box<dyn Error>> {
    let status = fs::read_to_string("/proc/self/status")?;
    let size = status.split_once("VmRSS:").and_then(|(_, rest)| rest.split_whitespace().next());
    Ok(size.ok_or("the system does not report resident memory")?.parse()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let module = Module::open(std::env::args_os().nth(1).ok_or("usage: soak MODULE")?)?;
    let (mut callers, mut peaks) = (Caller::all(&module, 256)?, [0; 2]);
    for round in 0..ROUNDS {
        call_side_by_side(&mut callers, CALLS / ROUNDS / THREADS);
        let (resident, peak) = (resident_kilobytes()?, &mut peaks[2 * round / ROUNDS]);
        *peak = resident.max(*peak);
        println!("{:6} calls are right, in {resident} kB", (round + 1) * CALLS / ROUNDS);
    }
    if peaks[1] > peaks[0] + peaks[0] / 10 { Err("the memory grows".into()) } else { Ok(()) }
}
