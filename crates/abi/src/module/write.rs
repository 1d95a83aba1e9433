//! Writes a module as a `.vmfb` file.

use std::io::{self, Write};

use flatbuffers::{FlatBufferBuilder, UnionWIPOffset, WIPOffset, field_index_to_field_offset};

use super::*;

type Offset = WIPOffset<UnionWIPOffset>;

enum Value {
    U32(u32),
    U64(u64),
    Child(Offset),
}
use Value::{Child, U32, U64};

struct Builder(FlatBufferBuilder<'static>);

impl Builder {
    fn text(&mut self, text: &str) -> Value {
        Child(self.0.create_string(text).as_union_value())
    }

    fn table(&mut self, fields: impl IntoIterator<Item = (u16, Value)>) -> Offset {
        let start = self.0.start_table();
        for (slot, value) in fields {
            let slot = field_index_to_field_offset(slot);
            match value {
                U32(value) => self.0.push_slot_always(slot, value),
                U64(value) => self.0.push_slot_always(slot, value),
                Child(value) => self.0.push_slot_always(slot, value),
            }
        }
        self.0.end_table(start).as_union_value()
    }

    /// A table whose fields are numbered from 0.
    fn record<const N: usize>(&mut self, fields: [Value; N]) -> Offset {
        self.table((0..).zip(fields))
    }

    /// A vector of records.
    fn records<T, const N: usize>(&mut self, items: &[T], fields: impl Fn(&mut Self, &T) -> [Value; N]) -> Value {
        let mut tables = Vec::new();
        for item in items {
            let fields = fields(self, item);
            tables.push(self.record(fields));
        }
        Child(self.0.create_vector(&tables).as_union_value())
    }

    fn attributes(&mut self, attributes: &Attributes) -> Value {
        self.records(attributes, |out, (key, value)| [out.text(key), out.text(value)])
    }

    /// A vector of structs of `N` words.
    fn structs<const N: usize>(&mut self, structs: &[[u32; N]]) -> Value {
        self.0.start_vector::<u32>(structs.len() * N);
        for &word in structs.as_flattened().iter().rev() {
            self.0.push(word);
        }
        Child(self.0.end_vector::<u32>(structs.len()).as_union_value())
    }

    /// Its tag and its table.
    fn location(&mut self, location: &Location) -> (u8, Offset) {
        let (tag, fields) = match location {
            Location::CallSite { callee, caller } => (debug::CALL_SITE, vec![(0, U32(*callee)), (1, U32(*caller))]),
            Location::File { file, line, column } => {
                let file = Child(self.0.create_shared_string(file).as_union_value());
                (debug::FILE, vec![(0, file), (1, U32(*line)), (2, U32(*column))])
            }
            Location::Fused(parts) => (debug::FUSED, vec![(1, Child(self.0.create_vector(parts).as_union_value()))]),
            Location::Name(name, inner) => {
                (debug::NAME, [(0, self.text(name))].into_iter().chain(inner.map(|inner| (1, U32(inner)))).collect())
            }
        };
        (tag, self.table(fields))
    }

    fn debug_database(&mut self, database: &DebugDatabase) -> Value {
        let (tags, tables): (Vec<_>, Vec<_>) = database.locations.iter().map(|one| self.location(one)).unzip();
        let functions =
            self.records(&database.functions, |out, map| [out.text(&map.name), out.structs(&map.locations)]);
        let fields = [
            (slot::DEBUG_TAGS, Child(self.0.create_vector(&tags).as_union_value())),
            (slot::DEBUG_LOCATIONS, Child(self.0.create_vector(&tables).as_union_value())),
            (slot::DEBUG_FUNCTIONS, functions),
        ];
        Child(self.table(fields))
    }
}

fn flags(optional: bool) -> Value {
    U32(if optional { OPTIONAL } else { REQUIRED })
}

impl Module<'_> {
    /// Streams the module out. Rodata goes straight from its parts to `out`, each segment at a multiple of 64.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let description = self.describe();
        out.write_all(&description)?;
        let mut position = description.len();
        for segment in &self.rodata {
            let start = position.next_multiple_of(RODATA_BASE_ALIGNMENT);
            out.write_all(&[0; RODATA_BASE_ALIGNMENT][..start - position])?;
            segment.parts.iter().try_for_each(|part| out.write_all(part))?;
            position = start + segment.size();
        }
        Ok(())
    }

    /// The FlatBuffer, with its size prefix.
    fn describe(&self) -> Vec<u8> {
        let mut out = Builder(FlatBufferBuilder::new());

        // What is built first lies last, apart from what a load reads.
        let debug = self.debug.as_ref().map(|database| (slot::DEBUG_DATABASE, out.debug_database(database)));

        let mut bytecode = Vec::new();
        let mut descriptors = Vec::new();
        for function in &self.functions {
            descriptors.push([
                bytecode.len() as u32,
                function.bytecode.len() as u32,
                function.requirements,
                u32::from(function.block_count) << 16,
                u32::from(function.ref_count) << 16 | u32::from(function.slot_count),
            ]);
            bytecode.extend_from_slice(&function.bytecode);
            bytecode.resize(bytecode.len().next_multiple_of(8), 0);
        }

        let mut segments = Vec::new();
        let mut offset = 0;
        for segment in &self.rodata {
            let (start, size) = (U64(offset as u64), U64(segment.size() as u64));
            segments.push(out.table([(slot::RODATA_OFFSET, start), (slot::RODATA_LENGTH, size)]));
            offset = (offset + segment.size()).next_multiple_of(RODATA_BASE_ALIGNMENT);
        }

        let fields = [
            (slot::NAME, out.text(&self.name)),
            (slot::VERSION, U32(self.version)),
            (slot::REQUIREMENTS, U32(self.functions.iter().fold(0, |all, function| all | function.requirements))),
            (slot::ATTRIBUTES, out.attributes(&self.attributes)),
            (slot::TYPES, out.records(&self.types, |out, name| [out.text(name)])),
            (
                slot::DEPENDENCIES,
                out.records(&self.dependencies, |out, on| {
                    [out.text(&on.name), U32(on.minimum_version), flags(on.optional)]
                }),
            ),
            (
                slot::IMPORTS,
                out.records(&self.imports, |out, import| {
                    let signature = [out.text(&import.signature)];
                    [out.text(&import.name), Child(out.record(signature)), flags(import.optional)]
                }),
            ),
            (slot::EXPORTS, out.records(&self.exports, |out, export| [out.text(&export.name), U32(export.function)])),
            (
                slot::SIGNATURES,
                out.records(&self.functions, |out, function| {
                    [out.text(&function.signature), out.attributes(&function.attributes)]
                }),
            ),
            (slot::RODATA, Child(out.0.create_vector(&segments).as_union_value())),
            (slot::STATE, Child(out.record([U32(self.global_bytes), U32(self.global_refs)]))),
            (slot::DESCRIPTORS, out.structs::<DESCRIPTOR_WORDS>(&descriptors)),
            (slot::BYTECODE_VERSION, U32(u32::from(BYTECODE_VERSION.0) << 16 | u32::from(BYTECODE_VERSION.1))),
            (slot::BYTECODE, Child(out.0.create_vector(&bytecode).as_union_value())),
        ];
        let root = out.table(fields.into_iter().chain(debug));
        out.0.finish_size_prefixed(root, Some(IDENTIFIER));
        out.0.finished_data().to_vec()
    }
}
