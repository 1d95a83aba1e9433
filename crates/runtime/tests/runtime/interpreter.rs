use crate::assemble::{assemble, run, shown, start};
use tilery_runtime::Value::{F32, F64, I32, I64};

pub const SUM_TO_N: &str = "
    const.i64.zero i2  br 1 (i0 i4)
  ^ cond_br i4 2 () 3 (i2 i6 i3 i7)
  ^ ext.i32.i64.s i4 i8  mul.i64 i8 i8 i8  add.i64 i2 i8 i2  const.i32 1 i5  sub.i32 i4 i5 i4  br 1 ()
  ^ return (i6)";

pub const FACTORIAL: &str = "
    const.i32 1 i1  cond_br i0 1 () 2 ()
  ^ sub.i32 i0 i1 i1  call 0 (i1) (i1)  mul.i32 i0 i1 i1  br 2 ()
  ^ return (i1)";

pub const BUFFERS: &str = "
    const.i64 8 i0  const.i32 4 i2  buffer.alloc i0 i2 r0
    const.i64 1 i4  const.i64 2 i6  const.i32 -2 i3  buffer.fill.i16 r0 i4 i6 i3
    const.ref.rodata 'ab' r1  const.i64.zero i8  buffer.copy r1 i8 r0 i8 i6
    buffer.load.i64 r0 i8 i10  buffer.load.i16.s r0 i4 i12  buffer.load.i16.u r0 i4 i13
    buffer.clone r0 i8 i6 i2 r2  buffer.compare r2 i8 r1 i8 i6 i14  buffer.hash r0 i8 i8 i16
    return (i10 i12 i13 i14 i16)";

pub const LISTS: &str = "
    const.i32 2 i1  list.alloc i8 i1 r0  list.resize r0 i1  const.i32 200 i2  list.set.i32 r0 i0 i2
    list.alloc !vm.opaque i1 r1  list.resize r1 i1  list.set.ref r1 i0 m0  cmp.nz.ref r0 i3
    list.get.ref r1 i0 !vm.list<i8> r2  list.get.i64 r2 i0 i4  list.size r2 i6
    list.get.ref r1 i0 !vm.buffer r3  cmp.nz.ref r3 i7
    return (i3 i4 i6 i7)";

#[test]
fn arguments_of_mixed_widths_are_aligned() {
    let inputs = [I32(-1), I64(1 << 40), F32(1.5), I32(7), F32(2.0), F64(0.25)];
    let results = run("0iIfifF_FfiIi", "mul.f32 i4 i6 i4  return (i8 i4 i5 i2 i0)", &inputs);
    assert_eq!(results, "F64(0.25) F32(3.0) I32(7) I64(1099511627776) I32(-1)");
}

#[test]
fn loops_carry_wide_values() {
    assert_eq!(run("0i_I", SUM_TO_N, &[I32(10000)]), "I64(333383335000)");
}

#[test]
fn recursion_works_and_has_a_limit() {
    assert_eq!(run("0i_i", FACTORIAL, &[I32(10)]), "I32(3628800)");
    assert!(run("0i_i", FACTORIAL, &[I32(-1)]).starts_with("main failed: its calls nest too deeply"));
}

#[test]
fn switches_and_tables_take_the_default_when_out_of_range() {
    let text = "
        const.i64 -1 i2  const.i64 8589934592 i4  switch.i64 i0 i2 (i2 i4) i6  const.i32 9 i1
        br_table i0 1 () 2 1 (i0 i1) 2 ()
      ^ return (i6 i1)
      ^ const.i32 5 i1  return (i6 i1)";
    let results = [-1, 0, 1, 2].map(|index| run("0i_Ii", text, &[I32(index)]));
    assert_eq!(results, ["I64(-1) I32(9)", "I64(-1) I32(0)", "I64(8589934592) I32(5)", "I64(-1) I32(9)"]);
}

#[test]
fn a_move_empties_its_register_after_every_use_in_the_instruction() {
    let module = assemble(&[
        ("same", "0rr_i", "cmp.eq.ref r0 r1 i0  return (i0)"),
        (
            "main",
            "0v_iii",
            "const.ref.rodata 'a' r0  const.i32 1 i0  select.ref i0 !vm.buffer m0 r1 r2  cmp.nz.ref r0 i0
             call.yieldable 0 (r2 m2) 1 (i1)
           ^ cmp.nz.ref r2 i2  return (i0 i1 i2)",
        ),
    ]);
    assert_eq!(shown(start(&module).unwrap().call("main", &[])), "I32(0) I32(1) I32(0)");
}

#[test]
fn globals_are_initialized_once_per_context_and_survive_a_failure() {
    let module = assemble(&[
        ("__init", "0v_v", "const.i64 100 i0  global.store.i64 8 i0  return ()"),
        (
            "divide",
            "0I_I",
            "const.i32 8 i4  global.load.indirect.i64 i4 i2  div.i64.s i2 i0 i2  global.store.i64 8 i2  return (i2)",
        ),
    ]);
    let [mut first, mut second] = [(); 2].map(|()| start(&module).unwrap());
    let results = [2, 0, 5].map(|divisor| shown(first.call("divide", &[I64(divisor)])));
    assert_eq!(results, ["I64(50)", "divide failed: an integer was divided by zero", "I64(10)"]);
    assert_eq!(shown(second.call("divide", &[I64(1)])), "I64(100)");
}

#[test]
fn byte_buffers() {
    // The hash is the first test vector of SipHash-2-4.
    let expected = format!("I64({}) I32(-2) I32(65534) I32(1) I64({})", 0xFFFE_FFFE_6261i64, 0x726f_db47_dd0e_0e31i64);
    assert_eq!(run("0v_IiiiI", BUFFERS, &[]), expected);
}

#[test]
fn lists_convert_and_check_their_entries() {
    assert_eq!(run("0i_iIii", LISTS, &[I32(1)]), "I32(0) I64(-56) I32(2) I32(0)");
    assert_eq!(run("0i_iIii", LISTS, &[I32(2)]), "main failed: the index 2 is outside a list of 2");
}

#[test]
fn deeply_nested_lists_are_dropped() {
    let text = "
        const.i32 1 i1  const.i32.zero i2  br 1 ()
      ^ list.alloc !vm.opaque i1 r1  list.resize r1 i1  list.set.ref r1 i2 m0  sub.i32 i0 i1 i0  cond_br i0 1 (m1 r0) 2 ()
      ^ return (i0)";
    assert_eq!(run("0i_i", text, &[I32(50000)]), "I32(0)");
}

#[test]
fn faults_are_errors() {
    for (text, message) in [
        ("const.i32 3 i0  fail i0 too-cold", "too-cold"),
        ("const.i32 14 i0  global.load.indirect.i32 i0 i0  return ()", "a pointer to a global is out of range"),
        ("buffer.length r0 i0  return ()", "expected !vm.buffer, but got null"),
        (
            "const.ref.rodata 'a' r0  cast.any.ref r0 !hal.fence r1  return ()",
            "expected !hal.fence, but got !vm.buffer",
        ),
        ("const.ref.rodata 'a' r0  buffer.store.i8 r0 i0 i0  return ()", "the buffer is a constant"),
        (
            "const.ref.rodata 'abc' r0  buffer.load.i32 r0 i0 i0  return ()",
            "4 bytes at offset 0 lie outside a buffer of 3",
        ),
        ("const.ref.rodata 'a' r0  const.i64 -1 i2  buffer.hash r0 i0 i2 i0  return ()", "lie outside"),
        ("call other.thing () ()  return ()", "the module needs other.thing, which this runtime does not provide"),
    ] {
        let outcome = run("0v_v", text, &[]);
        assert!(outcome.contains(message), "{text}: {outcome}");
    }
}

#[test]
fn an_optional_import_may_be_missing() {
    let text = "import.resolved ?other.thing i0  import.resolved hal.devices.count i1  return (i0 i1)";
    assert_eq!(run("0v_ii", text, &[]), "I32(0) I32(1)");
}

#[test]
fn a_block_of_any_length_runs_each_instruction_once() {
    for length in (0..70).chain([100_000]) {
        let adds = "add.i32 i0 i1 i0 ".repeat(length);
        let text =
            format!("const.i32 1 i1 {adds} cmp.nz.i32 i0 i2  cond_br i2 1 (i0 i3) 1 (i1 i4) ^ return (i2 i3 i4)");
        let expected = format!("I32({}) I32({length}) I32({})", length.min(1), 1 - length.min(1));
        assert_eq!(run("0i_iii", text.leak(), &[I32(0)]), expected);
    }
}

#[test]
fn a_comparison_is_followed_by_a_branch_that_moves_refs_or_tests_something_else() {
    let text = "
        const.ref.rodata 'a' r0  cmp.eq.i32 i0 i0 i1  cond_br i0 1 (m0 r1) 1 ()
      ^ cmp.nz.ref r0 i2  cmp.nz.ref r1 i3  cmp.eq.i32 i0 i0 i4  cond_br i0 2 (i4 i5) 2 ()
      ^ return (i2 i3 i5)";
    assert_eq!([0, 1].map(|flag| run("0i_iii", text, &[I32(flag)])), ["I32(1) I32(0) I32(0)", "I32(0) I32(1) I32(1)"]);
}

#[test]
fn an_element_must_lie_wholly_in_its_buffer() {
    let text = "
        const.i64 10 i2  const.i32 -3 i4  buffer.alloc i2 i5 r0
        buffer.store.i32 r0 i0 i4  buffer.load.i32 r0 i0 i5  return (i5)";
    assert_eq!(run("0I_i", text, &[I64(1)]), "I32(-3)");
    for offset in [2, -1, 1 << 62, i64::MIN] {
        assert!(run("0I_i", text, &[I64(offset)]).ends_with("lie outside a buffer of 10 bytes"), "{offset}");
    }
}

#[test]
fn any_two_integer_instructions_in_a_row_give_what_folding_gives() {
    use tilery_abi::{isa::Op, vm_scalar::evaluate};
    let names =
        ["add.i32", "sub.i32", "mul.i32", "and.i32", "or.i32", "xor.i32", "cmp.lt.i32.s", "shr.i32.u", "max.i32.u"];
    let fold = |name, a, b| evaluate(Op::from_mnemonic(name).unwrap(), [a, b, 0]).unwrap();
    let (a, b) = (0xF123_4567_u32, 0x9ABC_DEF3_u32);
    for (first, second) in names.into_iter().flat_map(|first| names.map(|second| (first, second))) {
        for operands in ["i2 i1", "i1 i2", "i2 i2", "i0 i1"] {
            let text = format!(
                "{first} i0 i1 i2  {second} {operands} i3  cond_br i3 1 (i0 i6) 1 ()
           ^ ext.i32.i64.u i3 i4  return (i4 i6)"
            );
            let cells = [a.into(), b.into(), fold(first, a.into(), b.into())];
            let operand = |at: usize| cells[usize::from(operands.as_bytes()[at] - b'0')];
            let value = fold(second, operand(1), operand(4));
            let expected = format!("I64({value}) I32({})", if value == 0 { 0 } else { a as i32 });
            assert_eq!(
                run("0ii_Ii", text.leak(), &[I32(a as i32), I32(b as i32)]),
                expected,
                "{first}, {second} {operands}"
            );
        }
    }
}

#[test]
fn arithmetic_that_shares_a_step_with_an_access_computes_and_checks_as_it_does_alone() {
    const BUFFER: &str = "const.i64 16 i6  buffer.alloc i6 i8 r0";
    const LIST: &str = "const.i32 2 i6  list.alloc ? i6 r0  list.resize r0 i6";
    for (setup, store, load) in [(BUFFER, "buffer.store", "buffer.load"), (LIST, "list.set", "list.get")] {
        for width in ["i32", "i64"] {
            for (name, result) in [("add", 24), ("sub", 0), ("mul", 432), ("and", 4), ("or", 14), ("xor", 12)] {
                // Twice, since a list of any type has no number to replace at first.
                let write = format!("{name}.{width} i2 i4 i10  {store}.{width} r0 i0 i10");
                let text = format!(
                    "{setup}  {write}  {write}  {load}.{width} r0 i0 i12  {name}.{width} i12 i14 i12  return (i12)"
                );
                let module = assemble(&[("main", "0IIIIIIII_i", text.leak())]);
                let call = |index| start(&module).unwrap().call("main", &[index, 12, 6, 0, 0, 0, 0, 6].map(I64));
                assert_eq!(shown(call(1)), format!("I32({result})"), "{name} {store}.{width}");
                assert!(shown(call(4)).contains("outside"), "{name} {store}.{width}");
            }
        }
    }
}
