//! lavapipe gives all loops of a thread 65,535 trips together, and silently ends each later one after its first.
//! So a shader is made to end with a short loop, and to set a status word if that is cut short.

pub(super) const MESSAGE: &str = "a kernel needs more than the 65,535 loop trips that lavapipe allows one thread, \
     as a long loop that must keep its order does; use smaller tensors, a GPU, or a CPU as the target";

/// Where the status word is bound.
const SET: u32 = 1;
const BINDING: u32 = 0;
/// Enough that some remain if the driver peels the first.
const TRIPS: u32 = 3;

const HEADER_WORDS: usize = 5;
const VERSION_1_3: u32 = 0x1_03_00;
const VERSION_1_4: u32 = 0x1_04_00;

mod op {
    pub const ENTRY_POINT: u32 = 15;
    pub const TYPE_VOID: u32 = 19;
    pub const TYPE_BOOL: u32 = 20;
    pub const TYPE_INT: u32 = 21;
    pub const TYPE_STRUCT: u32 = 30;
    pub const TYPE_POINTER: u32 = 32;
    pub const TYPE_FORWARD_POINTER: u32 = 39;
    pub const CONSTANT: u32 = 43;
    pub const FUNCTION: u32 = 54;
    pub const FUNCTION_END: u32 = 56;
    pub const FUNCTION_CALL: u32 = 57;
    pub const VARIABLE: u32 = 59;
    pub const LOAD: u32 = 61;
    pub const STORE: u32 = 62;
    pub const ACCESS_CHAIN: u32 = 65;
    pub const DECORATE: u32 = 71;
    pub const MEMBER_DECORATE: u32 = 72;
    pub const I_ADD: u32 = 128;
    pub const I_NOT_EQUAL: u32 = 171;
    pub const U_LESS_THAN: u32 = 176;
    pub const PHI: u32 = 245;
    pub const LOOP_MERGE: u32 = 246;
    pub const SELECTION_MERGE: u32 = 247;
    pub const LABEL: u32 = 248;
    pub const BRANCH: u32 = 249;
    pub const BRANCH_CONDITIONAL: u32 = 250;
    pub const RETURN: u32 = 253;
}

mod decoration {
    pub const BLOCK: u32 = 2;
    pub const BUFFER_BLOCK: u32 = 3;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
}

const UNIFORM: u32 = 2;
const STORAGE_BUFFER: u32 = 12;

/// An opcode and its operands.
type Instruction<'a> = (u32, &'a [u32]);

fn instructions(words: &[u32]) -> Option<Vec<Instruction<'_>>> {
    let (mut rest, mut all) = (words.get(HEADER_WORDS..)?, Vec::new());
    while let Some(&first) = rest.first() {
        let (own, after) = rest.split_at_checked((first >> 16) as usize)?;
        all.push((first & 0xffff, own.get(1..)?));
        rest = after;
    }
    Some(all)
}

fn encoded(instructions: &[Instruction]) -> Vec<u32> {
    let words =
        |&(opcode, operands): &Instruction| [&[((operands.len() as u32 + 1) << 16) | opcode], operands].concat();
    instructions.iter().flat_map(words).collect()
}

/// What a shader gains, by the section that it goes in.
struct Watch {
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    code: Vec<u32>,
    status: u32,
    function: u32,
}

impl Watch {
    /// `void` and `signature` are the types of an entry point.
    fn new(all: &[Instruction], version: u32, [void, signature]: [u32; 2], fresh: &mut impl FnMut() -> u32) -> Self {
        let mut declarations = Vec::new();
        // A scalar type may be declared only once.
        let mut scalar = |opcode: u32, parameters: &[u32]| {
            let known = all.iter().find(|(other, given)| *other == opcode && given.get(1..) == Some(parameters));
            known.map(|(_, given)| given[0]).unwrap_or_else(|| {
                let id = fresh();
                declarations.extend(encoded(&[(opcode, &[&[id], parameters].concat())]));
                id
            })
        };
        let (boolean, word) = (scalar(op::TYPE_BOOL, &[]), scalar(op::TYPE_INT, &[32, 0]));
        let (class, kind) = if version >= VERSION_1_3 {
            (STORAGE_BUFFER, decoration::BLOCK)
        } else {
            (UNIFORM, decoration::BUFFER_BLOCK)
        };
        let [block, to_block, to_word, status, zero, one, trips, function] = std::array::from_fn(|_| fresh());
        declarations.extend(encoded(&[
            (op::TYPE_STRUCT, &[block, word]),
            (op::TYPE_POINTER, &[to_block, class, block]),
            (op::TYPE_POINTER, &[to_word, class, word]),
            (op::VARIABLE, &[to_block, status, class]),
            (op::CONSTANT, &[word, zero, 0]),
            (op::CONSTANT, &[word, one, 1]),
            (op::CONSTANT, &[word, trips, TRIPS]),
        ]));
        let decorations = encoded(&[
            (op::DECORATE, &[block, kind]),
            (op::MEMBER_DECORATE, &[block, 0, decoration::OFFSET, 0]),
            (op::DECORATE, &[status, decoration::DESCRIPTOR_SET, SET]),
            (op::DECORATE, &[status, decoration::BINDING, BINDING]),
        ]);
        let [entry, body, after, report, end] = std::array::from_fn(|_| fresh());
        let [place, loaded, wanted, done, next, goes_on, is_short] = std::array::from_fn(|_| fresh());
        let code = encoded(&[
            (op::FUNCTION, &[void, function, 0, signature]),
            (op::LABEL, &[entry]),
            // A count from memory keeps the driver from unrolling the loop.
            (op::ACCESS_CHAIN, &[to_word, place, status, zero]),
            (op::LOAD, &[word, loaded, place]),
            (op::I_ADD, &[word, wanted, loaded, trips]),
            (op::BRANCH, &[body]),
            (op::LABEL, &[body]),
            (op::PHI, &[word, done, zero, entry, next, body]),
            (op::I_ADD, &[word, next, done, one]),
            (op::U_LESS_THAN, &[boolean, goes_on, next, wanted]),
            (op::LOOP_MERGE, &[after, body, 0]),
            (op::BRANCH_CONDITIONAL, &[goes_on, body, after]),
            (op::LABEL, &[after]),
            (op::I_NOT_EQUAL, &[boolean, is_short, next, wanted]),
            (op::SELECTION_MERGE, &[end, 0]),
            (op::BRANCH_CONDITIONAL, &[is_short, report, end]),
            (op::LABEL, &[report]),
            (op::STORE, &[place, one]),
            (op::BRANCH, &[end]),
            (op::LABEL, &[end]),
            (op::RETURN, &[]),
            (op::FUNCTION_END, &[]),
        ]);
        Self { decorations, declarations, code, status, function }
    }
}

/// The shader with that check before each return of an entry point. `None` if it has no loop, or is malformed.
pub(super) fn watched(words: &[u32]) -> Option<Vec<u32>> {
    let all = instructions(words).filter(|all| all.iter().any(|&(opcode, _)| opcode == op::LOOP_MERGE))?;
    let entry_points = all.iter().filter(|&&(opcode, _)| opcode == op::ENTRY_POINT);
    let entry_points: Vec<u32> = entry_points.filter_map(|(_, operands)| operands.get(1).copied()).collect();
    let types_of_entry_point = |instruction: &Instruction| match *instruction {
        (op::FUNCTION, &[void, id, _, signature]) if entry_points.contains(&id) => Some([void, signature]),
        _ => None,
    };
    let (types, version, mut bound) = (all.iter().find_map(types_of_entry_point)?, words[1], words[3]);
    let mut fresh = || {
        bound = bound.saturating_add(1);
        bound - 1
    };
    let mut watch = Watch::new(&all, version, types, &mut fresh);
    let (mut out, mut is_in_entry_point) = (words[..HEADER_WORDS].to_vec(), false);
    for instruction @ &(opcode, operands) in &all {
        match opcode {
            op::ENTRY_POINT if version >= VERSION_1_4 => {
                out.extend(encoded(&[(opcode, &[operands, &[watch.status]].concat())]));
                continue;
            }
            op::TYPE_VOID..=op::TYPE_FORWARD_POINTER => out.append(&mut watch.decorations),
            op::FUNCTION => {
                out.append(&mut watch.declarations);
                is_in_entry_point = types_of_entry_point(instruction).is_some();
            }
            op::RETURN if is_in_entry_point => {
                out.extend(encoded(&[(op::FUNCTION_CALL, &[types[0], fresh(), watch.function])]));
            }
            _ => {}
        }
        out.extend(encoded(&[*instruction]));
    }
    out.extend(watch.code);
    out[3] = bound;
    Some(out)
}
