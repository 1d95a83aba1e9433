use crate::Workspace;

const SWAP: &str = "run model.vmfb --function=swap";

#[test]
fn literals_are_read_in_each_form() {
    let workspace = Workspace::new();
    for (inputs, first, second) in [
        ("--input='2x2xf32=[1 2.5][-inf nan]' --input=2xi8=-128,255", "-128 -1", "2x2xf32=[1 2.5][-inf NaN]"),
        ("--input=right=2xui8=7 --input=1x2xf32", "7 7", "1x2xf32=[0 0]"),
        ("--input='right=1 2' --input=left=0x2xf32=", "1 2", "0x2xf32="),
        (
            "--input=200x2xf32=1e-3 --input=3",
            "3 3",
            "200x2xf32=0.001 0.001 0.001 0.001 0.001 0.001 ... 0.001 0.001 0.001 0.001 0.001 0.001",
        ),
    ] {
        assert_eq!(workspace.succeed(&format!("{SWAP} {inputs}")), format!("first: 2xi8={first}\nsecond: {second}\n"));
    }
    assert_eq!(
        workspace.succeed(&format!("{SWAP} --input=200x2xf32 --input=3 --output= --output=-")).matches("[0 0]").count(),
        200
    );
}

#[test]
fn each_type_is_read_printed_written_and_read_again() {
    let workspace = Workspace::new();
    let call = |flags: &str| workspace.succeed(&format!("run model.vmfb --function=others {flags}"));
    let literals =
        "--input='3xi1=1 false true' --input=65504 --input=1xbf16=257 --input=-9007199254740993 --input=f64=0.1";
    let printed = "output0: 3xi1=1 0 1\noutput1: f16=65504\noutput2: 1xbf16=256\noutput3: i64=-9007199254740993\noutput4: f64=0.1\n";
    assert_eq!(call(literals), printed);
    let files = |flag: &str| (0..5).map(|index| format!(" --{flag}=@{index}.npy")).collect::<String>();
    assert_eq!(call(&format!("{literals}{}", files("output"))), "");
    assert_eq!(call(&files("input")), printed);
}

#[test]
fn a_wrong_input_is_named() {
    let workspace = Workspace::new();
    for (inputs, message) in [
        ("--input=2x3xf32 --input=2xi8", "the input 'left' must be ?x2xf32, but it is 2x3xf32"),
        ("--input=2x2xf32 --input=2xi16", "the input 'right' must be 2xi8, but it is 2xi16"),
        ("--input=right=2xi8", "add an --input for left: ?x2xf32"),
        ("--input=1 --input=2 --input=3", "swap takes 2 inputs, but got 3"),
        ("--input=middle=2xi8", "swap has no input 'middle'"),
        ("--input=right=1 --input=right=2", "the input 'right' is given twice"),
        ("--input='1x2xf32=1 2 3' --input=0", "the input 'left': 1x2xf32 needs 2 numbers, but 3 are given"),
        ("--input=1x2xf32 --input=256", "the input 'right': '256' is not a value of i8"),
        ("--input=1x2xf33=0 --input=0", "'f33' is not an element type"),
        ("--input=?x2xf32=0 --input=0", "'?' in ?x2xf32 is not a size"),
        ("--input='1 2' --input=0", "'1 2' needs a type"),
        ("--input=99999999999x99999999999xf32 --input=0", "is too large"),
        ("--input=x.npy --input=0", "write @x.npy"),
        ("--input=@x.npy --input=0", "the input 'left': cannot read x.npy"),
        ("--input=1x2xf32 --input=0 --output=@a.npy", "swap has 2 results, but --output is given 1 time"),
    ] {
        workspace.refuse(&format!("{SWAP} {inputs}"), 1, message);
    }
}

#[test]
fn results_are_compared_with_the_expected_ones() {
    let workspace = Workspace::new();
    let line = |first: &str, second: &str| {
        format!(
            "{SWAP} --input='2x2xf32=1 nan 100 inf' --input=-1 --expected_output='{first}' --expected_output='{second}'"
        )
    };
    workspace.succeed(&line("2xui8=255", "2x2xf32=1 nan 100.05 inf"));
    workspace.succeed(&line("-1", "(ignored)"));
    workspace.refuse(
        &(line("-1", "2x2xf32=1 nan 100.05 inf") + " --rtol=0 --atol=0"),
        1,
        "100, but 100.05 was expected",
    );
    for (first, second, message) in [
        ("-1 0", "(ignored)", "the result 'first' differs in 1 of 2 numbers, first at [1]: -1, but 0 was expected"),
        ("-1", "2x2xf32=1 nan 101 inf", "'second' differs in 1 of 4 numbers, first at [1, 0]"),
        ("-1", "2x2xf32=nan 1 inf -inf", "differs in 4 of 4 numbers"),
        ("-1", "4xf32=1 nan 100 inf", "the result 'second' is 2x2xf32, but 4xf32 was expected"),
    ] {
        workspace.refuse(&line(first, second), 1, message);
    }
}
