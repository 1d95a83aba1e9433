//! `tilery params create` and `extract`

use super::*;

fn npy(descr: &str, column_major: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {column_major}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn literals_and_splats() {
    let workspace = Workspace::new();
    workspace.succeed(
        "params create 'a=2x2xf16=[1 2][3 4]' b=3xi16=-2 c=2xi1 'd=complex<f32>=1 0' 'e=5xui2=1 2 3 0 3' f=0x4xf32=1 \
         --splat g=4xi4=-1 -o a.irpa",
    );
    assert_eq!(workspace.types("a.irpa"), "a:2x2xf16 b:3xi16 c:2xi1 d:complex<f32> e:5xui2 f:0x4xf32 g:4xi4~");
    assert_eq!(workspace.floats("a.irpa a"), [1.0, 2.0, 3.0, 4.0]);
    let bytes = ["b", "c", "d", "e", "f", "g"].map(|name| workspace.bytes(&format!("a.irpa {name}")));
    let one = [0, 0, 0x80, 0x3f, 0, 0, 0, 0];
    assert_eq!(bytes, [&[0xfe, 0xff].repeat(3)[..], &[0, 0], &one, &[0b00_11_10_01, 3], &[], &[0xff, 0xff]]);
}

#[test]
fn arrays_go_in_and_come_out() {
    let workspace = Workspace::new();
    fs::write(workspace.path("odd.npy"), npy(">i2", "True", "2, 2", &[0, 1, 0, 3, 0, 2, 0, 4])).unwrap();
    fs::write(workspace.path("small.npy"), npy("|i1", "False", "3,", &[1, 0xf8, 7])).unwrap();
    workspace.succeed("params extract blocks.gguf matrix -o m.npy");
    workspace.succeed("params create m=@m.npy odd=@odd.npy ../up=3xsi4=@small.npy h=2xbf16=1 -o a.irpa");
    assert_eq!(workspace.floats("a.irpa m"), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(workspace.bytes("a.irpa odd"), [1, 0, 2, 0, 3, 0, 4, 0]);
    assert_eq!(workspace.bytes("a.irpa ../up"), [0x81, 7]);

    workspace.succeed("params extract a.irpa -o arrays");
    assert_eq!(workspace.path("arrays").read_dir().unwrap().count(), 4);
    assert_eq!(workspace.read("arrays/m.npy"), workspace.read("m.npy"));
    workspace.succeed("params create up=@arrays/%2E.%2Fup.npy h=@arrays/h.npy -o b.safetensors");
    assert_eq!(workspace.types("b.safetensors"), "h:2xbf16 up:3xsi8");
    assert_eq!(workspace.bytes("b.safetensors up"), [1, 0xf8, 7]);
}

#[test]
fn bad_values_are_named() {
    let workspace = Workspace::new();
    fs::write(workspace.path("x.npy"), npy("|i1", "False", "3,", &[1, 2, 9])).unwrap();
    fs::write(workspace.path("cut.npy"), npy("|i1", "False", "3,", &[1, 2])).unwrap();
    for (values, status, message) in [
        ("w", 2, "write NAME=VALUE"),
        ("w=f32 w=f32", 2, "'w' is given twice"),
        ("w=1", 1, "the parameter 'w': '1' needs a type"),
        ("w=x.npy", 1, "write @x.npy"),
        ("'w=3xf32=1 2'", 1, "needs 3 numbers"),
        ("w=3xi8=300", 1, "'300' is not a value of i8"),
        ("w=9999999999x9999999999xf32", 1, "too large"),
        ("w=32xQ4_0=1", 1, "can only be zeros"),
        ("--splat 'w=2xf32=1 2'", 1, "a splat is one number"),
        ("w=@cut.npy", 1, "cut.npy: the file is truncated"),
        ("w=4xi8=@x.npy", 1, "x.npy holds 3xsi8, not 4xi8"),
        ("w=3xsi4=@x.npy", 1, "x.npy: it holds 9"),
        ("w=3xi8=@blocks.gguf", 1, "has 3328 bytes, but 3xi8 takes 3"),
        ("w=4096xi8=@iree.irpa", 2, "would replace the input"),
    ] {
        workspace.refuse(&format!("params create {values} -o iree.irpa"), status, message);
    }
    workspace.refuse("params extract blocks.gguf -o x.npy", 1, "holds one parameter, but 14 are chosen");
    workspace.refuse("params extract blocks.gguf -o arrays", 1, "'Q4_0' is Q4_0, which NumPy does not have");
}
