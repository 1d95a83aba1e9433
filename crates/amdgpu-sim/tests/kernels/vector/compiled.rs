//! Each operation of LLVM IR on each type, compiled by LLVM, run on the simulator and compared with Rust.

use super::{llvm, random_numbers};
use crate::harness;
use half::{bf16, f16};
use tilery_amdgpu_sim::{Device, Launch};

const COUNT: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Int(u32),
    Half,
    Bfloat,
    Float,
    Double,
}

const INTEGERS: [Ty; 4] = [Ty::Int(8), Ty::Int(16), Ty::Int(32), Ty::Int(64)];
const FLOATS: [Ty; 4] = [Ty::Half, Ty::Bfloat, Ty::Float, Ty::Double];

impl Ty {
    fn name(self) -> String {
        match self {
            Ty::Int(bits) => format!("i{bits}"),
            Ty::Half => "half".into(),
            Ty::Bfloat => "bfloat".into(),
            Ty::Float => "float".into(),
            Ty::Double => "double".into(),
        }
    }

    fn bits(self) -> u32 {
        match self {
            Ty::Int(bits) => bits,
            Ty::Half | Ty::Bfloat => 16,
            Ty::Float => 32,
            Ty::Double => 64,
        }
    }

    fn wrap(self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits())
    }

    fn signed(self, bits: u64) -> i128 {
        ((bits << (64 - self.bits())) as i64 >> (64 - self.bits())).into()
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Ty::Half => f16::from_bits(bits as u16).into(),
            Ty::Bfloat => bf16::from_bits(bits as u16).into(),
            Ty::Float => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn round(self, value: f64) -> u64 {
        // With its last bit set if it is inexact, an f32 can be rounded again.
        let near = value as f32;
        let is_exact = f64::from(near) == value || value.is_nan();
        let below = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
        let odd = if is_exact { near } else { f32::from_bits(below | 1) };
        match self {
            Ty::Half => f16::from_f32(odd).to_bits().into(),
            Ty::Bfloat => bf16::from_f32(odd).to_bits().into(),
            Ty::Float => near.to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// Three operands for each element: first all pairs of edge values, then random ones.
    fn operands(self) -> Vec<[u64; 3]> {
        let top = 1i128 << (self.bits() - 1);
        let mut edges =
            [0, 1, 2, 3, 7, 100, -1, -2, -77, top, top - 1, top + 1, top / 3].map(|n| self.wrap(n)).to_vec();
        if FLOATS.contains(&self) {
            let (infinity, one) = (self.round(f64::INFINITY), self.round(1.0));
            let smallest_normal = 1 << infinity.trailing_zeros();
            edges.extend([infinity - 1, smallest_normal, smallest_normal - 1, one - 1, one + 1]);
            edges.extend(
                [0.5, 1.0, -1.0, -2.5, 3.0, 3.5, 1e-3, -300.0, 3e9, f64::INFINITY, -f64::INFINITY]
                    .map(|x| self.round(x)),
            );
        }
        let mut random = random_numbers();
        let mut any = |index: usize| match (self, index % 2) {
            (_, 0) => self.wrap(random().into()),
            (Ty::Int(bits), _) => self.wrap(self.signed(random()) >> (random() % u64::from(bits))),
            _ => self.round(random() as i64 as f64 / 1e17),
        };
        let edges = &edges;
        let pairs =
            edges.iter().flat_map(|a| edges.iter().map(move |b| [*a, *b, edges[(a ^ b) as usize % edges.len()]]));
        let all = pairs.chain((0..).map(|index| [any(index), any(index / 2), any(index / 4)]));
        // What an operation makes of a signalling NaN is not defined.
        let quiet =
            |bits: u64| if FLOATS.contains(&self) && self.value(bits).is_nan() { self.round(f64::NAN) } else { bits };
        all.take(COUNT).map(|operands| operands.map(quiet)).collect()
    }
}

/// The result's bits, unless LLVM IR leaves it open.
type Meaning = Box<dyn Fn([u64; 3]) -> Option<u64>>;

struct Case {
    /// It computes `%r` of the type `$R` from `%a`, `%b` and `%c` of the type `$T`. `$B` is the type of a comparison.
    text: String,
    from: Ty,
    to: Ty,
    meaning: Meaning,
    /// In units of the last place.
    tolerance: u64,
}

fn case(text: &str, from: Ty, to: Ty, meaning: impl Fn([u64; 3]) -> Option<u64> + 'static) -> Case {
    let text = if text.contains("%r =") { text.to_string() } else { format!("%r = {text}") };
    Case { text, from, to, meaning: Box::new(meaning), tolerance: 0 }
}

fn integer_cases(ty: Ty) -> Vec<Case> {
    /// It gets the operands as signed and as unsigned numbers, and their width.
    type Rule = fn([i128; 3], [i128; 3], u32) -> Option<i128>;
    let rules: [(&str, Rule); 24] = [
        ("add $T %a, %b", |[a, b, _], _, _| Some(a + b)),
        ("sub $T %a, %b", |[a, b, _], _, _| Some(a - b)),
        ("%p = mul $T %a, %b\n%r = add $T %p, %c", |[a, b, c], _, _| Some(a * b + c)),
        ("%p = xor $T %a, %b\n%q = and $T %p, %c\n%r = or $T %q, %a", |[a, b, c], _, _| Some((a ^ b) & c | a)),
        ("sdiv $T %a, %b", |[a, b, _], _, bits| a.checked_div(b).filter(|quotient| *quotient < 1 << (bits - 1))),
        ("srem $T %a, %b", |[a, b, _], _, _| a.checked_rem(b).filter(|_| b != -1)),
        ("udiv $T %a, %b", |_, [a, b, _], _| a.checked_div(b)),
        ("urem $T %a, %b", |_, [a, b, _], _| a.checked_rem(b)),
        ("sdiv $T %a, $7", |[a, _, _], _, _| Some(a / 7)),
        ("urem $T %a, $7", |_, [a, _, _], _| Some(a % 7)),
        ("shl $T %a, %b", |_, [a, b, _], bits| (b < bits.into()).then(|| a << b)),
        ("lshr $T %a, %b", |_, [a, b, _], bits| (b < bits.into()).then(|| a >> b)),
        ("ashr $T %a, %b", |[a, _, _], [_, b, _], bits| (b < bits.into()).then(|| a >> b)),
        ("call $T @llvm.fshr.$N($T %a, $T %b, $T %c)", |_, [a, b, c], bits| {
            Some((a << bits | b) >> (c % i128::from(bits)))
        }),
        ("call $T @llvm.smin.$N($T %a, $T %b)", |[a, b, _], _, _| Some(a.min(b))),
        ("%p = call $T @llvm.umax.$N($T %a, $T %b)\n%r = call $T @llvm.umax.$N($T %p, $T %c)", |_, all, _| {
            all.into_iter().max()
        }),
        ("call $T @llvm.abs.$N($T %a, i1 0)", |[a, _, _], _, _| Some(a.abs())),
        ("call $T @llvm.sadd.sat.$N($T %a, $T %b)", |[a, b, _], _, bits| {
            Some((a + b).clamp(-1 << (bits - 1), !(-1 << (bits - 1))))
        }),
        ("call $T @llvm.usub.sat.$N($T %a, $T %b)", |_, [a, b, _], _| Some((a - b).max(0))),
        ("call $T @llvm.ctpop.$N($T %a)", |_, [a, _, _], _| Some(a.count_ones().into())),
        ("call $T @llvm.ctlz.$N($T %a, i1 0)", |_, [a, _, _], bits| Some((a.leading_zeros() + bits - 128).into())),
        ("call $T @llvm.cttz.$N($T %a, i1 0)", |_, [a, _, _], bits| Some(a.trailing_zeros().min(bits).into())),
        ("%p = icmp sle $T %a, %b\n%r = select $B %p, $T %a, $T %c", |[a, b, c], _, _| {
            Some(if a <= b { a } else { c })
        }),
        ("%p = icmp ugt $T %a, %b\n%r = select $B %p, $T %a, $T %c", |_, [a, b, c], _| Some(if a > b { a } else { c })),
    ];
    let meaning = |rule: Rule| {
        move |all: [u64; 3]| Some(ty.wrap(rule(all.map(|x| ty.signed(x)), all.map(i128::from), ty.bits())?))
    };
    rules.into_iter().map(|(text, rule)| case(text, ty, ty, meaning(rule))).collect()
}

fn float_cases(ty: Ty) -> Vec<Case> {
    type Rule = fn([f64; 3]) -> Option<f64>;
    let rules: [(&str, Rule); 16] = [
        ("fadd $T %a, %b", |[a, b, _]| Some(a + b)),
        ("fsub $T %a, %b", |[a, b, _]| Some(a - b)),
        ("%p = call $T @llvm.fabs.$N($T %a)\n%q = fneg $T %b\n%r = fmul $T %p, %q", |[a, b, _]| Some(a.abs() * -b)),
        ("fdiv $T %a, %b", |[a, b, _]| Some(a / b)),
        ("call $T @llvm.sqrt.$N($T %a)", |[a, _, _]| Some(a.sqrt())),
        ("call $T @llvm.floor.$N($T %a)", |[a, _, _]| Some(a.floor())),
        ("call $T @llvm.ceil.$N($T %a)", |[a, _, _]| Some(a.ceil())),
        ("call $T @llvm.round.$N($T %a)", |[a, _, _]| Some(a.round())),
        ("call $T @llvm.roundeven.$N($T %a)", |[a, _, _]| Some(a.round_ties_even())),
        ("call $T @llvm.copysign.$N($T %a, $T %b)", |[a, b, _]| Some(a.copysign(b))),
        ("call $T @llvm.minnum.$N($T %a, $T %b)", |[a, b, _]| (a != b).then(|| a.min(b))),
        ("call $T @llvm.maxnum.$N($T %a, $T %b)", |[a, b, _]| (a != b).then(|| a.max(b))),
        ("%p = fcmp ole $T %a, %b\n%r = select $B %p, $T %a, $T %c", |[a, b, c]| Some(if a <= b { a } else { c })),
        ("%p = fcmp une $T %a, %b\n%r = select $B %p, $T %a, $T %c", |[a, b, c]| Some(if a != b { a } else { c })),
        ("%p = fcmp uno $T %a, %b\n%r = select $B %p, $T %a, $T %c", |[a, b, c]| {
            Some(if a.is_nan() || b.is_nan() { a } else { c })
        }),
        // The classes are the two infinities.
        ("%p = call $B @llvm.is.fpclass.$N($T %a, i32 516)\n%r = select $B %p, $T %b, $T %c", |[a, b, c]| {
            Some(if a.is_infinite() { b } else { c })
        }),
    ];
    let meaning = |rule: Rule| move |all: [u64; 3]| Some(ty.round(rule(all.map(|x| ty.value(x)))?));
    let mut cases: Vec<Case> = rules.into_iter().map(|(text, rule)| case(text, ty, ty, meaning(rule))).collect();
    // LLVM 19 divides halves by multiplying with a reciprocal.
    cases.iter_mut().filter(|case| ty == Ty::Half && case.text.contains("fdiv")).for_each(|case| case.tolerance = 1);
    cases.push(case("call $T @llvm.fma.$N($T %a, $T %b, $T %c)", ty, ty, move |all| {
        let [a, b, c] = all.map(|x| ty.value(x));
        let in_single = f64::from((a as f32).mul_add(b as f32, c as f32));
        Some(ty.round(if matches!(ty, Ty::Float | Ty::Bfloat) { in_single } else { a.mul_add(b, c) }))
    }));
    if ty != Ty::Double {
        let functions: [(&str, Rule); 2] = [("exp", |[a, _, _]| Some(a.exp())), ("log", |[a, _, _]| Some(a.ln()))];
        let call = |name: &str| format!("call $T @llvm.{name}.$N($T %a)");
        cases.extend(functions.map(|(name, rule)| Case { tolerance: 2, ..case(&call(name), ty, ty, meaning(rule)) }));
    }
    cases
}

fn conversion_cases(float: Ty) -> Vec<Case> {
    let mut cases = Vec::new();
    for int in INTEGERS {
        let within = |lowest: i128| {
            move |[a, _, _]: [u64; 3]| {
                let whole = Some(float.value(a)).filter(|value| value.is_finite())? as i128;
                (lowest..lowest + (1 << int.bits())).contains(&whole).then(|| int.wrap(whole))
            }
        };
        // LLVM goes through f32 for narrower floats, and so rounds twice.
        let rounded = move |n: i128| Some(float.round(if float == Ty::Double { n as f64 } else { (n as f32).into() }));
        cases.push(case("fptosi $T %a to $R", float, int, within(-1 << (int.bits() - 1))));
        cases.push(case("fptoui $T %a to $R", float, int, within(0)));
        cases.push(case("sitofp $T %a to $R", int, float, move |[a, _, _]| rounded(int.signed(a))));
        cases.push(case("uitofp $T %a to $R", int, float, move |[a, _, _]| rounded(a.into())));
    }
    for other in FLOATS.into_iter().filter(|other| other.bits() != float.bits()) {
        let text = if other.bits() > float.bits() { "fpext $T %a to $R" } else { "fptrunc $T %a to $R" };
        cases.push(case(text, float, other, move |[a, _, _]| Some(other.round(float.value(a)))));
    }
    cases
}

impl Case {
    /// A kernel in which each thread takes `width` elements.
    fn kernel(&self, name: &str, width: usize) -> String {
        let shaped = |element: String| if width == 1 { element } else { format!("<{width} x {element}>") };
        let suffix = match self.from {
            Ty::Int(_) => self.from.name(),
            Ty::Bfloat => "bf16".into(),
            ty => format!("f{}", ty.bits()),
        };
        let load = |x: &str| {
            format!(
                "%at{x} = getelementptr $T, ptr addrspace(1) %{x}s, i32 %i\n%{x} = load $T, ptr addrspace(1) %at{x}\n"
            )
        };
        let text = format!(
            "define amdgpu_kernel void @{name}(ptr addrspace(1) %as, ptr addrspace(1) %bs,
                 ptr addrspace(1) %cs, ptr addrspace(1) %rs) {{
               %group = call i32 @llvm.amdgcn.workgroup.id.x()
               %thread = call i32 @llvm.amdgcn.workitem.id.x()
               %start = mul i32 %group, 64
               %i = add i32 %start, %thread
               {}{}
               %atr = getelementptr $R, ptr addrspace(1) %rs, i32 %i
               store $R %r, ptr addrspace(1) %atr
               ret void
             }}\n",
            ["a", "b", "c"].map(load).concat(),
            self.text
        );
        text.replace("$T", &shaped(self.from.name()))
            .replace("$R", &shaped(self.to.name()))
            .replace("$B", &shaped("i1".into()))
            .replace("$N", &if width == 1 { suffix } else { format!("v{width}{suffix}") })
            .replace("$7", &if width == 1 { "7".into() } else { format!("splat ({} 7)", self.from.name()) })
    }

    fn accepts(&self, found: u64, expected: u64) -> bool {
        let is_nan = |bits: u64| FLOATS.contains(&self.to) && self.to.value(bits).is_nan();
        if is_nan(found) || is_nan(expected) {
            is_nan(found) == is_nan(expected)
        } else {
            found.abs_diff(expected) <= self.tolerance
        }
    }
}

fn check(cases: Vec<Case>) {
    let kernels: Vec<(usize, &Case)> = cases.iter().flat_map(|case| [(1, case), (4, case)]).collect();
    let module: String =
        kernels.iter().enumerate().map(|(index, (width, case))| case.kernel(&format!("k{index}"), *width)).collect();
    let device = Device::new();
    let upload = |ty: Ty| {
        let operands = ty.operands();
        let addresses = [0, 1, 2].map(|index| {
            let bytes =
                operands.iter().flat_map(|all| all[index].to_le_bytes().into_iter().take(ty.bits() as usize / 8));
            let address = device.allocate(8 * COUNT as u64).unwrap();
            device.write(address, &bytes.collect::<Vec<u8>>()).unwrap();
            address
        });
        (ty, operands, addresses)
    };
    let inputs: Vec<_> = INTEGERS.into_iter().chain(FLOATS).map(upload).collect();
    let mut wrong = Vec::new();
    for arch in llvm::ARCHES {
        let loaded = device.load(&harness::compile(arch, &[], &module)).unwrap();
        for (index, (width, case)) in kernels.iter().enumerate() {
            let place = format!("{} of {width} x {} to {} on {arch:?}", case.text, case.from.name(), case.to.name());
            let (_, operands, [a, b, c]) = inputs.iter().find(|(ty, ..)| *ty == case.from).unwrap();
            let mut bytes = vec![0; COUNT * case.to.bits() as usize / 8];
            let results = device.allocate(bytes.len() as u64).unwrap();
            let arguments = [*a, *b, *c, results].map(u64::to_le_bytes).concat();
            let launch = Launch::new([(COUNT / 64 / width) as u32, 1, 1], [64, 1, 1], &arguments);
            let kernel = loaded.kernel(&format!("k{index}")).unwrap();
            device.launch(&kernel, &Launch { threads: 1, ..launch }).unwrap_or_else(|error| panic!("{place}: {error}"));
            device.read(results, &mut bytes).unwrap();
            let found = bytes
                .chunks(bytes.len() / COUNT)
                .map(|bytes| bytes.iter().rfold(0, |all, byte| all << 8 | u64::from(*byte)));
            let mut expected: Vec<_> = operands.iter().map(|operands| (case.meaning)(*operands)).collect();
            // LLVM lets a value that does not fit its byte spill into the others of its vector.
            for vector in expected.chunks_mut(*width).filter(|all| case.text.contains("fptoui") && all.contains(&None))
            {
                vector.fill(None);
            }
            wrong.extend(operands.iter().zip(found).zip(expected).find_map(|((operands, found), expected)| {
                let expected = expected.filter(|expected| !case.accepts(found, *expected))?;
                Some(format!("{place}: {operands:x?} gives {found:#x}, not {expected:#x}"))
            }));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn integer_arithmetic_is_rusts() {
    check(INTEGERS.into_iter().flat_map(integer_cases).collect());
}

#[test]
fn float_arithmetic_is_rusts() {
    check(FLOATS.into_iter().flat_map(float_cases).collect());
}

#[test]
fn conversions_are_rusts() {
    check(FLOATS.into_iter().flat_map(conversion_cases).collect());
}
