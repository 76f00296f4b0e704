//! Parallel iterators over text, which [`ParallelString`] adds to `str` and `String`.
//!
//! A pattern is a `char`, an array or slice of them, or a `Fn(char) -> bool`. It cannot be a
//! string: where matches of several characters overlap, finding one means reading all that comes
//! before it.

mod iterators;
mod pattern;

pub use iterators::{
    Bytes, CharIndices, Chars, EncodeUtf16, Lines, MatchIndices, Matches, Split,
    SplitAsciiWhitespace, SplitInclusive, SplitTerminator, SplitWhitespace,
};

use pattern::Pattern;

/// Parallel methods for text. All their iterators keep the text's order, and none is indexed.
pub trait ParallelString {
    /// The text on which the other methods work.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// assert_eq!(String::from("fork").as_parallel_string(), "fork");
    /// ```
    fn as_parallel_string(&self) -> &str;

    /// The characters.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "née".par_chars().collect();
    /// assert_eq!(items, ['n', 'é', 'e']);
    /// ```
    fn par_chars(&self) -> Chars<'_> {
        Chars { text: self.as_parallel_string() }
    }

    /// The characters, each with the byte offset at which it starts.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "née".par_char_indices().collect();
    /// assert_eq!(items, [(0, 'n'), (1, 'é'), (3, 'e')]);
    /// ```
    fn par_char_indices(&self) -> CharIndices<'_> {
        CharIndices { text: self.as_parallel_string() }
    }

    /// The UTF-8 bytes. For an indexed iterator, use `as_bytes().par_iter()`.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "né".par_bytes().collect();
    /// assert_eq!(items, [0x6E, 0xC3, 0xA9]);
    /// ```
    fn par_bytes(&self) -> Bytes<'_> {
        Bytes { text: self.as_parallel_string() }
    }

    /// The UTF-16 code units. A surrogate pair always stays in one piece.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "a𝄞".par_encode_utf16().collect();
    /// assert_eq!(items, [0x61, 0xD834, 0xDD1E]);
    /// ```
    fn par_encode_utf16(&self) -> EncodeUtf16<'_> {
        EncodeUtf16 { text: self.as_parallel_string() }
    }

    /// The substrings between the characters that match `separator`, empty ones included.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "id,,name,".par_split(',').collect();
    /// assert_eq!(items, ["id", "", "name", ""]);
    /// ```
    fn par_split<P: Pattern>(&self, separator: P) -> Split<'_, P> {
        Split { text: self.as_parallel_string(), pattern: separator }
    }

    /// The substrings that end with a character matching `separator`, and then any rest.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "Who?Me!Yes".par_split_inclusive(['?', '!']).collect();
    /// assert_eq!(items, ["Who?", "Me!", "Yes"]);
    /// ```
    fn par_split_inclusive<P: Pattern>(&self, separator: P) -> SplitInclusive<'_, P> {
        SplitInclusive { text: self.as_parallel_string(), pattern: separator }
    }

    /// Like [`par_split`](Self::par_split), but leaves out the last substring if it is empty.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "let a;;let b;".par_split_terminator(';').collect();
    /// assert_eq!(items, ["let a", "", "let b"]);
    /// ```
    fn par_split_terminator<P: Pattern>(&self, terminator: P) -> SplitTerminator<'_, P> {
        SplitTerminator { text: self.as_parallel_string(), pattern: terminator }
    }

    /// The lines, without their `\n` or `\r\n`. The last line needs no ending.
    ///
    /// As on Rayon, and unlike [`str::lines`], a `\r` at the very end of the text is removed too.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "one\r\n\ntwo\n".par_lines().collect();
    /// assert_eq!(items, ["one", "", "two"]);
    /// ```
    fn par_lines(&self) -> Lines<'_> {
        Lines { text: self.as_parallel_string() }
    }

    /// The non-empty substrings between Unicode white space.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = " 10\u{A0}km\t north".par_split_whitespace().collect();
    /// assert_eq!(items, ["10", "km", "north"]);
    /// ```
    fn par_split_whitespace(&self) -> SplitWhitespace<'_> {
        SplitWhitespace { text: self.as_parallel_string() }
    }

    /// The non-empty substrings between ASCII white space.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = " 10\u{A0}km\t north".par_split_ascii_whitespace().collect();
    /// assert_eq!(items, ["10\u{A0}km", "north"]);
    /// ```
    fn par_split_ascii_whitespace(&self) -> SplitAsciiWhitespace<'_> {
        SplitAsciiWhitespace { text: self.as_parallel_string() }
    }

    /// The characters that match `pattern`, as substrings.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "R2-D2".par_matches(char::is_uppercase).collect();
    /// assert_eq!(items, ["R", "D"]);
    /// ```
    fn par_matches<P: Pattern>(&self, pattern: P) -> Matches<'_, P> {
        Matches { text: self.as_parallel_string(), pattern }
    }

    /// The characters that match `pattern`, as substrings, each with its byte offset.
    ///
    /// ```
    /// # use fork_union_iter::prelude::*;
    /// let items: Vec<_> = "/usr/bin".par_match_indices('/').collect();
    /// assert_eq!(items, [(0, "/"), (4, "/")]);
    /// ```
    fn par_match_indices<P: Pattern>(&self, pattern: P) -> MatchIndices<'_, P> {
        MatchIndices { text: self.as_parallel_string(), pattern }
    }
}

impl ParallelString for str {
    #[inline]
    fn as_parallel_string(&self) -> &str {
        self
    }
}
