//! The host runs the first variant of a kernel whose range holds the workload.

use crate::families::{self, Family};
use crate::program::{Program, list};
use crate::{check, for_programs};
use tilery_codegen::constraints;
use tilery_compiler::{Phase, Target};
use tilery_dialects::iree_codegen::SPECIALIZATION_RANGES;
use tilery_dialects::linalg::{GENERIC, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::parse::parse_attribute;
use tilery_runtime::{Context, Module, Options, Tensor};

const MARK: &str = "125.0";
const SOURCE: &str = r#"
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %mark = arith.constant 125.0 : f32
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<?x?xf32>) attrs = {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[
        [<umin = 1, umax = 1>, <>], [<umax = 4>, <udiv = 16>], [<umin = 7, udiv = 3>, <umin = 2, umax = 40>]]>} {
  ^bb0(%old: f32):
    %new = arith.addf %old, %mark : f32
    linalg.yield %new : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}"#;

#[test]
fn the_workload_chooses_the_variant() {
    let target = Target::host();
    let configured = check::compile_to(SOURCE, Phase::ExecutableConfigurations, &target);
    assert_eq!(configured.matches(MARK).count(), 4, "{configured}");
    // Each variant now adds its own number.
    let numbered = (0..4).fold(configured, |text, variant| text.replacen(MARK, &format!("{variant}.0"), 1));
    let module = Module::from_bytes(check::compile_module(&numbered, &target).unwrap()).unwrap();
    let mut context = Context::new(&module, &Options::default()).unwrap();
    for rows in [0, 1, 2, 4, 5, 6, 9, 10, 600] {
        for columns in [0, 1, 2, 16, 17, 40, 41, 48] {
            let ranges =
                [rows == 1, rows <= 4 && columns % 16 == 0, rows >= 7 && rows % 3 == 0 && (2..=40).contains(&columns)];
            let variant = ranges.iter().position(|&holds| holds).unwrap_or(3);
            let bytes = |added: usize| {
                (0..rows * columns).flat_map(|n| ((8 * n + added) as f32).to_le_bytes()).collect::<Vec<_>>()
            };
            let input = Tensor::from_bytes("f32".parse().unwrap(), &[rows, columns], &bytes(0)).unwrap();
            let results = context.call("main", &[input.into()]).unwrap();
            assert!(
                results[0].as_tensor().unwrap().bytes() == bytes(variant),
                "{rows}x{columns} needs variant {variant}"
            );
        }
    }
}

/// Ranges about the sizes of the program's arguments, so that they often hold.
fn with_random_ranges(program: &mut Program, target: &Target) {
    let mut module = check::parsed_at(program, Phase::ExecutableSources, target);
    let sizes: Vec<i64> = program.arguments.iter().flat_map(|it| it.ty().shape()).copied().chain([1]).collect();
    let mut range = |length: &Size| {
        let (size, random) = (program.random.pick(&sizes), &mut program.random);
        let divisor = (1..=32).rfind(|divisor| size % divisor == 0).unwrap();
        match random.below(5) {
            _ if length.as_symbol().is_none() => "<>".to_string(),
            0 => format!("<umin = {size}, umax = {size}>"),
            1 => format!("<umax = {}>", size + random.between(0, 20)),
            2 => format!("<udiv = {divisor}>"),
            3 => format!("<umin = {}, umax = {}, udiv = {}>", size / 2, 2 * size, random.between(1, 2)),
            _ => format!("<umin = {}>", random.between(1, 5)),
        }
    };
    let ir = &mut module.ir;
    for kernel in constraints::kernels(ir, module.root) {
        let Some(op) = ir.find_all(kernel, &GENERIC).into_iter().max_by_key(|&op| Generic::of(ir, op).loops()) else {
            continue;
        };
        let loops = Generic::of(ir, op).loop_sizes(ir, &mut Shapes::default());
        let lists = list((0..2).map(|_| format!("[{}]", list(loops.iter().map(&mut range)))));
        println!("{lists}");
        let ranges =
            parse_attribute(tilery_compiler::dialects(), &format!("#util<int.assumption.multi_array[{lists}]>"));
        ir.set_attr(op, SPECIALIZATION_RANGES, ranges.unwrap());
    }
    match check::resume(&module, target) {
        Ok(compiled) => check::expect_same(program, compiled),
        Err(error) => assert!(error.to_string().contains("whose size the host cannot know"), "{error}"),
    }
}

#[test]
fn variants_give_the_same_results() {
    fn dynamic(p: &mut Program) {
        use families::{any, degenerate, structured};
        p.random.pick(&[any as Family, any, any, degenerate, structured])(p);
    }
    for_programs("variants", 8, dynamic, with_random_ranges);
}
