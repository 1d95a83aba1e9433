use super::{SWAP, SWAPPED};
use crate::Workspace;
use std::fs;
use tilery_npy::npz::{self, Archive};
use tilery_runtime::Tensor;

#[test]
fn archives_and_onnx_tensors_are_inputs() {
    let workspace = Workspace::with_saved_tensors();
    workspace.save("no_ending", include_bytes!("left.pb"));
    for inputs in [
        "--input=@named.npz",
        "--input=@ordered.npz",
        "--input=right=@named.npz --input=@ordered.npz:arr_0",
        "--input=@left.pb --input=@right.pb",
        "--input=right=@right.pb --input=@no_ending",
    ] {
        assert_eq!(workspace.succeed(&format!("{SWAP} {inputs}")), SWAPPED, "{inputs}");
    }
    workspace.succeed("params create left=@named.npz b=@ordered.npz:arr_1 c=@left.pb -o w.safetensors");
    workspace.succeed("params extract w.safetensors -o w");
    for left in ["left", "c"] {
        assert_eq!(workspace.succeed(&format!("{SWAP} --input=@w/{left}.npy --input=@w/b.npy")), SWAPPED);
    }
}

#[test]
fn results_go_to_them_and_are_compared_with_them() {
    let workspace = Workspace::with_saved_tensors();
    let run = |flags: &str| workspace.succeed(&format!("{SWAP} --input=@named.npz {flags}"));
    let names = |file| Archive::new(fs::read(workspace.path(file)).unwrap()).unwrap().names();
    run("--output=@all.npz");
    assert_eq!(names("all.npz"), ["first", "second"]);
    run("--expected_output=@all.npz");
    let others = format!("{SWAP} --input=2x2xf32=1 --input=@right.pb --expected_output=@all.npz");
    workspace.refuse(&others, 1, "the result 'second' differs in 3 of 4");
    run("--output=@again.npz:right --output=@again.npz:left");
    assert_eq!(workspace.succeed(&format!("{SWAP} --input=@again.npz")), SWAPPED);
    run("--output= --output=@one.npz");
    run("--expected_output=@one.npz --expected_output=@right.pb");
    workspace.refuse(&format!("{SWAP} --input=@named.npz --expected_output=@one.npz"), 1, "has 2 results");
    run("--output=@first.pb --output=@second.pb");
    assert_eq!(fs::read(workspace.path("first.pb")).unwrap(), b"\x08\x02\x10\x03\x42\x05first\x4a\x02\x05\xfa");
    assert_eq!(workspace.succeed(&format!("{SWAP} --input=@second.pb --input=@first.pb")), SWAPPED);
}

#[test]
fn narrow_elements_share_bytes_in_an_onnx_tensor() {
    let workspace = Workspace::of("func.func @main(%x: tensor<3xsi4>) -> tensor<3xsi4> { return %x : tensor<3xsi4> }");
    workspace.succeed("run model.vmfb '--input=1 -2 3' --output=@x.pb");
    assert!(fs::read(workspace.path("x.pb")).unwrap().ends_with(b"\x4a\x02\xe1\x03"));
    assert_eq!(workspace.succeed("run model.vmfb --input=@x.pb"), "output0: 3xsi4=1 -2 3\n");
}

#[test]
fn the_order_of_arrays_is_not_guessed() {
    let workspace = Workspace::with_saved_tensors();
    let archive = |name: &str, arrays: &[(&str, &Tensor)]| {
        let mut bytes = Vec::new();
        npz::write(arrays, &mut bytes).unwrap();
        workspace.save(name, bytes);
    };
    let (left, right) = (Tensor::from_slice(&[2, 2], &[1f32, 2., 3., 4.]), Tensor::from_slice(&[2], &[5i8, -6]));
    let (left, right) = (left.unwrap(), right.unwrap());
    archive("numbered.npz", &[("arr_10", &right), ("arr_9", &left)]);
    assert_eq!(workspace.succeed(&format!("{SWAP} --input=@numbered.npz")), SWAPPED);
    archive("other.npz", &[("a", &left), ("b", &right)]);
    let mut damaged = include_bytes!("ordered.npz").to_vec();
    let last = damaged.windows(2).position(|pair| pair == [5, 0xfa]).unwrap();
    damaged[last] = 4;
    workspace.save("damaged.npz", &damaged);
    workspace.save("cut.npz", &damaged[..last]);
    workspace.save("cut.pb", &include_bytes!("left.pb")[..20]);
    for (inputs, message) in [
        ("@other.npz", "other.npz has the arrays a, b, but none of left, right"),
        ("@other.npz:c --input=@right.pb", "it has no array 'c', but a, b"),
        ("@named.npz --input=left=@left.pb", "the input 'left' is given twice"),
        ("@damaged.npz", "its array 'arr_1'"),
        ("@cut.npz", "cut.npz: the archive is truncated"),
        ("@cut.pb --input=@right.pb", "truncated"),
        ("named.npz --input=@right.pb", "write @named.npz"),
    ] {
        workspace.refuse(&format!("{SWAP} --input={inputs}"), 1, message);
    }
}

#[test]
fn every_version_and_shape_of_npy_is_read() {
    let read = |version: u8, descr: &str, order: &str, shape: &str, data: &[u8]| {
        let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
        let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
        let file = [tilery_npy::MAGIC, &[version, 0], length, header.as_bytes(), data].concat();
        tilery_npy::read(&mut &file[..], Some(file.len() as u64), None).map_or_else(|why| why, |it| format!("{it:#}"))
    };
    for version in 1..=3 {
        assert_eq!(read(version, ">i2", "True", "()", &[1, 2]), "si16=258");
        assert_eq!(read(version, "|u1", "True", "(2L, 2L)", &[1, 2, 3, 4]), "2x2xui8=[1 3][2 4]");
        assert!(read(version, ">f8", "True", "(3, 0)", &[]).starts_with("3x0xf64="));
    }
    assert_eq!(read(1, "|b1", "False", "(2,)", &[0, 2]), read(1, "|b1", "False", "(2,)", &[0, 1]));
    assert!(read(4, "<f4", "False", "()", &[0; 4]).contains("version 4"));
    assert!(read(1, "<f4", "1", "()", &[0; 4]).contains("damaged"));
    assert!(read(1, "<f4", "False", &format!("({})", "1,".repeat(129)), &[0; 4]).contains("129 dimensions"));
}
