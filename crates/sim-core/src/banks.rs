//! Counts conflicts among the banks of LDS.

use crate::MOST_LANES;

/// The distinct words that one group of lanes asks of each bank.
pub struct BankLoad {
    bank_mask: u32,
    used_banks: u64,
    /// LDS has fewer than 65536 words.
    first_words: [u16; 64],
    /// A lane's access touches at most twice the words that it would if aligned.
    further_words: [u16; 2 * MOST_LANES],
    further_count: usize,
    further_in_bank: [u8; 64],
    most_further: u8,
}

impl BankLoad {
    #[inline]
    pub fn new(banks: u32) -> BankLoad {
        BankLoad {
            bank_mask: banks - 1,
            used_banks: 0,
            first_words: [0; 64],
            further_words: [0; 2 * MOST_LANES],
            further_count: 0,
            further_in_bank: [0; 64],
            most_further: 0,
        }
    }

    /// The cycles beyond the first.
    #[inline]
    pub fn conflicts(&self) -> u64 {
        self.most_further.into()
    }

    #[inline]
    pub fn add(&mut self, word: u32) {
        let (bank, word) = ((word & self.bank_mask) as usize % 64, word as u16);
        if self.used_banks >> bank & 1 == 0 {
            self.used_banks |= 1 << bank;
            self.first_words[bank] = word;
        } else if self.first_words[bank] != word && !self.further_words[..self.further_count].contains(&word) {
            self.further_words[self.further_count] = word;
            self.further_count += 1;
            self.further_in_bank[bank] += 1;
            self.most_further = self.most_further.max(self.further_in_bank[bank]);
        }
    }
}
