use crate::common::panic_message;
use crate::support::{on_shared_pools, same, seeded};
use fork_union_iter::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Characters of each width. Some share a first or last byte with white space or with each other.
const ALPHABET: [char; 17] = [
    'a', ',', ' ', '\n', '\r', '\t', '\x0B', '\0', 'é', '©', '\u{85}', '\u{A0}', '€', '\u{2003}',
    '\u{3000}', 'あ', '𝄞',
];

/// Text in which plain stretches of any length lie between the interesting characters.
fn text() -> impl Strategy<Value = String> {
    let padding = prop_oneof![12 => Just(0), 3 => 0..8_usize, 1 => 0..700_usize];
    vec((select(&ALPHABET[..]), padding), 0..60).prop_map(|parts| {
        parts
            .into_iter()
            .map(|(first, padding)| format!("{first}{}", "x".repeat(padding)))
            .collect()
    })
}

macro_rules! same_for_pattern {
    ($text:expr, $pattern:expr) => {
        same($text.par_split($pattern), $text.split($pattern));
        same($text.par_split_inclusive($pattern), $text.split_inclusive($pattern));
        same($text.par_split_terminator($pattern), $text.split_terminator($pattern));
        same($text.par_matches($pattern), $text.matches($pattern));
        same($text.par_match_indices($pattern), $text.match_indices($pattern));
    };
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn characters_match_std(text in text()) {
        on_shared_pools(|| {
            same(text.par_chars(), text.chars());
            same(text.par_char_indices(), text.char_indices());
            same(text.par_bytes(), text.bytes());
            same(text.par_encode_utf16(), text.encode_utf16());
        });
    }

    #[test]
    fn lines_and_words_match_std(text in text()) {
        let text = text.trim_end_matches('\r');
        on_shared_pools(|| {
            same(text.par_lines(), text.lines());
            same(text.par_split_whitespace(), text.split_whitespace());
            same(text.par_split_ascii_whitespace(), text.split_ascii_whitespace());
        });
    }

    #[test]
    fn patterns_match_std(text in text(), one in select(&ALPHABET[..])) {
        on_shared_pools(|| {
            same_for_pattern!(text, one);
            same_for_pattern!(text, [one, ',']);
            same_for_pattern!(text, &ALPHABET[8..]);
            same_for_pattern!(text, char::is_control);
        });
    }

    #[test]
    fn searches_from_either_end_match_std(text in text(), one in select(&ALPHABET[..]), len in 0..4_usize) {
        macro_rules! same_ends {
            ($parallel:expr, $sequential:expr) => {
                // An address tells equal parts apart.
                let place = |part: &str| (part.len() % 4 == len).then_some((part.as_ptr().addr(), part.len()));
                assert_eq!($parallel.find_map_first(place), $sequential.find_map(place));
                assert_eq!($parallel.find_map_last(place), $sequential.rev().find_map(place));
            };
        }
        on_shared_pools(|| {
            same_ends!(text.par_split(one), text.split(one));
            same_ends!(text.par_split_terminator(one), text.split_terminator(one));
            same_ends!(text.par_split_whitespace(), text.split_whitespace());
            same_ends!(text.par_matches(one), text.matches(one));
        });
    }

    #[test]
    fn draining_matches_std(before in text(), drained in text(), after in text()) {
        on_shared_pools(|| {
            let mut whole = format!("{before}{drained}{after}");
            same(whole.par_drain(before.len()..before.len() + drained.len()), drained.chars());
            assert_eq!(whole, format!("{before}{after}"));
        });
    }
}

#[test]
fn white_space_is_what_std_calls_white_space() {
    let every_character = String::from_iter(char::MIN..=char::MAX);
    same(every_character.par_split_whitespace(), every_character.split_whitespace());
    same(every_character.par_split_ascii_whitespace(), every_character.split_ascii_whitespace());
}

#[test]
fn a_final_carriage_return_ends_a_line() {
    same("a\r\nb\r".par_lines(), ["a", "b"]);
}

#[test]
fn draining_half_a_character_panics_and_leaves_the_string() {
    let mut word = String::from("née");
    assert!(panic_message(|| word.par_drain(2..).count()).contains("cuts through a character"));
    assert_eq!(word, "née");
}
