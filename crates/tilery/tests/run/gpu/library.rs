use super::workspace;
use std::thread;
use tilery::gpu::amd::Executable;
use tilery::runtime::{Context, Module, Options, Parameters, Tensor};

#[test]
fn contexts_on_two_threads_share_weights_and_nothing_else() {
    let workspace = workspace();
    let module = Module::open(workspace.path("gpu.vmfb")).unwrap();
    assert_eq!(tilery::gpu::device_of(&module), Some("hip"));
    let parameters = Parameters::open(workspace.path("step.irpa")).unwrap();
    let run = |factor: f32| {
        let mut options = Options::default();
        (options.parameters, options.gpus) =
            (parameters.clone(), vec![tilery::gpu::open_for("hip-sim", &module).unwrap()]);
        let mut context = Context::new(&module, &options).unwrap();
        let input = [Tensor::from_slice(&[4], &[factor; 4]).unwrap().into()];
        let results: Vec<_> = (0..20).map(|_| context.call("add", &input).unwrap().remove(0)).collect();
        for (calls, result) in (1u8..).zip(results) {
            let expected = [1.0, 2.0, 3.0, 4.0].map(|start| start + f32::from(calls) * factor * 10.0 * start);
            assert_eq!(result.as_tensor().unwrap().as_slice::<f32>().unwrap(), expected);
        }
        context
    };
    let contexts =
        thread::scope(|scope| [1.0, 3.0].map(|factor| scope.spawn(move || run(factor))).map(|one| one.join().unwrap()));
    let [first, second] = contexts.each_ref().map(Context::global_buffers);
    assert!(
        first != second && first.iter().any(|buffer| buffer.1 == 16 && second.contains(buffer)),
        "{first:?} {second:?}"
    );
}

#[test]
fn a_context_checks_its_gpu() {
    let workspace = workspace();
    let module = Module::open(workspace.path("gpu.vmfb")).unwrap();
    let mut options = Options::default();
    options.parameters = Parameters::open(workspace.path("step.irpa")).unwrap();
    let refusal = |options: &Options| Context::new(&module, options).unwrap_err().to_string();
    assert!(refusal(&options).contains("add it to Options::gpus"), "{}", refusal(&options));
    options.gpus = vec![tilery::gpu::open("hip-sim://1").unwrap()];
    assert!(refusal(&options).contains("needs an AMD GPU (gfx942)"), "{}", refusal(&options));
    options.native_code = false;
    assert_eq!(refusal(&options), "a GPU runs only machine code, and that is turned off");
}

#[test]
fn a_damaged_executable_is_refused_or_stays_within_its_bytes() {
    let module = Module::open(workspace().path("gpu.vmfb")).unwrap();
    let whole = module.constants().find(|bytes| bytes.starts_with(b"HIP1")).unwrap();
    let image = Executable::read(whole).unwrap().images[0].bytes;
    let mut refusals = Vec::new();
    for original in [whole, image] {
        assert!((0..image.len()).step_by(61).all(|length| Executable::read(&original[..length]).is_err()));
        let mut bytes = original.to_vec();
        // The tables and the metadata come first, and the section headers last.
        for place in (0..1500).chain(bytes.len() - 200..bytes.len()) {
            bytes[place] ^= 0x81;
            refusals.extend(Executable::read(&bytes).err());
            bytes[place] ^= 0x81;
        }
    }
    for words in
        ["out of place", "lies outside it", "pointers and then", "not compiled for workgroups", "in no code object"]
    {
        assert!(refusals.iter().any(|refusal| refusal.contains(words)), "{words}");
    }
}
