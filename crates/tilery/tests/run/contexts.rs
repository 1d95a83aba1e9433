//! Contexts that share one module and its packed parameters.

use crate::Workspace;
use std::sync::Barrier;
use std::{fs, thread};
use tilery::runtime::{Context, ElementType, Module, Options, Parameters, Tensor};
use tilery_parameters::{Format, write};

const SIZE: usize = 512;
const WEIGHT_BYTES: usize = SIZE * SIZE * 4;

fn row(value: impl Fn(usize) -> usize) -> Vec<f32> {
    (0..SIZE).map(|index| value(index) as f32).collect()
}

/// The weights rotate the state by `turn` places, so every sum is exact. As bf16 they must be converted.
fn options(workspace: &Workspace, turn: usize, ty: ElementType) -> Options {
    let mut weights = Tensor::zeros(ty, &[SIZE, SIZE]).unwrap();
    for index in 0..SIZE {
        let end = (index * SIZE + (index + turn) % SIZE + 1) * ty.size();
        weights.bytes_mut().unwrap()[end - 2..end].copy_from_slice(&1f32.to_le_bytes()[2..]);
    }
    let (mut in_memory, mut file) = (Parameters::default(), Vec::new());
    in_memory.insert(None, "weights", &weights).unwrap();
    in_memory.insert(None, "start", &Tensor::from_slice(&[1, SIZE], &row(|index| index)).unwrap()).unwrap();
    write(Format::Safetensors, &in_memory.items(""), &[], &mut file).unwrap();
    let path = workspace.path(&format!("{turn}.safetensors"));
    fs::write(&path, file).unwrap();

    let mut options = Options::default();
    (options.parameters, options.threads) = (Parameters::open(path).unwrap(), 2.try_into().ok());
    options.parameters.insert(None, "bias", &Tensor::from_slice(&[1, SIZE], &row(|index| index % 3)).unwrap()).unwrap();
    options
}

fn run_steps(context: &mut Context, turn: usize, seed: usize, count: usize) {
    let mut state = row(|index| index);
    for step in 0..count {
        let input = row(|index| (index * seed + step) % 7);
        let results = context.call("step", &[Tensor::from_slice(&[1, SIZE], &input).unwrap().into()]).unwrap();
        state.rotate_right(turn);
        (0..SIZE).for_each(|index| state[index] += input[index] + (index % 3) as f32);
        assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), state, "step {step} of seed {seed}");
    }
}

/// The address of the only buffer that the context holds of that size: it has not kept the unpacked weights.
fn weights_of(context: &Context) -> usize {
    let mut buffers = context.global_buffers();
    buffers.retain(|&(_, length)| length >= WEIGHT_BYTES / 2);
    assert_eq!(buffers.len(), 1);
    buffers[0].0
}

#[test]
fn contexts_on_two_threads_share_weights_and_nothing_else() {
    let workspace = Workspace::of(include_str!("contexts.mlir"));
    let module = Module::open(workspace.path("model.vmfb")).unwrap();
    let (shared, barrier) = (options(&workspace, 1, ElementType::F32), Barrier::new(2));
    let run = |seed| {
        barrier.wait();
        let mut context = Context::new(&module, &shared).unwrap();
        run_steps(&mut context, 1, seed, 300);
        context
    };
    let contexts =
        thread::scope(|scope| [2, 3].map(|seed| scope.spawn(move || run(seed))).map(|one| one.join().unwrap()));
    let packed = weights_of(&contexts[0]);
    assert_eq!(weights_of(&contexts[1]), packed);
    assert!(packed.is_multiple_of(2 << 20), "packed weights start a huge page");
    drop(contexts);

    let mut other = Context::new(&module, &options(&workspace, 5, ElementType::BF16)).unwrap();
    let mut later = Context::new(&module, &shared).unwrap();
    assert!(weights_of(&other) != packed && weights_of(&later) == packed);
    drop((module, shared));
    run_steps(&mut other, 5, 4, 3);
    run_steps(&mut later, 1, 5, 3);
}
