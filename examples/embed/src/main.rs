//! Reads a handwritten digit with a model that is part of the program.

use tilery_runtime::{Context, Input, Options, Output, include_module};

const DRAWING: [&str; 8] =
    ["..#####.", ".....##.", ".....#..", "..#####.", "...###..", "...##...", "...#....", "..##...."];

fn main() -> tilery_runtime::Result<()> {
    let module = include_module!(concat!(env!("OUT_DIR"), "/digits.vmfb"))?;
    let mut context = Context::new(&module, &Options::default())?;

    let pixels: Vec<f32> = DRAWING.concat().chars().map(|pixel| if pixel == '#' { 16.0 } else { 0.0 }).collect();
    let mut probabilities = [0.0f32; 10];
    let image = Input::new(&[1, 8, 8], &pixels)?.named("image");
    context.run_into("main", &[image], &mut [Output::new(&mut probabilities)])?;

    let best = (0..10).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]));
    println!("It is a {}.", best.unwrap_or_default());
    Ok(())
}
