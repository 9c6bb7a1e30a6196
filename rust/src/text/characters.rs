//! What the tokeniser asks about a character, looked up in the Unicode tables once and then remembered.

use std::iter::once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

/// Zero until a character is first met. Only the pages of the scripts in use are ever touched.
static KNOWN: [AtomicU32; char::MAX as usize + 1] = [const { AtomicU32::new(0) }; char::MAX as usize + 1];

const LOWER: u32 = (1 << 21) - 1;
const SETTLED: u32 = 1 << 21;
const LETTER: u32 = 1 << 22;
const MARK: u32 = 2 << 22;
const OTHER: u32 = 3 << 22;
const CLASS_SHIFT: u32 = 24;

#[derive(Clone, Copy)]
pub struct Character(u32);

impl Character {
    #[inline]
    pub fn of(character: char) -> Self {
        match KNOWN[character as usize].load(Relaxed) {
            0 => Self::look_up(character),
            bits => Self(bits),
        }
    }

    #[cold]
    fn look_up(character: char) -> Self {
        let kind = match character.general_category_group() {
            GeneralCategoryGroup::Letter => LETTER,
            GeneralCategoryGroup::Mark => MARK,
            // Cuneiform's numerals, and the signs of scripts that Unicode lacks.
            _ if matches!(
                character.general_category(),
                GeneralCategory::LetterNumber | GeneralCategory::PrivateUse
            ) =>
            {
                LETTER
            }
            _ => OTHER,
        };
        let mut lowered = character.to_lowercase();
        let lower = lowered.next().unwrap_or(character);
        // Capital sigma has two lower cases, by its place in the word.
        let settled = lowered.next().is_none() && character != 'Σ' && is_nfc_quick(once(lower)) == IsNormalized::Yes;
        let class = u32::from(canonical_combining_class(character));
        let bits = lower as u32 | if settled { SETTLED } else { 0 } | kind | class << CLASS_SHIFT;
        KNOWN[character as usize].store(bits, Relaxed);
        Self(bits)
    }

    pub fn is_letter(self) -> bool {
        self.0 & OTHER == LETTER
    }

    pub fn is_mark(self) -> bool {
        self.0 & OTHER == MARK
    }

    pub fn is_letter_or_mark(self) -> bool {
        self.0 & OTHER != OTHER
    }

    /// The lower-case code point in NFC, or `None` if this character and the one before do not determine it.
    pub fn lower_after(self, before: Self) -> Option<u32> {
        let class = self.0 >> CLASS_SHIFT;
        (self.0 & SETTLED != 0 && (class == 0 || class >= before.0 >> CLASS_SHIFT)).then_some(self.0 & LOWER)
    }
}

/// White space, with the zero-width space, a stray byte-order mark, and the ASCII separators and end-of-file mark.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1a}' | '\u{1c}'..='\u{1f}' | '\u{200b}' | '\u{feff}')
}

/// Format characters, such as the soft hyphen, the joiners and the marks of direction. They never divide a word.
pub fn is_hidden(character: char) -> bool {
    !character.is_ascii() && character.general_category() == GeneralCategory::Format && !is_space(character)
}

pub fn is_apostrophe(character: char) -> bool {
    matches!(character, '\'' | '’')
}
