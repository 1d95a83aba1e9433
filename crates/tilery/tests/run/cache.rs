//! The cache of compiled modules. All other tests run without it.

use crate::Workspace;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

const ON: &str = "TILERY_CACHE_DIR=cache TILERY_CACHE_SIZE=1G";
const FOUND: &str = "comes from the cache";
const KEPT: &str = "is now in the cache";

const WEIGHT: &str = "util.global private @w = dense<1.0> : tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %w = util.global.load @w : tensor<2xf32>
  return %w : tensor<2xf32>
}";

fn constant(number: usize) -> String {
    format!("func.func @main() -> i32 {{\n  %0 = arith.constant {number} : i32\n  return %0 : i32\n}}")
}

/// An ONNX model whose result is two floats from the file `data`.
fn model_with_external_data() -> Vec<u8> {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let location = [field(1, b"location"), field(2, b"data")].concat();
    let weight = [vec![1 << 3, 2, 2 << 3, 1, 14 << 3, 1], field(8, b"w"), field(13, &location)].concat();
    let node = [field(1, b"w"), field(2, b"y"), field(4, b"Identity")].concat();
    let graph = [field(1, &node), field(5, &weight), field(12, &field(1, b"y"))].concat();
    [vec![1 << 3, 10], field(7, &graph), field(8, &[2 << 3, 17])].concat()
}

struct Cached(Workspace);

impl Cached {
    fn of(program: &str) -> Self {
        let cached = Self(Workspace(tempfile::tempdir().unwrap()));
        cached.write("model.mlir", program);
        cached
    }

    /// The file keeps one time of modification, so only its content can tell of a change.
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        File::open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }

    /// Requires a success that says `status`, and returns standard output and standard error.
    #[track_caller]
    fn says(&self, line: &str, status: &str) -> (String, String) {
        let output = self.0.tilery(&format!("{ON} {line} -v"));
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success() && errors.contains(status), "{line}\nshould say: {status}\n{errors}");
        (out, errors)
    }

    /// Requires a miss and then a hit, which print the same. Returns standard output and standard error.
    #[track_caller]
    fn misses_once(&self, line: &str) -> (String, String) {
        let (first, second) = (self.says(line, KEPT), self.says(line, FOUND));
        let but_status = |text: &str| text.lines().filter(|line| !line.contains("the cache")).collect::<String>();
        assert_eq!((&first.0, but_status(&first.1)), (&second.0, but_status(&second.1)));
        second
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let paths = self.0.path("cache/modules").read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.filter(|path| path.to_str().unwrap().ends_with(extension)).collect()
    }

    fn shell(&self, script: &str) -> String {
        let script = format!("export {ON}; {script}");
        let mut shell = Command::new("bash");
        let output =
            shell.args(["-ec", &script, env!("CARGO_BIN_EXE_tilery")]).current_dir(&self.0.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{script}\n{text}");
        text
    }
}

#[test]
fn the_suite_runs_without_it() {
    assert!(Cached::of("").0.succeed("cache").ends_with("the cache is off\n"));
}

#[test]
fn content_and_options_choose_the_module() {
    let cached = Cached::of(&constant(1));
    assert_eq!(cached.misses_once("run model.mlir").0, "output0: i32=1\n");
    cached.says("check model.mlir --threads=1", FOUND);
    cached.says("bench model.mlir --seconds=0", FOUND);
    cached.says("run model.mlir --no-native-code", KEPT);
    cached.says("run model.mlir --disable-pass=iree-flow-initialize-empty-tensors", KEPT);

    cached.write("model.mlir", constant(2));
    assert!(!cached.says("run model.mlir --no-cache", "").1.contains("cache"));
    assert_eq!(cached.misses_once("run model.mlir").0, "output0: i32=2\n");
    assert!(!cached.says("run model.mlir --no-cache", "").1.contains("cache"));
    cached.write("model.mlir", constant(1));
    assert_eq!(cached.says("run model.mlir", FOUND).0, "output0: i32=1\n");
}

#[test]
fn another_build_or_linker_does_not_share_modules() {
    let cached = Cached::of(&constant(1));
    cached.write("lld", "one");
    cached.says("run model.mlir --target=vmvx", KEPT);
    cached.misses_once("TILERY_LLD=lld run model.mlir --target=vmvx");
    cached.write("lld", "two");
    cached.says("TILERY_LLD=lld run model.mlir --target=vmvx", KEPT);
    cached.says("TILERY_LLVM=absent run model.mlir --target=vmvx", KEPT);

    // Beside the original, where programs may be run.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let copy = folder.path().join("tilery");
    assert!(cached.shell(&format!("cp \"$0\" {copy:?}; {copy:?} run model.mlir --target=vmvx -v")).contains(KEPT));
}

#[test]
fn external_data_counts_wherever_it_lies() {
    let cached = Cached::of("");
    let data = |first: f32| [first, 2.0].map(f32::to_le_bytes).concat();
    for (folder, first) in [("a", 1.0), ("b", 3.0)] {
        cached.write(&format!("{folder}/model.onnx"), model_with_external_data());
        cached.write(&format!("{folder}/data"), data(first));
    }
    let both = cached.shell("TILERY_CACHE_DIR=$PWD/cache; for it in a b; do (cd $it; \"$0\" run model.onnx); done");
    assert_eq!(both, "y: 2xf32=1 2\ny: 2xf32=3 2\n");

    assert_eq!(cached.misses_once("run a/model.onnx").0, "y: 2xf32=1 2\n");
    cached.write("a/data", data(3.0));
    assert_eq!(cached.misses_once("run a/model.onnx").0, "y: 2xf32=3 2\n");
    fs::remove_file(cached.0.path("a/data")).unwrap();
    cached.0.refuse(&format!("{ON} run a/model.onnx"), 1, "data file");
    symlink("../b/data", cached.0.path("a/data")).unwrap();
    cached.0.refuse(&format!("{ON} run a/model.onnx"), 1, "outside the model's folder");
}

#[test]
fn imported_parameters_count_and_so_does_their_folder() {
    let (cached, line) = (Cached::of(WEIGHT), "run model.mlir --parameters=weights");
    cached.shell("mkdir weights; \"$0\" params create w=2xf32=5 -o weights/a.safetensors");
    assert_eq!(cached.misses_once(line).0, "output0: 2xf32=5 5\n");
    cached.0.succeed("params create w=2xf32=6 -o weights/a.safetensors");
    assert_eq!(cached.misses_once(line).0, "output0: 2xf32=6 6\n");
    cached.0.succeed("params create other=2xf32=7 -o weights/b.safetensors");
    cached.says(line, KEPT);
}

#[test]
fn an_object_counts_and_so_does_one_that_comes_to_hide_it() {
    let cached = Cached::of(include_str!("../compile/external/kernels.mlir"));
    cached.write("kernels.c", include_str!("../compile/external/kernels.c"));
    cached.write("first/tilery_kernel.h", include_str!("../../../../examples/kernel/tilery_kernel.h"));
    let build = "cc -c -O1 -fPIC -ffreestanding -fno-stack-protector -Ifirst kernels.c";
    cached.shell(&format!("{build} -DSTEP=1 -o ones.o; {build} -DSTEP=10 -o tens.o"));
    let line = "run model.mlir --object-path=first --function=run --input=3xf32=1 --input=2";
    assert!(cached.misses_once(line).0.starts_with("output0: 3xf32=3 3 3\n"));
    cached.shell("cp tens.o first/ones.o");
    assert!(cached.says(line, KEPT).0.starts_with("output0: 3xf32=21 21 21\n"));
}

#[test]
fn warnings_are_repeated_and_other_output_is_made_anew() {
    let cached = Cached::of(
        "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
           %0 = arith.addf %x, %x : tensor<4xf32>
           return %0 : tensor<4xf32>
         }",
    );
    let (spec, line) = (include_str!("../../../../tests/tuning/poor.txt"), "model.mlir --input=4xf32=1");
    cached.write("spec.mlir", spec);
    let tuned = format!("run {line} --tuning-spec=spec.mlir");
    assert!(cached.misses_once(&tuned).1.contains("warning: "));

    let prints = "transform.print {name = \"hello\"}\n    %0 = transform.foreach_match";
    cached.write("spec.mlir", spec.replace("%0 = transform.foreach_match", prints));
    for _ in 0..2 {
        assert!(cached.says(&tuned, "is not cached").1.contains("[[[ hello ]]]"));
    }
    cached.write("spec.mlir", spec);
    let piped = cached.shell(&format!("\"$0\" run {line} -v --tuning-spec=<(cat spec.mlir)"));
    assert!(piped.contains("cannot be checked for changes") && piped.contains("=2 2 2 2"), "{piped}");

    let report = format!("bench {line} --tuning-spec=spec.mlir --seconds=0 --report=page.html");
    assert!(!cached.says(&report, "").1.contains(FOUND));
}

#[test]
fn a_damaged_entry_is_replaced() {
    let cached = Cached::of(&constant(123_456_789));
    cached.says("run model.mlir", KEPT);
    let flips_the_result = |bytes: &mut Vec<u8>| {
        let place = bytes.windows(4).position(|word| word == 123_456_789u32.to_le_bytes()).unwrap();
        bytes[place] ^= 1;
    };
    let flips_the_checksum = |bytes: &mut Vec<u8>| bytes[0] ^= 1;
    type Damage = fn(&mut Vec<u8>);
    let damages: [(&str, Damage); 4] =
        [(".vmfb", flips_the_result), (".vmfb", Vec::clear), (".record", flips_the_checksum), (".record", Vec::clear)];
    for (extension, damage) in damages {
        let [path] = &cached.files(extension)[..] else { panic!("there should be one {extension}") };
        let mut bytes = fs::read(path).unwrap();
        damage(&mut bytes);
        fs::write(path, bytes).unwrap();
        assert_eq!(cached.misses_once("run model.mlir").0, "output0: i32=123456789\n");
    }
}

#[test]
fn the_least_recently_used_module_goes_first_and_foreign_files_stay() {
    let cached = Cached::of("");
    // Each takes a block for its module, and one for its record.
    let run = |number: usize, status: &str| {
        cached.write("model.mlir", constant(number));
        cached.says("TILERY_CACHE_SIZE=16K run model.mlir", status);
    };
    run(1, KEPT);
    let abandoned = format!("cache/modules/{}.vmfb123.part", "0".repeat(64));
    cached.write(&abandoned, "");
    cached.write("cache/modules/mine.vmfb", "");
    [(2, KEPT), (1, FOUND), (3, KEPT), (1, FOUND), (2, KEPT)].into_iter().for_each(|(number, it)| run(number, it));
    assert!(!cached.0.path(&abandoned).exists());
    assert!(cached.0.succeed(&format!("{ON} cache")).contains("2 modules, 16.4 kB"));
    cached.says("TILERY_CACHE_SIZE=1K run model.mlir --target=vmvx", "larger than TILERY_CACHE_SIZE allows");

    assert_eq!(cached.0.succeed(&format!("{ON} cache clear")), "removed 2 modules, 16.4 kB\n");
    assert_eq!(cached.files(""), [cached.0.path("cache/modules/mine.vmfb")]);
}

#[test]
fn writers_readers_and_evictors_may_race() {
    let cached = Cached::of("");
    (0..3).for_each(|number| cached.write(&format!("{number}.mlir"), constant(number)));
    std::thread::scope(|scope| {
        for worker in 0..4 {
            let cached = &cached;
            scope.spawn(move || {
                for number in (0..5).map(|step| (worker + step) % 3) {
                    let (out, _) = cached.says(&format!("TILERY_CACHE_SIZE=16K run {number}.mlir"), "cache");
                    assert_eq!(out, format!("output0: i32={number}\n"));
                    if worker == 0 && number == 1 {
                        cached.0.succeed(&format!("{ON} cache clear"));
                    }
                }
            });
        }
    });
    assert!(cached.files("").len() <= 4 && cached.files(".part").is_empty());
}

#[test]
fn it_is_private_and_never_fails_a_run() {
    let cached = Cached::of(&constant(1));
    cached.says("TILERY_CACHE_DIR=model.mlir run model.mlir", "cannot write into");
    cached.says("TILERY_CACHE_SIZE=lots run model.mlir", "warning: the cache is not used: TILERY_CACHE_SIZE is 'lots'");
    cached.0.refuse("TILERY_CACHE_SIZE=lots cache", 2, "a whole number of bytes");
    assert!(cached.shell("ulimit -f 0; \"$0\" run model.mlir --target=vmvx -v").contains("is not cached"));
    assert!(cached.files("").is_empty());

    assert!(cached.shell("umask 0; \"$0\" run model.mlir -v").contains(KEPT));
    let folder = cached.0.path("cache/modules");
    for path in cached.files("").iter().chain([&folder]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
    fs::set_permissions(folder, Permissions::from_mode(0o777)).unwrap();
    assert!(!cached.says("run model.mlir", "another user can write").1.contains(FOUND));

    let usual = cached
        .shell("unset TILERY_CACHE_DIR; XDG_CACHE_HOME=/x \"$0\" cache dir; XDG_CACHE_HOME= HOME=/h \"$0\" cache dir");
    assert_eq!(usual, "/x/tilery/modules\n/h/.cache/tilery/modules\n");
}
