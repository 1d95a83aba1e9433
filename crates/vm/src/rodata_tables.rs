//! Lays the pieces of a table end to end, and lists where each lies.

use tilery_dialects::{composite, vm};
use tilery_ir::{Attr, Attrs, Builder, Dense, Ir, Op, Result, Type};
use tilery_passes::Pass;

pub static REIFY_RODATA_TABLES: Pass = Pass::new(
    "iree-vm-reify-rodata-tables",
    "Turns each table of constants into its padded bytes and their offsets and lengths",
    |ir, root, _| ir.find_all(root, &vm::RODATA_TABLE_INLINE).into_iter().try_for_each(|table| reify(ir, table)),
);

fn reify(ir: &mut Ir, table: Op) -> Result<()> {
    const VERIFIED: &str = "the table is verified";
    let given = ir.attrs(table).clone();
    let entry_type = given.get("table_type").and_then(Attr::as_type).expect(VERIFIED);
    let alignment = usize::try_from(given.int("data_alignment").unwrap_or(1)).ok().filter(|&bytes| bytes > 0);
    let alignment = alignment.ok_or_else(|| ir.error(table, "the data_alignment of a table must be at least 1"))?;

    let (mut placed, mut entries, mut end) = (Vec::new(), Vec::new(), 0usize);
    for piece in given.get("data_array").and_then(Attr::as_array).expect(VERIFIED) {
        let length = composite::byte_size(piece).expect(VERIFIED);
        entries.extend([end as u64, length as u64]);
        placed.push((end, piece.clone()));
        let padded = end.checked_add(length).and_then(|end| end.checked_next_multiple_of(alignment));
        end = padded
            .filter(|&end| i64::try_from(end).is_ok())
            .ok_or_else(|| ir.error(table, "this table is too large"))?;
    }
    let largest = u64::MAX >> (64 - entry_type.bits().expect(VERIFIED));
    if let Some(entry) = entries.iter().find(|&&entry| entry > largest) {
        let error = ir.error(table, format!("the offset or length {entry} does not fit in this table's {entry_type}"));
        return Err(error.help("give the table a wider type"));
    }

    // A vector cannot be empty.
    let (shape, element) = ([entries.len() as i64], entry_type.clone());
    let ty = if entries.is_empty() { Type::tensor(shape, element) } else { Type::vector(shape, element) };
    let entries = Dense::from_bits(ty, entries);
    let parts = [("table_name", entries.into()), ("data_name", composite::place(placed, end))];
    let references = parts.map(|(name, value): (_, Attr)| {
        let mut attrs = Attrs::default().with("value", value);
        for (from, to) in [(name, "name"), ("alignment", "alignment"), ("mime_type", "mime_type")] {
            given.get(from).into_iter().for_each(|attr| attrs.set(to, attr.clone()));
        }
        Builder::before(ir, table).op(&vm::RODATA_INLINE).attrs(attrs).value(vm::buffer())
    });
    ir.replace_op(table, &references);
    Ok(())
}
