//! `tilery params convert`

use super::*;

const MATRIX: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

#[test]
fn a_tour_of_the_formats_gives_the_same_file() {
    let workspace = Workspace::new();
    workspace.succeed("params convert floats.safetensors -o first.safetensors");
    workspace.succeed("params convert first.safetensors -o a.irpa");
    workspace.succeed("params convert a.irpa --shard-size=3kB -o b.gguf");
    workspace.succeed("params convert b-00001-of-00006.gguf --shard-size=4KiB -o c.safetensors.index.json");
    let last = workspace.tilery("params convert c.safetensors.index.json --format=safetensors -o -").stdout;
    assert!(last == workspace.read("first.safetensors"));
    assert_eq!(workspace.listing("c.safetensors.index.json")["files"].as_array().unwrap().len(), 5);
}

#[test]
fn inputs_are_merged_selected_renamed_and_stripped() {
    let workspace = Workspace::new();
    workspace.succeed("params create matrix=2xf32=7 extra=i8 -o more.gguf");
    workspace.refuse(
        "params convert blocks.gguf more.gguf -o a.irpa",
        1,
        "'matrix' is in both blocks.gguf and more.gguf",
    );
    workspace.succeed(
        "params convert blocks.gguf more.gguf --last-wins --select='Q4_*' --select=matrix --exclude='*_K' \
         --strip=Q4_1 --rename=Q4_0=first --rename='Q*_*=q.*.*' --metadata=u8=none -o a.irpa",
    );
    assert_eq!(workspace.types("a.irpa"), "first:2x32xQ4_0 matrix:2xf32 q.4.1:2x32xQ4_1~");
    assert_eq!(workspace.floats("a.irpa matrix"), [7.0, 7.0]);
    assert_eq!(workspace.floats("a.irpa q.4.1"), [0.0; 64]);
    let metadata = &workspace.listing("a.irpa")["metadata"];
    assert_eq!([&metadata["u8"], &metadata["i8"]], [&json!("none"), &json!(-128)]);
    assert!(metadata["general.alignment"].is_null());

    workspace.succeed("params convert --strip a.irpa --no-metadata -o b.irpa");
    assert_eq!(workspace.types("b.irpa"), "first:2x32xQ4_0~ matrix:2xf32~ q.4.1:2x32xQ4_1~");
    assert_eq!(workspace.listing("b.irpa")["metadata"], json!({}));
}

#[test]
fn the_output_may_be_an_input() {
    let workspace = Workspace::new();
    workspace.succeed("params convert floats.safetensors --type=f64 -o floats.safetensors");
    assert_eq!(workspace.floats("floats.safetensors matrix"), MATRIX);
    let (index, before) = ("m.safetensors.index.json", workspace.floats("floats.safetensors Q6_K"));
    workspace.succeed(&format!("params convert floats.safetensors --shard-size=20kB -o {index}"));
    workspace.succeed(&format!("params convert {index} --rename='*=x.*' --shard-size=20kB -o {index}"));
    assert_eq!(workspace.floats(&format!("{index} x.Q6_K")), before);
}

#[test]
fn no_shard_is_replaced_if_a_later_one_fails() {
    let workspace = Workspace::new();
    workspace.succeed("params create a=f32=1 b=f32=2 --shard-size=4 -o m.safetensors.index.json");
    workspace.refuse(
        "params create a=f32=3 __metadata__=f32 --shard-size=4 -o m.safetensors.index.json",
        1,
        "reserves",
    );
}

#[test]
fn blocks_are_dequantised_as_the_gguf_package_does() {
    let workspace = Workspace::new();
    workspace.succeed("params convert blocks.gguf --type=f32 -o ours.safetensors");
    assert_eq!(workspace.types("ours.safetensors"), workspace.types("floats.safetensors"));
    for parameter in workspace.listing("blocks.gguf")["parameters"].as_array().unwrap() {
        let of = |file| workspace.floats(&format!("{file} {}", parameter["name"]));
        assert_eq!(of("ours.safetensors"), of("floats.safetensors"), "{parameter}");
    }
    // A scale of 2, a sum that plays no part, and codes of -1.
    fs::write(workspace.path("block.bin"), [&[0, 0x40, 9, 9][..], &[0xff; 32]].concat()).unwrap();
    workspace.succeed("params create q=32xQ8_1=@block.bin -o q.gguf");
    assert_eq!(workspace.floats("q.gguf q"), [-2.0; 32]);
}

#[test]
fn floats_are_rounded_with_a_warning_and_integers_left_alone() {
    let workspace = Workspace::new();
    workspace.succeed(
        "params create 'a=3xf32=2049 1e6 nan' 'b=3xf4E2M1FN=0.5 -6 3' i=2xi32 k=20000xf8E5M2=-3 \
         --splat s=1000xbf16=1.5 -o a.irpa",
    );
    let printed = workspace.succeed("params convert a.irpa --type=k=f64 --type=f16 -o b.irpa");
    assert!(printed.contains("rounds 2 of the values") && printed.contains("are infinite in a\n"), "{printed}");
    assert_eq!(workspace.types("b.irpa"), "a:3xf16 b:3xf16 i:2xi32 k:20000xf64 s:1000xf16~");
    assert_eq!(format!("{:?}", workspace.floats("b.irpa a")), "[2048.0, inf, NaN]");
    assert_eq!(workspace.floats("b.irpa b"), [0.5, -6.0, 3.0]);
    assert!(workspace.floats("b.irpa k") == [-3.0; 20000] && workspace.floats("b.irpa s") == [1.5; 1000]);
    assert!(!workspace.succeed("params convert b.irpa --type=f32 -o c.irpa").contains("warning"));
}

#[test]
fn slips_are_refused_and_nothing_is_lost() {
    let workspace = Workspace::new();
    workspace.succeed("params create grid=256xIQ2_XS --splat vast=1000000000x1000000000xf32 -o odd.irpa");
    for (flags, status, message) in [
        ("blocks.gguf -o floats.safetensors", 1, "safetensors cannot hold Q4_0 (2x32xQ4_0)"),
        ("blocks.gguf --select=Q4 -o iree.irpa", 1, "no parameter matches 'Q4'"),
        ("blocks.gguf --rename='Q4_*=q' -o iree.irpa", 1, "'Q4_0' and 'Q4_1' would both be named 'q'"),
        ("blocks.gguf --rename='a=*' -o iree.irpa", 2, "more stars"),
        ("blocks.gguf --type=i8 -o iree.irpa", 2, "f16, bf16, f32 or f64"),
        ("blocks.gguf -o out.bin", 2, "says no format"),
        ("blocks.gguf --format=gguf -o out.irpa", 2, "disagree"),
        ("blocks.gguf --shard-size=1kB -o out.irpa", 2, "cannot have shards"),
        ("blocks.gguf -o absent/out.irpa", 1, "its folder does not exist"),
        ("iree.irpa --type=f16 -o out.irpa", 1, "does not say of which type 'untyped' is"),
        ("odd.irpa --type=f16 -o out.irpa", 1, "'grid' is IQ2_XS, which cannot be converted"),
    ] {
        workspace.refuse(&format!("params convert {flags}"), status, message);
    }
    if cfg!(target_os = "linux") {
        workspace.refuse("params convert odd.irpa -o out.gguf", 1, "its disk has");
    }
    assert!(workspace.succeed("params convert iree.irpa -o out.gguf").contains("written as bytes: untyped (24xsi8)"));
}
