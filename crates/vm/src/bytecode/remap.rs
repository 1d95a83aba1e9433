//! Orders the copies on a branch. They happen at once in the IR, but one after another in bytecode.

use tilery_abi::isa::{MOVE_BIT, REF_BIT};
use tilery_ir::{HashMap, HashSet};

/// From (source, destination) registers with distinct destinations, gives copies that may run in order.
/// A reference moves at its last copy unless its register is `kept`. `spare` names an unused register of a bank.
pub(super) fn sequence(copies: &[(u16, u16)], kept: &[u16], spare: impl Fn(u16) -> u16) -> Vec<(u16, u16)> {
    let changing = || copies.iter().copied().filter(|(from, to)| from != to);
    let mut source_of: HashMap<u16, u16> = changing().map(|(from, to)| (to, from)).collect();
    let mut readers: HashMap<u16, usize> = HashMap::default();
    changing().for_each(|(from, _)| *readers.entry(from).or_default() += 1);

    let mut ordered = Vec::new();
    let mut ready: Vec<u16> = changing().map(|(_, to)| to).filter(|to| !readers.contains_key(to)).rev().collect();
    while let Some(to) = ready.pop() {
        let Some(from) = source_of.remove(&to) else { continue };
        ordered.push((from, to));
        let left = readers.entry(from).or_default();
        *left -= 1;
        ready.extend((*left == 0).then_some(from));
    }
    // Only cycles remain.
    for (_, start) in changing() {
        if source_of.contains_key(&start) {
            ordered.push((start, spare(start)));
            let mut to = start;
            while let Some(from) = source_of.remove(&to) {
                ordered.push((if from == start { spare(start) } else { from }, to));
                to = from;
            }
        }
    }

    let mut needed: HashSet<u16> = kept.iter().copied().chain(copies.iter().map(|&(_, to)| to)).collect();
    for (from, to) in ordered.iter_mut().rev() {
        needed.remove(to);
        if needed.insert(*from) && *from & REF_BIT != 0 {
            *from |= MOVE_BIT;
        }
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every way for four references to be copied, or left alone, with any one of them kept.
    #[test]
    fn copies_in_order_match_copies_at_once_and_leave_no_reference_behind() {
        const COUNT: u16 = 4;
        for (choice, kept) in (0..5u16.pow(4)).flat_map(|choice| (0..=COUNT).map(move |kept| (choice, kept))) {
            let sources: Vec<u16> = (0..4).map(|to| choice / 5u16.pow(to) % 5).collect();
            let copies = sources.iter().zip(0..).filter(|&(&from, _)| from < COUNT);
            let copies: Vec<_> = copies.map(|(&from, to): (_, u16)| (from | REF_BIT, to | REF_BIT)).collect();
            let kept = (sources.get(usize::from(kept)) == Some(&COUNT)).then_some(kept);
            let kept_registers: Vec<u16> = kept.iter().map(|kept| kept | REF_BIT).collect();

            let mut bank = [Some(0), Some(1), Some(2), Some(3), None];
            for (from, to) in sequence(&copies, &kept_registers, |_| COUNT | REF_BIT) {
                let source = &mut bank[usize::from(from & 7)];
                bank[usize::from(to & 7)] = if from & MOVE_BIT == 0 { *source } else { source.take() };
            }
            let wanted = sources.iter().zip(0..).map(|(&from, own)| match from {
                COUNT => (kept == Some(own) || !sources.contains(&own)).then_some(own),
                _ => Some(from),
            });
            assert_eq!(bank[..], wanted.chain([None]).collect::<Vec<_>>(), "{sources:?}, keeping {kept:?}");
        }
    }
}
