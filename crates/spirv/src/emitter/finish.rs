//! Makes a module of what the shader's effects depend on, with just the capabilities that this needs.

use super::{Emitter, FIRST_LABEL, GLSL, Ty};
use rspirv::dr::Operand::{self, IdRef, LiteralBit32, LiteralString};
use rspirv::dr::{Block, Function, Instruction, Module, ModuleHeader};
use rspirv::spirv::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op as Code, Word,
};

fn statement(code: Code, operands: Vec<Operand>) -> Instruction {
    Instruction::new(code, None, None, operands)
}

fn ids_in(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type)
}

impl Emitter {
    /// By id, whether `roots` or an instruction without a result needs it.
    fn liveness(&self, roots: &[Word]) -> Vec<bool> {
        let (mut definitions, mut pending) = (vec![None; self.last_id as usize + 1], roots.to_vec());
        for instruction in self.globals.iter().chain(&self.body) {
            match instruction.result_id {
                Some(id) => definitions[id as usize] = Some(instruction),
                None => pending.extend(ids_in(instruction)),
            }
        }
        let mut live = vec![false; definitions.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut live[id as usize], true) {
                pending.extend(definitions[id as usize].into_iter().flat_map(ids_in));
            }
        }
        live
    }

    pub fn finish(mut self, name: &str, workgroup_size: [u32; 3]) -> Module {
        self.statement(Code::Return, &[]);
        let void = self.plain_type(Code::TypeVoid, Vec::new());
        let (signature, function) = (self.plain_type(Code::TypeFunction, vec![IdRef(void)]), self.id());
        let [long, single, double] = [Ty::U64, Ty::F32, Ty::F64].map(|ty| self.type_id(ty));
        let live = self.liveness(&[signature]);
        let is_live = |id: Word| live[id as usize];
        for list in [&mut self.globals, &mut self.body] {
            list.retain(|instruction| instruction.result_id.is_none_or(is_live));
        }
        self.annotations.retain(|annotation| ids_in(annotation).all(is_live));

        // Without that mode, a driver may assume that no float is NaN, infinite or a negative zero.
        let preserves = Capability::SignedZeroInfNanPreserve;
        self.needs.extend([(long, Capability::Int64), (double, Capability::Float64), (single, preserves)]);
        self.needs.extend([(double, preserves), (signature, Capability::Shader)]);
        let mut capabilities: Vec<_> = self.needs.iter().filter(|need| is_live(need.0)).map(|need| need.1).collect();
        capabilities.sort_by_key(|&capability| capability as u32);
        capabilities.dedup();
        let mode = |mode: ExecutionMode, numbers: &[u32]| {
            let operands = [IdRef(function), mode.into()].into_iter().chain(numbers.iter().copied().map(LiteralBit32));
            statement(Code::ExecutionMode, operands.collect())
        };
        let widths = [(single, 32), (double, 64)].into_iter().filter(|&(ty, _)| is_live(ty));
        let float_modes = widths.map(|(_, bits)| mode(ExecutionMode::SignedZeroInfNanPreserve, &[bits]));

        let variables = self.globals.iter().filter(|global| global.class.opcode == Code::Variable);
        let mut entry = vec![ExecutionModel::GLCompute.into(), IdRef(function), LiteralString(name.into())];
        entry.extend(variables.filter_map(|variable| variable.result_id).map(IdRef));

        let label = Some(Instruction::new(Code::Label, None, Some(FIRST_LABEL), Vec::new()));
        let mut blocks = vec![Block { label, instructions: Vec::new() }];
        for instruction in self.body {
            match blocks.last_mut().filter(|_| instruction.class.opcode != Code::Label) {
                Some(block) => block.instructions.push(instruction),
                None => blocks.push(Block { label: Some(instruction), instructions: Vec::new() }),
            }
        }
        let definition = vec![FunctionControl::NONE.into(), IdRef(signature)];
        let def = Some(Instruction::new(Code::Function, Some(void), Some(function), definition));
        let end = Some(statement(Code::FunctionEnd, Vec::new()));
        let mut header = ModuleHeader::new(self.last_id + 1);
        header.set_version(1, 5);
        let glsl = Instruction::new(Code::ExtInstImport, None, Some(GLSL), vec![LiteralString("GLSL.std.450".into())]);
        let models = vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()];
        Module {
            header: Some(header),
            capabilities: capabilities.into_iter().map(|it| statement(Code::Capability, vec![it.into()])).collect(),
            ext_inst_imports: vec![glsl],
            memory_model: Some(statement(Code::MemoryModel, models)),
            entry_points: vec![statement(Code::EntryPoint, entry)],
            execution_modes: [mode(ExecutionMode::LocalSize, &workgroup_size)].into_iter().chain(float_modes).collect(),
            annotations: self.annotations,
            types_global_values: self.globals,
            functions: vec![Function { def, end, parameters: Vec::new(), blocks }],
            ..Module::new()
        }
    }
}
