use crate::Workspace;
use std::fs;

const CUBE: &str = "run model.vmfb --function=cube";

/// A file of format 2.0.
fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x02\x00", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn written_files_have_numpys_layout() {
    let workspace = Workspace::new();
    for name in ["out.npy", "out.bin"] {
        workspace.succeed(&format!("{CUBE} --input='1x2x1xi16=1 -2' --output=@{name}"));
    }
    let header = format!("{:117}\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (1,2,1,), }");
    let expected = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[1, 0, 254, 255]].concat();
    assert_eq!(fs::read(workspace.path("out.npy")).unwrap(), expected);
    assert_eq!(workspace.succeed(&format!("{CUBE} --input=1x1x2xi16=@out.bin")), "output0: 1x1x2xi16=[[1 -2]]\n");
}

#[test]
fn column_major_and_big_endian_files_are_read() {
    let workspace = Workspace::new();
    let data: Vec<u8> = (0..12i16).flat_map(i16::to_be_bytes).collect();
    fs::write(workspace.path("in.npy"), npy("{'shape': (2, 3, 2), 'fortran_order': True, 'descr': '>i2'}", &data))
        .unwrap();
    let expected = "output0: 2x3x2xi16=[[0 6][2 8][4 10]][[1 7][3 9][5 11]]\n";
    assert_eq!(workspace.succeed(&format!("{CUBE} --input=@in.npy")), expected);
}

#[test]
fn bad_files_are_explained() {
    let workspace = Workspace::new();
    let header = |descr: &str, shape: &str| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
    for (bytes, message) in [
        (npy(&header("'<i2'", "(1, 1, 2)"), &[0; 3]), "in.npy: the file is truncated"),
        (npy(&header("'<i2'", "(99999999999, 99999999999)"), &[]), "the file is truncated"),
        (npy(&header("'<U5'", "(1,)"), &[0; 20]), "it holds NumPy's '<U5'"),
        (npy(&header("[('a', '<i2')]", "(1,)"), &[0; 2]), "it holds NumPy's 'records'"),
        (npy(&header("'<i2'", "(-1,)"), &[]), "its header is damaged"),
        (b"1, 2, 3, 4, 5".to_vec(), "this is not a .npy file"),
    ] {
        fs::write(workspace.path("in.npy"), bytes).unwrap();
        workspace.refuse(&format!("{CUBE} --input=@in.npy"), 1, message);
    }
}

#[test]
fn a_failed_call_leaves_an_earlier_output_alone() {
    let workspace = Workspace::new();
    fs::write(workspace.path("out.npy"), "earlier").unwrap();
    workspace.refuse(&format!("{CUBE} --input=1xi16 --output=@out.npy"), 1, "must be ?x?x?xi16");
    assert_eq!(fs::read(workspace.path("out.npy")).unwrap(), b"earlier");
}

#[test]
fn types_that_numpy_lacks_are_raw_bytes_or_wider_integers() {
    let types = "tensor<2xf8E4M3FN>, tensor<2xsi4>";
    let workspace = Workspace::of(&format!(
        "func.func @main(%x: tensor<2xf8E4M3FN>, %y: tensor<2xsi4>) -> ({types}) {{ return %x, %y : {types} }}"
    ));
    let file = |descr: &str, data: &[u8]| {
        let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': (2,)}}");
        fs::write(workspace.path(&format!("{descr}.npy")), npy(&header, data)).unwrap();
    };
    file("V1", &[0x38, 0x0f]);
    let printed = "output0: 2xf8E4M3FN=1 0.029296875\noutput1: 2xsi4=-8 -1\n";
    assert_eq!(workspace.succeed("run model.vmfb --input=@V1.npy --input=@V1.npy"), printed);
    workspace.succeed("run model.vmfb --input=@V1.npy --input=@V1.npy --output=@x.npy --output=@y.npy");
    assert!(fs::read(workspace.path("y.npy")).unwrap().ends_with(&[-8i8 as u8, 0xff]));
    assert_eq!(workspace.succeed("run model.vmfb --input=@x.npy --input=@y.npy"), printed);
    file("i1", &[7, 8]);
    workspace.refuse("run model.vmfb --input=@V1.npy --input=@i1.npy", 1, "holds 8, which is not a value of si4");
    workspace.refuse("run model.vmfb --input=@i1.npy --input=@V1.npy", 1, "must be 2xf8E4M3FN");
}
