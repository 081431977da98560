//! A file's bytes as they were saved, and as the lexer sees them (C17 5.1.1.2, phases 1 and 2).

use std::sync::OnceLock;

pub struct Text {
    physical: Vec<u8>,
    /// Only if it differs.
    logical: Option<Vec<u8>>,
    /// Pairs of a logical and a physical offset, one wherever the distance between them changes.
    shifts: Vec<(u32, u32)>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Text {
    pub fn verbatim(physical: Vec<u8>) -> Self {
        Self { physical, logical: None, shifts: Vec::new(), line_starts: OnceLock::new() }
    }

    /// Drops a byte-order mark, and joins each line that ends in a backslash to the next.
    pub fn spliced(mut physical: Vec<u8>, trigraphs: bool) -> Self {
        if physical.starts_with("\u{feff}".as_bytes()) {
            physical.drain(..3);
        }
        let (mut logical, mut shifts, mut copied) = (Vec::new(), Vec::new(), 0);
        for at in memchr::memchr2_iter(b'\\', if trigraphs { b'?' } else { b'\\' }, &physical) {
            let Some((length, replacement)) = rewrite(&physical[at..]) else { continue };
            logical.extend_from_slice(&physical[copied..at]);
            logical.extend(replacement);
            copied = at + length;
            shifts.push((logical.len() as u32, copied as u32));
        }
        let logical = (copied > 0).then(|| {
            logical.extend_from_slice(&physical[copied..]);
            logical
        });
        Self { physical, logical, shifts, line_starts: OnceLock::new() }
    }

    pub fn logical(&self) -> &[u8] {
        self.logical.as_deref().unwrap_or(&self.physical)
    }

    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr2_iter(b'\n', b'\r', &self.physical)
                .filter(|&at| !self.physical[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let passed = self.shifts.partition_point(|&(logical, _)| logical <= offset);
        let (logical, physical) = self.shifts[..passed].last().copied().unwrap_or_default();
        let offset = physical + (offset - logical);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        (line as u32, offset - self.line_starts()[line - 1] + 1)
    }

    pub fn line(&self, number: u32) -> &[u8] {
        let start = |index: u32| {
            self.line_starts().get(index as usize).map_or(self.physical.len(), |&it| it as usize)
        };
        let line = &self.physical[start(number - 1)..start(number)];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    }
}

/// If `text` starts with a line splice or a trigraph: its length, and what it stands for.
fn rewrite(text: &[u8]) -> Option<(usize, Option<u8>)> {
    let (length, character) = match text {
        [b'?', b'?', third, ..] => (3, b"#[\\]^{|}~"[memchr::memchr(*third, b"=(/)'<!>-")?]),
        _ => (1, text[0]),
    };
    // Editors leave blanks after a backslash, where nobody can see them.
    let blanks = text[length..].iter().take_while(|byte| b" \t".contains(byte)).count();
    match (character, &text[length + blanks..]) {
        (b'\\', [b'\r', b'\n', ..]) => Some((length + blanks + 2, None)),
        (b'\\', [b'\n' | b'\r', ..]) => Some((length + blanks + 1, None)),
        _ => (length == 3).then_some((length, Some(character))),
    }
}
