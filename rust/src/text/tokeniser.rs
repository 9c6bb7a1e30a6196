//! Text in, sign numbers out.
//!
//! The text is cut at ASCII delimiters, 64 bytes at a time, and each piece is looked up as raw bytes. Only a piece not
//! met before is decoded, so case and normalisation cost once per type, in any script.

use std::borrow::Cow;

use super::characters::is_space;
use super::lexicon::Lexicon;
use super::words::{composed, push_characters, push_letters, spelling, words};
use crate::corpus::{Corpus, MAX_SIGNS};
use crate::ensure;
use crate::error::Result;

const BLOCK: usize = 64;

#[derive(Clone, PartialEq, Eq)]
pub enum Signs {
    Tokens,
    Words,
    Letters,
    Characters,
    /// Whatever stands between two of these separators, or a separator and a line end, without its outer spaces.
    Separated(String),
}

impl Signs {
    fn are_code_points(&self) -> bool {
        matches!(self, Self::Letters | Self::Characters)
    }
}

/// What ends a text, besides [`Tokeniser::end_text`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Texts {
    Line,
    Paragraph,
    Whole,
}

pub struct Tokeniser {
    signs: Signs,
    texts: Texts,
    lexicon: Lexicon,
    /// Numbers in the lexicon; for letters and characters, code points.
    codes: Vec<u32>,
    lengths: Vec<u32>,
    text_start: usize,
}

pub struct Tokenised {
    pub corpus: Corpus,
    /// The length of every text, with the empty ones that [`Tokeniser::end_text`] ended.
    pub lengths: Vec<u32>,
    pub labels: Labels,
}

pub struct Labels {
    codes: Vec<u32>,
    lexicon: Option<Lexicon>,
}

impl Labels {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        self.codes.iter().map(|&code| match &self.lexicon {
            Some(lexicon) => lexicon.label(code).into(),
            None => String::from_iter(char::from_u32(code)).into(),
        })
    }
}

impl Tokeniser {
    pub fn new(signs: Signs, texts: Texts) -> Self {
        Self { signs, texts, lexicon: Lexicon::default(), codes: Vec::new(), lengths: Vec::new(), text_start: 0 }
    }

    /// Reads the next chunk. Lines must end in LF, and `text` must stop at the end of a line or between two signs.
    pub fn feed(&mut self, text: &str) -> Result<()> {
        let most = if self.signs.are_code_points() { text.len() } else { text.len().div_ceil(2) };
        ensure!(self.codes.try_reserve(most).is_ok(), "there is not enough memory for so many signs");
        match self.signs.clone() {
            Signs::Tokens => self.feed_pieces(text, |byte| byte == b' ' || (b'\t'..=b'\r').contains(&byte)),
            Signs::Words => self
                .feed_pieces(text, |byte| byte < 128 && !byte.is_ascii_alphabetic() && byte != b'\'' && byte != b'"'),
            Signs::Letters => {
                self.feed_lines(text, |this, line| words(line).for_each(|word| push_letters(word, &mut this.codes)));
            }
            Signs::Characters => self.feed_lines(text, |this, line| push_characters(line, &mut this.codes)),
            Signs::Separated(separator) => self.feed_lines(text, |this, line| {
                let signs = line.split(&separator).map(|sign| sign.trim_matches(is_space));
                this.push_all(signs.filter(|sign| !sign.is_empty()), composed);
            }),
        }
        ensure!(self.codes.len() <= MAX_SIGNS, "has more than a billion signs, the most that a corpus holds");
        Ok(())
    }

    pub fn end_text(&mut self) {
        self.lengths.push((self.codes.len() - self.text_start) as u32);
        self.text_start = self.codes.len();
    }

    pub fn finish(mut self) -> Result<Tokenised> {
        self.end_text_with_signs();
        self.lexicon.close();
        self.codes.shrink_to_fit();
        let lexicon = (!self.signs.are_code_points()).then_some(self.lexicon);
        let code_count = match &lexicon {
            Some(lexicon) => lexicon.len(),
            None => self.codes.iter().copied().max().map_or(0, |last| last as usize + 1),
        };
        let (corpus, codes) = Corpus::number(self.codes, code_count, self.lengths.iter().map(|&n| n as usize))?;
        Ok(Tokenised { corpus, lengths: self.lengths, labels: Labels { codes, lexicon } })
    }

    fn feed_lines(&mut self, text: &str, read: impl Fn(&mut Self, &str)) {
        for line in text.split_inclusive('\n') {
            read(self, line);
            if line.ends_with('\n') {
                self.end_line(line);
            }
        }
    }

    /// `is_delimiter` holds for LF and for no byte beyond ASCII.
    fn feed_pieces(&mut self, text: &str, is_delimiter: impl Fn(u8) -> bool + Copy) {
        let bytes = text.as_bytes();
        let (blocks, tail) = bytes.as_chunks::<BLOCK>();
        let mut last = [b'a'; BLOCK];
        last[..tail.len()].copy_from_slice(tail);
        let (mut start, mut line_start) = (0, 0);
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mut delimiters = mask(block, is_delimiter);
            while delimiters != 0 {
                let end = index * BLOCK + delimiters.trailing_zeros() as usize;
                delimiters &= delimiters - 1;
                if end > start {
                    match self.lexicon.get(&bytes[start..], end - start) {
                        Some(code) => self.codes.push(code),
                        None => self.push_new_piece(&text[start..end]),
                    }
                }
                start = end + 1;
                if bytes[end] == b'\n' {
                    self.end_line(&text[line_start..end]);
                    line_start = start;
                }
            }
        }
        self.push_new_piece(&text[start..]);
    }

    /// A piece may hold spaces or punctuation beyond ASCII, and so any number of signs.
    #[inline(never)]
    fn push_new_piece(&mut self, piece: &str) {
        let before = self.codes.len();
        if self.signs == Signs::Words {
            self.push_all(words(piece), spelling);
        } else {
            self.push_all(piece.split(is_space).filter(|token| !token.is_empty()), composed);
        }
        if let [code] = self.codes[before..]
            && self.lexicon.label(code) != piece
        {
            self.lexicon.remember(piece.as_bytes(), code);
        }
    }

    fn push_all<'a>(&mut self, signs: impl Iterator<Item = &'a str>, normalise: fn(&str) -> String) {
        self.codes.extend(signs.map(|sign| self.lexicon.number(sign, normalise)));
    }

    fn end_line(&mut self, line: &str) {
        if self.texts == Texts::Line || self.texts == Texts::Paragraph && line.chars().all(is_space) {
            self.end_text_with_signs();
        }
    }

    fn end_text_with_signs(&mut self) {
        if self.codes.len() > self.text_start {
            self.end_text();
        }
    }
}

/// A bit for each byte that passes the test, in a form that compiles to vector instructions.
#[inline(always)]
fn mask(block: &[u8; BLOCK], test: impl Fn(u8) -> bool) -> u64 {
    // The product gathers the low bits of eight bytes in its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(test(byte));
    }
    let eights = flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56);
    eights.enumerate().fold(0, |bits, (index, eight)| bits | eight << (8 * index))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, signs: Signs, texts: Texts) -> Vec<Vec<String>> {
        let mut tokeniser = Tokeniser::new(signs, texts);
        tokeniser.feed(text).unwrap();
        let Tokenised { corpus, labels, .. } = tokeniser.finish().unwrap();
        let labels: Vec<_> = labels.iter().collect();
        corpus.texts().map(|text| text.iter().map(|&sign| labels[sign as usize].to_string()).collect()).collect()
    }

    #[test]
    fn signs_of_every_length_survive_the_edges_of_blocks() {
        let signs: Vec<_> = (1..150).flat_map(|n| ["x".repeat(n), "x".repeat(n) + "\0"]).collect();
        assert_eq!(read(&signs.join(" "), Signs::Tokens, Texts::Line), [signs]);
    }

    #[test]
    fn only_a_blank_line_ends_a_paragraph() {
        assert_eq!(read("A\n12\nb\n \u{a0}\nc", Signs::Words, Texts::Paragraph), [vec!["a", "b"], vec!["c"]]);
    }

    #[test]
    fn separated_signs_keep_their_inner_spaces() {
        let signs = Signs::Separated(",".into());
        assert_eq!(read("long call , b,\nb", signs, Texts::Line), [vec!["long call", "b"], vec!["b"]]);
    }
}
