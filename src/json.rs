//! Reads and writes JSON. Output has one key per line and keeps arrays of numbers on one line, so that it diffs well.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::ser::Formatter;

use crate::error::{Error, Result, read_file};

/// Spaces per level of nesting.
const INDENT_WIDTH: usize = 2;

#[derive(Default)]
struct KeyPerLineFormatter {
    object_depth: usize,
}

impl KeyPerLineFormatter {
    fn write_newline<W: ?Sized + Write>(&self, writer: &mut W) -> io::Result<()> {
        write!(writer, "\n{:1$}", "", INDENT_WIDTH * self.object_depth)
    }
}

impl Formatter for KeyPerLineFormatter {
    fn begin_array_value<W: ?Sized + Write>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        writer.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.object_depth += 1;
        writer.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.object_depth -= 1;
        self.write_newline(writer)?;
        writer.write_all(b"}")
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        writer.write_all(if is_first { b"" } else { b"," })?;
        self.write_newline(writer)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

/// Serialises `value` with one key per line and a final newline.
///
/// # Panics
///
/// Panics if `value` has no JSON form, such as a map whose keys are not strings.
pub fn to_json(value: &impl Serialize) -> String {
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), KeyPerLineFormatter::default());
    value.serialize(&mut serializer).expect("the value has a JSON form");
    String::from_utf8(serializer.into_inner()).expect("JSON is UTF-8") + "\n"
}

/// Reads a JSON file, which may begin with a byte order mark.
///
/// # Errors
///
/// Fails if the file cannot be read, is not strict JSON or does not match `T`. The error names the key and the line.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = String::from_utf8(read_file(path)?)
        .map_err(|_| Error::bad_file(path, "it is not valid UTF-8; save it as UTF-8 text"))?;
    parse_json(text.trim_start_matches('\u{feff}'), path)
}

/// Parses the `text` of the file at `path`, which is used only in error messages.
pub(crate) fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    let to_syntax_error = |cause: &serde_json::Error, default_advice: &str| {
        let problem = explain_syntax_error(text, cause).unwrap_or_else(|| format!("{cause}; {default_advice}"));
        Error::bad_file(path, problem)
    };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut deserializer).map_err(|cause| {
        if cause.inner().is_data() {
            Error::bad_file(path, cause.to_string())
        } else {
            to_syntax_error(cause.inner(), "fix the JSON syntax there")
        }
    })?;
    deserializer.end().map_err(|cause| to_syntax_error(&cause, "remove the text after the JSON value"))?;
    Ok(value)
}

/// Names the cause of a syntax error in `text` if it is a habit from other languages: a comment, a trailing comma or
/// the wrong quotation marks. The parser's own message, such as "key must be a string", does not point to these.
pub(crate) fn explain_syntax_error(text: &str, error: &serde_json::Error) -> Option<String> {
    let (line, column) = (error.line(), error.column());
    let line_start: usize = text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
    let (before, rest) = text.split_at(text.floor_char_boundary(line_start + column.checked_sub(1)?));
    let cause = if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
        "JSON does not allow comments; remove this comment"
    } else if rest.starts_with([']', '}']) && before.trim_end().ends_with(',') {
        "JSON does not allow a trailing comma; remove the comma before this bracket"
    } else if rest.starts_with(['\'', '‘', '’', '“', '”', '„']) {
        "JSON strings need straight double quotes (\"); replace this quotation mark"
    } else {
        return None;
    };
    Some(format!("line {line} column {column}: {cause}"))
}
