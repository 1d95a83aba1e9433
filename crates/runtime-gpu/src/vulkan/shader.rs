//! What the declarations of a SPIR-V module ask of a device and of a dispatch. Its words are not trusted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

const MAGIC: u32 = 0x0723_0203;

const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_BOOL: u32 = 20;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_FLOAT: u32 = 22;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_CONSTANT: u32 = 43;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;

const STORAGE_BUFFER_8_BIT_ACCESS: u32 = 4448;

const GL_COMPUTE: u32 = 5;
const LOCAL_SIZE: u32 = 17;
/// From `DenormPreserve` to `RoundingModeRTZ`.
pub const FLOAT_MODES: RangeInclusive<u32> = 4459..=4463;

const WORKGROUP: u32 = 4;
const PUSH_CONSTANT: u32 = 9;

const NON_WRITABLE: u32 = 24;
const BINDING: u32 = 33;
const DESCRIPTOR_SET: u32 = 34;

/// What it declares counts for each of its entry points.
#[derive(Default)]
pub struct Shader {
    pub words: Vec<u32>,
    /// Major and minor.
    pub version: [u8; 2],
    pub capabilities: BTreeSet<u32>,
    /// Execution modes, each with the width of the floats that it is for.
    pub float_modes: BTreeSet<[u32; 2]>,
    /// With the size of their workgroups, which is zero unless it is stated.
    pub entry_points: HashMap<String, [u32; 3]>,
    /// For each binding that it declares, whether it may write it.
    pub writes: BTreeMap<u32, bool>,
    /// Whether it declares the status word, by which a kernel fails.
    pub has_status: bool,
    /// Without any padding that a device adds.
    pub workgroup_bytes: u64,
    pub constant_bytes: u64,
}

/// What is known of ids.
#[derive(Default)]
struct Ids {
    names: Vec<(u32, String)>,
    workgroup_sizes: HashMap<u32, [u32; 3]>,
    /// A pointer's are those of what it points to.
    bytes: HashMap<u32, u64>,
    constants: HashMap<u32, u32>,
    bindings: Vec<(u32, u32)>,
    sets: HashMap<u32, u32>,
    read_only: HashSet<u32>,
}

impl Ids {
    fn bytes_of(&self, id: u32) -> u64 {
        self.bytes.get(&id).copied().unwrap_or(0)
    }

    /// The id and size of a type, if the instruction declares one that has a size.
    fn measure(&self, opcode: u32, operands: &[u32]) -> Option<(u32, u64)> {
        let repeated = |element: u32, count: u32| self.bytes_of(element).saturating_mul(count.into());
        Some(match (opcode, operands) {
            (OP_TYPE_BOOL, &[id]) => (id, 4),
            (OP_TYPE_INT | OP_TYPE_FLOAT, &[id, bits, ..]) => (id, u64::from(bits / 8)),
            (OP_TYPE_VECTOR, &[id, element, count]) => (id, repeated(element, count)),
            (OP_TYPE_ARRAY, &[id, element, count]) => (id, repeated(element, *self.constants.get(&count)?)),
            (OP_TYPE_STRUCT, &[id, ref members @ ..]) => {
                (id, members.iter().map(|&member| self.bytes_of(member)).fold(0, u64::saturating_add))
            }
            (OP_TYPE_POINTER, &[id, _, pointee]) => (id, self.bytes_of(pointee)),
            _ => return None,
        })
    }
}

impl Shader {
    /// The error says what is wrong with "it", the executable.
    pub fn read(words: Vec<u32>) -> Result<Self, String> {
        let Some((&[MAGIC, version, ..], mut rest)) = words.split_first_chunk::<5>() else {
            return Err("one of its shaders is no SPIR-V".into());
        };
        let [_, major, minor, _] = version.to_be_bytes();
        let (mut shader, mut ids) = (Self { version: [major, minor], ..Self::default() }, Ids::default());
        while let Some(first) = rest.first() {
            let length = (first >> 16) as usize;
            shader.note(first & 0xffff, rest.get(1..length).ok_or("one of its shaders is cut short")?, &mut ids)?;
            rest = &rest[length..];
        }
        for (function, name) in ids.names {
            shader.entry_points.insert(name, ids.workgroup_sizes.get(&function).copied().unwrap_or_default());
        }
        for (variable, binding) in ids.bindings {
            match (ids.sets.get(&variable).copied().unwrap_or(0), binding) {
                (0, _) => *shader.writes.entry(binding).or_default() |= !ids.read_only.contains(&variable),
                (1, 0) => shader.has_status = true,
                (set, _) => return Err(format!("one of its shaders uses binding {binding} of descriptor set {set}")),
            }
        }
        Ok(Self { words, ..shader })
    }

    /// Whether it may index a binding by bytes.
    pub(super) fn has_byte_indices(&self) -> bool {
        self.capabilities.contains(&STORAGE_BUFFER_8_BIT_ACCESS)
    }

    fn note(&mut self, opcode: u32, operands: &[u32], ids: &mut Ids) -> Result<(), String> {
        match (opcode, operands) {
            (OP_CAPABILITY, &[capability]) => _ = self.capabilities.insert(capability),
            (OP_ENTRY_POINT, &[GL_COMPUTE, function, ref name @ ..]) => {
                let bytes = name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                let name = String::from_utf8(bytes.collect()).map_err(|_| "the name of an entry point is no text")?;
                ids.names.push((function, name));
            }
            (OP_EXECUTION_MODE, &[function, LOCAL_SIZE, x, y, z]) => {
                _ = ids.workgroup_sizes.insert(function, [x, y, z])
            }
            (OP_EXECUTION_MODE, &[_, mode, width]) if FLOAT_MODES.contains(&mode) => {
                self.float_modes.insert([mode, width]);
            }
            (OP_DECORATE, &[variable, NON_WRITABLE]) => _ = ids.read_only.insert(variable),
            (OP_DECORATE, &[variable, BINDING, binding]) => ids.bindings.push((variable, binding)),
            (OP_DECORATE, &[variable, DESCRIPTOR_SET, set]) => _ = ids.sets.insert(variable, set),
            (OP_CONSTANT, &[_, id, value, ..]) => _ = ids.constants.insert(id, value),
            (OP_VARIABLE, &[pointer, _, WORKGROUP, ..]) => {
                self.workgroup_bytes = self.workgroup_bytes.saturating_add(ids.bytes_of(pointer));
            }
            (OP_VARIABLE, &[pointer, _, PUSH_CONSTANT, ..]) => {
                self.constant_bytes = self.constant_bytes.max(ids.bytes_of(pointer));
            }
            _ => {
                let sized = ids.measure(opcode, operands);
                ids.bytes.extend(sized);
            }
        }
        Ok(())
    }
}
