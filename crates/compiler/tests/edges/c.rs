//! Runs probes as C, built by the system's `cc` with every warning fatal and the sanitizers on.

use crate::bytecode::parse;
use crate::probe::{Outcome, Probe};
use std::fs::{self, File};
use std::process::Command;
use tilery_compiler::c;

const FLAGS: &str = "-std=c99 -pedantic -Wall -Wextra -Werror -O1 -fno-sanitize-recover=all \
                     -fsanitize=address,undefined,float-cast-overflow";

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn run(text: &str, probes: &[Probe]) -> Vec<Vec<Option<Outcome>>> {
    let (mut module, folder) = (parse(text), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    c::lower(&mut module.ir, module.root, None).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    for (name, file) in c::files(&module.ir, module.root) {
        let mut source = Vec::new();
        c::write_file(&module.ir, file, &mut source).unwrap();
        fs::write(path(name), source).unwrap();
    }
    let table: String = (0..probes.len()).map(|number| format!("edges_p{number},\n")).collect();
    let lines = probes.iter().enumerate().flat_map(|(number, probe)| {
        probe
            .cases
            .iter()
            .map(move |case| format!("{number} {}\n", case.map(|bits| (bits as i64).to_string()).join(" ")))
    });
    let files = [
        (c::SUPPORT_HEADER_NAME, c::SUPPORT_HEADER),
        ("driver.c", include_str!("driver.c")),
        ("probes.inc", &table),
        ("cases.txt", &lines.collect::<String>()),
    ];
    files.into_iter().for_each(|(name, contents)| fs::write(path(name), contents).unwrap());

    let has_imports = fs::read_to_string(path("edges.h")).unwrap().contains("host_halve");
    let mut compiler = Command::new("cc");
    compiler.current_dir(&folder).args(FLAGS.split_whitespace()).args(has_imports.then_some("-DHAS_IMPORTS"));
    output_of(compiler.args(["driver.c", "edges.c", "-lm", "-o", "driver"]));
    let mut driver = Command::new(path("driver"));
    driver.env("ASAN_OPTIONS", "detect_leaks=1:allocator_may_return_null=1");
    let printed = output_of(driver.stdin(File::open(path("cases.txt")).unwrap()));
    let mut outcomes = printed.lines().map(|line| Some((line != "fails").then(|| line.parse().unwrap())));
    probes.iter().map(|probe| outcomes.by_ref().take(probe.cases.len()).collect()).collect()
}
