//! `junit.xml`, which CI services show as test results.

use super::escaping::escape_xml;
use super::summary::{Summary, Verdict};

/// One level as a test suite: one test case for the level itself, and one for each group of findings that fails.
fn render_suite(summary: &Summary) -> String {
    let name = escape_xml(&summary.name);
    let headline = escape_xml(&summary.headline);
    let render_case = |title: &str, content: &str| {
        format!("    <testcase classname=\"{name}\" name=\"{}\">{content}</testcase>\n", escape_xml(title))
    };
    let (failing_lines, other_lines): (Vec<_>, Vec<_>) = summary.lines.iter().partition(|line| line.fails);
    let is_broken = summary.verdict == Verdict::Broken;
    let mut cases = if is_broken {
        render_case("explore", &format!("<error message=\"{headline}\">{headline}</error>"))
    } else {
        let remarks: String = other_lines
            .iter()
            .map(|line| format!("\n{}: {}", escape_xml(&line.label), escape_xml(&line.text)))
            .collect();
        render_case("explore", &format!("<system-out>{headline}{remarks}</system-out>"))
    };
    for line in &failing_lines {
        cases += &render_case(&line.label, &format!("<failure message=\"{0}\">{0}</failure>", escape_xml(&line.text)));
    }
    format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{cases}  </testsuite>\n",
        failing_lines.len() + 1,
        failing_lines.len(),
        usize::from(is_broken)
    )
}

pub(super) fn render_junit(summaries: &[&Summary]) -> String {
    let suites: String = summaries.iter().map(|summary| render_suite(summary)).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"walkmonster\">\n{suites}</testsuites>\n")
}
