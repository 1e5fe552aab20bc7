//! Reads users' files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use rackwise_core::{ParseError, Reading};

use crate::{Context, Error};

const MAX_FILE_BYTES: u64 = 1 << 30;
/// A line is split into cells as a whole, at 16 bytes for each. Up to a quarter more may pass.
const MAX_LINE_BYTES: usize = 1 << 26;

/// Reads a file and parses its text, pointing any fault at its line. The user hears the reader's notes.
pub(crate) fn parse_file<T>(
    path: &Path,
    context: &Context,
    parse: impl FnOnce(&str) -> Result<Reading<T>, ParseError>,
) -> Result<T, Error> {
    let text = read_text(path)?;
    let Reading { value, notes } =
        parse(&text).map_err(|fault| Error::in_file(path, &text, fault))?;
    // Notes also go into reports, which should not show the user's folders.
    let name = path.file_name().unwrap_or_default().display();
    notes.iter().for_each(|note| context.observer.note(&format!("{name}: {note}")));
    Ok(value)
}

/// The text of a UTF-8 file, or of a UTF-16 file with a byte-order mark. Either may be gzipped.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let unreadable = |error| unreadable(path, error);
    let too_large =
        || Error::file(path, "the file is past the limit of 1 GiB", "use a smaller one");

    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut file = BufReader::new(file);
    let is_gzipped = file.fill_buf().map_err(unreadable)?.starts_with(&[0x1f, 0x8b]);
    let bytes: Box<dyn Read> =
        if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut decoder =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut bytes = Vec::with_capacity(size as usize);
    let too_long =
        || Error::file(path, "a line is past the limit of 64 MiB", "break it into shorter ones");
    // A pipe or a packed file has no size, so the limits must also hold while reading.
    while decoder
        .by_ref()
        .take(MAX_LINE_BYTES as u64 / 4)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?
        > 0
    {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        } else if bytes.iter().rev().take_while(|byte| !b"\r\n".contains(byte)).count()
            > MAX_LINE_BYTES
        {
            return Err(too_long());
        }
    }
    let not_text = |bytes: &[u8], at: usize| {
        let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
        Error::file(path, format!("line {line} is not UTF-8 text"), "save the file as UTF-8")
    };
    let text = String::from_utf8(bytes)
        .map_err(|error| not_text(error.as_bytes(), error.utf8_error().valid_up_to()))?;
    match text.find('\0') {
        Some(at) => Err(not_text(text.as_bytes(), at)),
        None => Ok(text),
    }
}

/// A guess at a file's lines from its size alone, and at least 1.
pub(crate) fn lines_about(path: &Path) -> f64 {
    1.0 + path.metadata().map_or(0.0, |file| file.len() as f64 / 30.0)
}

/// Why a file could not be read, for its user.
pub(crate) fn unreadable(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput => Error::file(
            path,
            format!("this packed file is damaged: {error}"),
            "fetch or pack it again",
        ),
        io::ErrorKind::NotFound => Error::file(path, "there is no such file", "check the path"),
        _ => Error::file(path, error, "give the path of a file that you can read"),
    }
}
