//! Text reduced to a-z, full stop, comma and space.

use unicode_normalization::char::decompose_canonical;

use super::characters::{Character, is_hidden};

/// Lower case without accents, ß as ss, and one space for each inner run of anything else.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |character: char| match character {
        'a'..='z' | '.' | ',' => folded.push(character),
        'ß' => folded.push_str("ss"),
        _ if Character::of(character).is_mark() || is_hidden(character) => {}
        _ if folded.is_empty() || folded.ends_with(' ') => {}
        _ => folded.push(' '),
    };
    for character in text.chars() {
        if character.is_ascii() {
            push(character.to_ascii_lowercase());
        } else {
            character.to_lowercase().for_each(|lower| decompose_canonical(lower, &mut push));
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}
