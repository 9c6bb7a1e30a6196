//! Words, their letters, and characters.

use std::iter::from_fn;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::characters::{Character, is_apostrophe, is_hidden, is_space};

/// Hebrew's marks of abbreviation, which are part of a word.
const GERESH: char = '\u{5f3}';
const GERSHAYIM: char = '\u{5f4}';

/// Runs of letters and marks, joined across format characters and inner punctuation, as they are written.
///
/// A word starts with a letter: a mark on a symbol, such as the stroke of a decomposed `≠`, is no word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    from_fn(move || {
        let word = &rest[rest.find(starts_word)?..];
        let ends_word = |&(at, character): &(usize, char)| {
            !(Character::of(character).is_letter_or_mark()
                || is_hidden(character)
                || joins(&word[..at], character, &word[at + character.len_utf8()..]))
        };
        let end = word.char_indices().find(ends_word).map_or(word.len(), |(at, _)| at);
        rest = &word[end..];
        Some(&word[..end])
    })
}

/// Whether punctuation belongs to the word that has begun `before` it.
fn joins(before: &str, punctuation: char, after: &str) -> bool {
    let is_hebrew = |character| ('\u{591}'..='\u{5f2}').contains(&character);
    match punctuation {
        GERESH => true,
        '"' => before.ends_with(is_hebrew) && after.starts_with(|next| is_hebrew(next) && starts_word(next)),
        // Catalan's l·l. Elsewhere the dot divides words, as in inscriptions.
        '·' => before.ends_with(['l', 'L']) && after.starts_with(['l', 'L']),
        GERSHAYIM | '‧' => after.starts_with(starts_word),
        _ => is_apostrophe(punctuation) && after.starts_with(starts_word),
    }
}

fn starts_word(character: char) -> bool {
    Character::of(character).is_letter()
}

/// A word in lower case and NFC, with plain apostrophes.
pub fn spelling(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let plain = composed(&word.replace(is_hidden, "")).replace(is_apostrophe, "'").replace('"', "\u{5f4}");
    // Unicode lowers Turkish İ to an i with a second dot, which nobody writes.
    composed(&plain.replace('İ', "i").to_lowercase())
}

/// Appends the code points of all but white space, in NFC.
pub fn push_characters(text: &str, out: &mut Vec<u32>) {
    out.extend(composed(text).chars().filter(|&character| !is_space(character)).map(u32::from));
}

pub fn composed(sign: &str) -> String {
    if sign.is_ascii() || is_nfc(sign) { sign.to_owned() } else { sign.nfc().collect() }
}

/// Appends the code points of the letters and marks of a word's spelling.
pub fn push_letters(word: &str, out: &mut Vec<u32>) {
    let start = out.len();
    let mut before = Character::of(' ');
    for character in word.chars().map(Character::of).filter(|character| character.is_letter_or_mark()) {
        let Some(lower) = character.lower_after(before) else {
            out.truncate(start);
            return out.extend(spelling(word).chars().filter(|&c| Character::of(c).is_letter_or_mark()).map(u32::from));
        };
        out.push(lower);
        before = character;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_single_inner_apostrophes_join() {
        let found: Vec<_> = words("'tis o’clock, dogs' a''b 4x =\u{338}").collect();
        assert_eq!(found, ["tis", "o’clock", "dogs", "a", "b", "x"]);
    }

    #[test]
    fn the_short_cut_to_letters_agrees_with_the_spelling_for_every_character() {
        for character in (char::MIN..=char::MAX).filter(|&c| Character::of(c).is_letter_or_mark()) {
            for word in [format!("A{character}"), format!("a\u{5b1}{character}\u{5b0}")] {
                let mut letters = Vec::new();
                push_letters(&word, &mut letters);
                assert_eq!(letters, spelling(&word).chars().map(u32::from).collect::<Vec<_>>(), "{word:?}");
            }
        }
    }
}
