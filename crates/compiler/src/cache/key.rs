//! Sums up what a module depends on, as far as that is known before it is compiled.

use super::{Digest, digest, system};
use crate::{Options, Source, Target};

/// `None` if this build of Tilery cannot be identified.
pub fn of(source: &Source, options: &Options) -> Option<Digest> {
    let build = system::own_build()?;
    let (place, bytes) = source.identity();
    let (content, tools) = rayon::join(|| digest(bytes), tools);
    let parts = (build, tools, place, content.to_hex(), describe(options));
    Some(blake3::hash(format!("{parts:?}").as_bytes()))
}

/// The ones that are in use, which covers every variable and folder that helps to choose them.
fn tools() -> [Option<String>; 2] {
    [tilery_llvm::llvm().cloned(), tilery_llvm::linker()].map(|tool| system::stamp(&tool.ok()?.path))
}

/// The derived `Debug` covers every option, also a new one. That of a GPU is short, so targets are spelled out.
fn describe(options: &Options) -> String {
    let targets = options.targets().into_iter().chain([Target::host()]);
    format!("{options:?} {:?}", targets.map(|target| target.to_attr().to_string()).collect::<Vec<_>>())
}

#[test]
fn options_of_a_gpu_count() {
    let describe_with = |waves_per_eu| {
        let gpu = crate::Gpu::parse("gfx942").unwrap();
        let gpu = gpu.with_options(&crate::GpuOptions { waves_per_eu, ..Default::default() }).unwrap();
        describe(&Options::default().for_targets(vec![gpu.into()]))
    };
    assert_eq!(describe_with(Some(2)), describe_with(Some(2)));
    assert_ne!(describe_with(Some(2)), describe_with(Some(4)));
}
