//! The instructions of the loops that models spend their time in.

use crate::harness::{dumped, target};

/// The instructions of the first loop that has no other inside it.
fn inner_loop(cpu: &str, body: &str) -> Vec<String> {
    let assembly = dumped(&target(cpu), body, "s");
    let lines: Vec<&str> = assembly.lines().map(str::trim).collect();
    let jumps_back = |end: usize| {
        let label = lines[end].split_whitespace().skip(1).last()?;
        let start = lines[..end].iter().position(|line| line.strip_suffix(':') == Some(label))?;
        Some(lines[start..=end].iter().filter(|line| !line.starts_with('.')).map(|line| line.to_string()).collect())
    };
    (0..lines.len()).find_map(jumps_back).unwrap_or_else(|| panic!("no loop in:\n{assembly}"))
}

fn count(instructions: &[String], part: &str) -> usize {
    instructions.iter().filter(|instruction| instruction.contains(part)).count()
}

/// Six rows by two vectors of a matrix product, whose left rows are `%n` apart.
fn tile(lanes: usize) -> String {
    let (vector, memref) = (format!("vector<{lanes}xf32>"), "memref<?xf32>");
    let list =
        |item: &dyn Fn(usize) -> String, count, separator| (0..count).map(item).collect::<Vec<_>>().join(separator);
    let binding = |n| format!("%b{n} = hal.interface.binding.subspan binding({n}) : {memref}{{%n}}");
    let numbers = |n| format!("%k{n} = arith.constant {n} : index\n%v{n} = arith.constant {} : index", n * lanes);
    let row = |n| {
        format!(
            "%start{n} = arith.muli %n, %k{n} : index
             %at{n} = arith.addi %start{n}, %k : index
             %a{n} = memref.load %b0[%at{n}] : {memref}
             %left{n} = vector.broadcast %a{n} : f32 to {vector}
             %next{0} = math.fma %left{n}, %right0, %sum{0} : {vector}
             %next{1} = math.fma %left{n}, %right1, %sum{1} : {vector}",
            2 * n,
            2 * n + 1
        )
    };
    let types = list(&|_| vector.clone(), 12, ", ");
    format!(
        "{}\n{}
         %zero = arith.constant dense<0.0> : {vector}
         %tile:12 = scf.for %k = %c0 to %n step %c1 iter_args({}) -> ({types}) {{
           %first = arith.muli %k, %v2 : index
           %second = arith.addi %first, %v1 : index
           %right0 = vector.load %b1[%first] : {memref}, {vector}
           %right1 = vector.load %b1[%second] : {memref}, {vector}
           {}
           scf.yield {} : {types}
         }}\n{}",
        list(&binding, 3, "\n"),
        list(&numbers, 12, "\n"),
        list(&|n| format!("%sum{n} = %zero"), 12, ", "),
        list(&row, 6, "\n"),
        list(&|n| format!("%next{n}"), 12, ", "),
        list(&|n| format!("vector.store %tile#{n}, %b2[%v{n}] : {memref}, {vector}"), 12, "\n"),
    )
}

#[test]
fn a_register_tile_has_no_spare_instruction() {
    for (cpu, lanes, register) in [("x86-64-v3", 8, "%ymm"), ("x86-64-v4", 16, "%zmm")] {
        let code = inner_loop(cpu, &tile(lanes));
        let counts = ["vfmadd", "vmovups", "vbroadcastss", register, "%rsp", "imul"].map(|part| count(&code, part));
        assert_eq!(counts, [12, 2, 6, 20, 0, 0], "{code:#?}");
        assert!(code.len() <= 28, "{code:#?}");
    }
    let code = inner_loop("aarch64", &tile(4));
    assert_eq!([count(&code, "fmla"), count(&code, "[sp"), count(&code, "mul")], [12, 0, 0], "{code:#?}");
}

/// `compute` makes `%y` of `%x`, and may read `%b2`.
fn elementwise(compute: &str) -> String {
    format!(
        "%b0 = hal.interface.binding.subspan binding(0) : memref<?xf32>{{%n}}
         %b1 = hal.interface.binding.subspan binding(1) : memref<?xf32>{{%n}}
         %b2 = hal.interface.binding.subspan binding(2) : memref<?xf32>{{%n}}
         %c8 = arith.constant 8 : index
         scf.for %i = %c0 to %n step %c8 {{
           %x = vector.load %b0[%i] : memref<?xf32>, vector<8xf32>
           {compute} : vector<8xf32>
           vector.store %y, %b1[%i] : memref<?xf32>, vector<8xf32>
         }}"
    )
}

#[test]
fn the_hot_functions_are_short() {
    for (function, most) in [("exp", 14), ("tanh", 14), ("erf", 16)] {
        let code = inner_loop("x86-64-v3", &elementwise(&format!("%y = math.{function} %x")));
        let arithmetic = count(&code, "%ymm") - count(&code, "vmov") - count(&code, "broadcast");
        assert!(arithmetic <= most, "{function}: {code:#?}");
    }
}

#[test]
fn a_load_leaves_a_loop_that_writes_another_binding() {
    let compute = "%bias = vector.load %b2[%c0] : memref<?xf32>, vector<8xf32>\n%y = arith.addf %x, %bias";
    let code = inner_loop("x86-64-v3", &elementwise(compute));
    assert_eq!(count(&code, "("), 2, "{code:#?}");
}

#[test]
fn a_product_and_a_sum_fuse() {
    let code = inner_loop("x86-64-v3", &elementwise("%p = arith.mulf %x, %x : vector<8xf32>\n%y = arith.addf %p, %x"));
    assert_eq!([count(&code, "vfmadd"), count(&code, "vmul")], [1, 0], "{code:#?}");
}

#[test]
fn the_dumped_llvm_text_is_what_the_kernel_says() {
    let text = dumped(&target("x86-64-v3"), &elementwise("%y = math.sqrt %x"), "ll");
    for part in ["define hidden i32 @k0_f0(", "phi i64", "load <8 x float>", "@llvm.sqrt.v8f32(", "!noalias"] {
        assert!(text.contains(part), "no {part} in:\n{text}");
    }
}
