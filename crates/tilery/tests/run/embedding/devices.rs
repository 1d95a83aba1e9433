use super::{compiled, refused};
use tilery::runtime::{Context, DeviceKind, Module, Options, Tensor};

/// Each command of a call, as its kind and its device.
fn commands(module: &Module, function: &str) -> String {
    let input = Tensor::from_slice(&[2], &[1f32, 2.0]).unwrap();
    let (_, timings) = Context::new(module, &Options::default()).unwrap().profile(function, &[input.into()]).unwrap();
    let kind = |kernel: &str| if kernel == "(copy)" { "copy" } else { "kernel" };
    timings.iter().map(|timing| format!("{} {}", kind(&timing.kernel), timing.device)).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_device_runs_what_is_placed_on_it() {
    let module = compiled(include_str!("devices.mlir"));
    assert_eq!(commands(&module, "transfers"), "kernel 0, copy 1, kernel 1, copy 0, kernel 0");
    assert_eq!(commands(&module, "barrier"), "kernel 0, kernel 0");
    assert_eq!(commands(&module, "affinities"), "copy 1, kernel 1, copy 0, kernel 0");
    assert_eq!(commands(&module, "whole"), "kernel 1");
    assert_eq!(commands(&module, "weights"), "kernel 0, copy 1, kernel 1");

    let context = |kinds: &[DeviceKind]| {
        let mut options = Options::default();
        (options.devices, options.threads) = (kinds.to_vec(), 2.try_into().ok());
        Context::new(&module, &options)
    };
    assert_eq!(context(&[DeviceKind::LocalSync]).unwrap().threads(), 1);
    assert_eq!(context(&[DeviceKind::LocalSync, DeviceKind::LocalTask]).unwrap().threads(), 2);
    refused(context(&[DeviceKind::LocalSync; 65]), "cannot have 65 devices");
}
