//! Words and their letters.

use std::iter::from_fn;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::characters::{Character, is_apostrophe, is_hidden};

/// Runs of letters and marks, joined across single inner apostrophes, as they are written.
///
/// A word starts with a letter: a mark on a symbol, such as the stroke of a decomposed `≠`, is no word.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    from_fn(move || {
        let word = &rest[rest.find(starts_word)?..];
        let ends_word = |&(at, character): &(usize, char)| {
            !(Character::of(character).is_letter_or_mark()
                || is_hidden(character)
                || is_apostrophe(character) && word[at + character.len_utf8()..].starts_with(starts_word))
        };
        let end = word.char_indices().find(ends_word).map_or(word.len(), |(at, _)| at);
        rest = &word[end..];
        Some(&word[..end])
    })
}

fn starts_word(character: char) -> bool {
    Character::of(character).is_letter()
}

/// A word in lower case and NFC, with plain apostrophes.
pub fn spelling(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    composed(&word.replace(is_hidden, "").replace(is_apostrophe, "'").to_lowercase())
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
            return out.extend(spelling(word).chars().filter(|&letter| letter != '\'').map(u32::from));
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
