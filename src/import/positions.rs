//! Reads a list of positions from JSON or CSV, such as a game's telemetry.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::error::{Error, Result, read_file};
use crate::geometry::LevelPoint;
use crate::json::parse_json;

const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];

/// In order of priority: a file with tabs or semicolons may also have decimal commas.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// Reads a JSON array of `[x, y, z]`, or CSV. The content decides the format, unless the extension is `.json`.
pub(crate) fn read_positions(path: &Path) -> Result<Vec<LevelPoint>> {
    let text = decode_text(&read_file(path)?);
    let has_json_extension = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if has_json_extension || text.trim_start().starts_with(['[', '{']) {
        return parse_json(&text, path);
    }
    parse_csv(&text).map_err(|problem| Error::bad_file(path, problem))
}

/// Decodes UTF-16 with a byte order mark, or else UTF-8. Invalid bytes are replaced, because spreadsheets save other
/// columns in legacy encodings.
fn decode_text(bytes: &[u8]) -> String {
    let decode_utf16 = |content: &[u8], to_unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&content.as_chunks().0.iter().copied().map(to_unit).collect::<Vec<u16>>())
    };
    match bytes {
        [0xff, 0xfe, content @ ..] => decode_utf16(content, u16::from_le_bytes),
        [0xfe, 0xff, content @ ..] => decode_utf16(content, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, content @ ..] | content => String::from_utf8_lossy(content).into_owned(),
    }
}

fn parse_csv(text: &str) -> std::result::Result<Vec<LevelPoint>, String> {
    // The parser miscounts lines that end in a carriage return.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let first_line = text.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#')).unwrap_or_default();
    let delimiter = DELIMITERS.into_iter().find(|&delimiter| first_line.as_bytes().contains(&delimiter));
    let delimiter = delimiter.unwrap_or(b',');
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);

    let mut header_columns = None;
    let mut positions = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|cause| cause.to_string())?;
        // Excel reads a first line of `sep=;` as the choice of delimiter, so exporters write one.
        if record.iter().all(str::is_empty) || record[0].starts_with('#') || &record[0] == "sep=" {
            continue;
        }
        let add_line_number = |problem: String| format!("line {}: {problem}", find_line_number(&text, &record));
        let is_first_row = positions.is_empty() && header_columns.is_none();
        if is_first_row && record.iter().all(|field| parse_number(field, delimiter).is_none()) {
            header_columns = Some(find_axis_columns(&record).map_err(add_line_number)?);
        } else {
            positions.push(parse_row(&record, header_columns, delimiter).map_err(add_line_number)?);
        }
    }
    if positions.is_empty() && header_columns.is_none() {
        return Err("the file is empty; expected a JSON array of [x, y, z], or CSV".into());
    }
    Ok(positions)
}

/// The line on which `record` begins. The parser's position is before any blank lines that precede it.
fn find_line_number(text: &str, record: &StringRecord) -> u64 {
    let Some(position) = record.position() else { return 1 };
    let blank_lines = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n');
    position.line() + blank_lines.count() as u64
}

/// Finds the columns named `x`, `y` and `z`. An axis without one may have a single column such as `pos_x` or `PosX`.
fn find_axis_columns(header: &StringRecord) -> std::result::Result<[usize; 3], String> {
    let find_column = |axis: &str| {
        let list_matches = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..header.len()).filter(|&column| is_match(&header[column])).collect()
        };
        let mut columns = list_matches(&|name| name.eq_ignore_ascii_case(axis));
        if columns.is_empty() {
            columns = list_matches(&|name| has_axis_suffix(name, axis));
        }
        match columns[..] {
            [column] => Ok(column),
            [] => Err(format!("the header has no column \"{axis}\"; name the coordinate columns x, y and z")),
            [first, second, ..] => Err(format!(
                "both \"{}\" and \"{}\" could be the {axis} coordinate; name exactly one column \"{axis}\"",
                &header[first], &header[second]
            )),
        }
    };
    let [x, y, z] = AXIS_NAMES.map(find_column);
    Ok([x?, y?, z?])
}

/// Whether `axis` is the last word of `name`, after a separator or a change of case.
fn has_axis_suffix(name: &str, axis: &str) -> bool {
    let has_separator = |prefix: &str| prefix.ends_with(['_', '.', ' ', '-']);
    name.strip_suffix(axis).is_some_and(has_separator)
        || name
            .strip_suffix(&axis.to_ascii_uppercase())
            .is_some_and(|prefix| has_separator(prefix) || prefix.ends_with(char::is_lowercase))
}

fn parse_row(
    record: &StringRecord,
    header_columns: Option<[usize; 3]>,
    delimiter: u8,
) -> std::result::Result<LevelPoint, String> {
    let field_count = record.len() - record.iter().rev().take_while(|field| field.is_empty()).count();
    if header_columns.is_none() && field_count != AXIS_NAMES.len() {
        return Err(format!("expected 3 columns, but found {field_count}; with more, a header must name x, y and z"));
    }
    let mut coordinates = [0.0; 3];
    for (axis, column) in header_columns.unwrap_or([0, 1, 2]).into_iter().enumerate() {
        let field = record.get(column).unwrap_or_default();
        coordinates[axis] = parse_number(field, delimiter)
            .ok_or_else(|| format!("{} must be a finite number, but is \"{field}\"", AXIS_NAMES[axis]))?;
    }
    Ok(LevelPoint(coordinates))
}

fn parse_number(field: &str, delimiter: u8) -> Option<f64> {
    let has_decimal_comma = delimiter != b',' && field.contains(',');
    let number = if has_decimal_comma { field.replace(',', ".").parse() } else { field.parse::<f64>() };
    number.ok().filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::common::assert_contains;

    const EXPECTED: [LevelPoint; 2] = [LevelPoint([1.5, 2.0, -3.0]), LevelPoint([4.0, 5.0, 6.0])];

    fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Vec<LevelPoint>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_positions(file.path())
    }

    #[test]
    fn all_dialects_give_the_same_positions() {
        for text in [
            "\u{feff} [[1.5, 2, -3], [4, 5, 6]]",
            "1.5,2,-3\n4, 5, 6e0,",
            "\u{feff}X,Y,Z\r\n1.5,2,-3\r\n\r\n4,5,6\r\n,,\r\n",
            "# build 7; nightly\ntime,z,player,x,y,vel_x\n0,-3,\"Doe, J\",1.5,2,9\n1,6,,\"4\",5,9\n",
            "sep=;\nx;y;z\n1,5;2;-3\n4;5;6\n",
            "index\tpos_x\tPosY\tposition.z\n0\t1.5\t2\t-3\n1\t4\t5\t6\n",
        ] {
            assert_eq!(read_bytes(text).unwrap(), EXPECTED, "{text}");
        }
    }

    #[test]
    fn utf16_and_legacy_encodings_are_read() {
        let utf16: Vec<u8> = "\u{feff}1.5,2,-3\r\n4,5,6".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_bytes(utf16).unwrap(), EXPECTED);
        assert_eq!(read_bytes(b"name,x,y,z\nJos\xe9,1.5,2,-3\nAnn,4,5,6").unwrap(), EXPECTED);
    }

    #[test]
    fn errors_name_the_line() {
        for (text, expected) in [
            ("x,y,z\r\n1,2,3\r\n\r\n1,two,3\r\n", "line 4: y must be a finite number, but is \"two\""),
            ("1,2,NaN", "line 1: z must be a finite number"),
            ("x,y,z\n1,2", "line 2: z must be a finite number, but is \"\""),
            ("1,2,3\n0,1,2,3", "line 2: expected 3 columns, but found 4"),
            ("x,y,height\n1,2,3", "line 1: the header has no column \"z\""),
            ("pos_x,vel_x,y,z", "both \"pos_x\" and \"vel_x\""),
            ("[[1, 2, 3],\n[1, 2]]", "line 2"),
            ("\n", "the file is empty"),
        ] {
            assert_contains(&read_bytes(text).unwrap_err().to_string(), expected);
        }
    }
}
