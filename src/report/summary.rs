//! One level's result in a few lines, from which the terminal output, Markdown, JUnit XML and index cards are made.

use serde::{Deserialize, Serialize};

use crate::diff::{AgentDiff, Diff};
use crate::error::Error;
use crate::results::{FindingGroup, FindingReport};
use crate::run::Run;
use crate::scene::{FailOn, Severity};

/// A pull request comment has limited room. The report has the remaining lines and changed regions.
const MAX_LINE_COUNT: usize = 20;
const MAX_REGION_COUNT: usize = 5;

/// The outcome for one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The level could not be explored or compared.
    Broken,
    /// It has a finding that fails.
    Failed,
    /// It has none.
    Passed,
}

impl Verdict {
    /// The verdict as it is printed.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Failed => "failed",
            Self::Passed => "passed",
        }
    }

    /// The program's exit status. A higher one is worse.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Broken => 2,
        }
    }
}

/// A group of findings, or a remark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryLine {
    /// The severity and id of a finding or a group, or the topic of a remark.
    pub label: String,
    /// The message.
    pub text: String,
    /// Whether it fails the level.
    pub fails: bool,
    /// The id of its finding, or of the one that represents its group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
    /// Whether the baseline has its finding too, which is then in the run's page and not in the diff's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_known: bool,
}

impl SummaryLine {
    fn from_remark(label: &str, text: String) -> Self {
        Self { label: label.into(), text, fails: false, finding: None, is_known: false }
    }

    /// Creates one line for each group among `findings`.
    fn from_findings<'a>(
        findings: impl IntoIterator<Item = &'a FindingReport>,
        label_prefix: &str,
        fail_on: FailOn,
    ) -> impl Iterator<Item = Self> {
        FindingGroup::collect(findings).into_iter().map(move |group| Self::from_group(&group, label_prefix, fail_on))
    }

    fn from_group(group: &FindingGroup, label_prefix: &str, fail_on: FailOn) -> Self {
        let finding = group.representative;
        let accepted = finding.accepted.as_ref().map(|reason| format!(" Accepted: {reason}")).unwrap_or_default();
        Self {
            label: format!("{label_prefix}{} {}", finding.severity, group.get_id()),
            text: format!("{}{accepted}", group.format_message()),
            fails: finding.fails(fail_on),
            finding: Some(finding.id.clone()),
            is_known: false,
        }
    }

    /// Adds the title of the line's run to its label, if the report has several runs.
    fn with_run_title(mut self, title: &str, run_count: usize) -> Self {
        if run_count > 1 {
            self.label += &format!(" ({title})");
        }
        self
    }
}

/// One level's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The level's name.
    pub name: String,
    /// The outcome.
    pub verdict: Verdict,
    /// The reached or changed area, or why the level is broken.
    pub headline: String,
    /// The lines that fail come first.
    pub lines: Vec<SummaryLine>,
}

/// The note for an accepted entry that matches no finding.
pub fn format_stale_entry_note(id: &str) -> String {
    format!("The accepted finding {id} is not found any more; remove its entry.")
}

/// For example `2 passed, 1 failed`.
pub fn format_verdict_counts(summaries: &[&Summary]) -> String {
    let mut counts = Vec::new();
    for verdict in [Verdict::Passed, Verdict::Failed, Verdict::Broken] {
        let count = summaries.iter().filter(|summary| summary.verdict == verdict).count();
        if count > 0 || verdict == Verdict::Passed {
            counts.push(format!("{count} {}", verdict.as_str()));
        }
    }
    counts.join(", ")
}

fn format_diff_headline(changes: &AgentDiff) -> String {
    let (new_count, fixed_count) = (changes.new_findings.len(), changes.fixed_findings.len());
    if changes.regions.is_empty() && changes.route_changes.is_empty() && new_count + fixed_count == 0 {
        return format!("no change for {}", changes.title());
    }
    format!(
        "{} gained {:.1} m² and lost {:.1} m², with {new_count} new and {fixed_count} fixed findings",
        changes.title(),
        changes.gained_m2,
        changes.lost_m2
    )
}

impl Summary {
    /// `run` gives the verdict `Broken` if its mover failed.
    fn new(
        name: &str,
        run: &Run,
        headline: String,
        lines: Vec<SummaryLine>,
        notes: &[String],
        stale_ids: &[String],
    ) -> Self {
        let notes = notes.iter().map(|note| SummaryLine::from_remark("note", note.clone()));
        let stale_notes = stale_ids.iter().map(|id| SummaryLine::from_remark("note", format_stale_entry_note(id)));
        let mut lines: Vec<SummaryLine> = notes.chain(lines).chain(stale_notes).collect();
        lines.sort_by_key(|line| !line.fails);
        let (verdict, headline) = match run.report.failure() {
            Some(reason) => (Verdict::Broken, format!("stopped because {reason}")),
            None if lines.iter().any(|line| line.fails) => (Verdict::Failed, headline),
            None => (Verdict::Passed, headline),
        };
        Self { name: name.into(), verdict, headline, lines }
    }

    /// Lists the errors and warnings of `run`, and its info findings if those fail.
    pub fn from_run(name: &str, run: &Run) -> Self {
        let (report, fail_on) = (&run.report, run.scene.fail_on);
        let (mut headlines, mut lines) = (Vec::new(), Vec::new());
        for agent_run in &report.runs {
            let title = agent_run.title();
            headlines.push(format!("{title} reaches {:.1} m²", agent_run.area_m2));
            let listed = agent_run.findings.iter().filter(|one| one.severity != Severity::Info || one.fails(fail_on));
            let findings = SummaryLine::from_findings(listed, "", fail_on);
            let finish = agent_run.finish.as_ref().map(|finish| SummaryLine::from_remark("exit", finish.describe()));
            lines.extend(findings.chain(finish).map(|line| line.with_run_title(&title, report.runs.len())));
        }
        Self::new(name, run, headlines.join("; "), lines, &report.notes, &report.stale_accepted)
    }

    /// Lists the new and the fixed findings of `diff`, and its largest changes.
    pub fn from_diff(name: &str, diff: &Diff) -> Self {
        let report = &diff.report;
        let mut lines = Vec::new();
        for changes in &report.runs {
            let new = SummaryLine::from_findings(&changes.new_findings, "new ", diff.new.scene.fail_on);
            let fixed = SummaryLine::from_findings(&changes.fixed_findings, "fixed ", FailOn::Never);
            let routes =
                changes.route_changes.iter().map(|change| SummaryLine::from_remark("route", change.describe()));
            let regions = changes.regions.iter().take(MAX_REGION_COUNT);
            let regions = regions.map(|region| SummaryLine::from_remark("ground", region.describe()));
            let all = new.chain(fixed).chain(routes).chain(regions);
            lines.extend(all.map(|line| line.with_run_title(&changes.title(), report.runs.len())));
        }
        let headlines: Vec<String> = report.runs.iter().map(format_diff_headline).collect();
        Self::new(name, diff.new, headlines.join("; "), lines, &report.notes, &report.stale_accepted)
    }

    /// As [`Self::from_diff`], and with each finding of the new run that fails although it is not new.
    pub fn from_run_and_diff(name: &str, diff: &Diff) -> Self {
        let fail_on = diff.new.scene.fail_on;
        let (mut known_lines, mut known_count) = (Vec::new(), 0);
        for (changes, run) in diff.report.runs.iter().zip(&diff.new.report.runs) {
            let is_listed = |id: &str| changes.new_findings.iter().any(|new| new.id == id && new.fails(fail_on));
            let known = run.findings.iter().filter(|finding| finding.fails(fail_on) && !is_listed(&finding.id));
            known_count += known.clone().count();
            for line in SummaryLine::from_findings(known, "known ", fail_on) {
                let line = SummaryLine { is_known: true, ..line };
                known_lines.push(line.with_run_title(&run.title(), diff.report.runs.len()));
            }
        }
        let mut summary = Self::from_diff(name, diff);
        if !known_lines.is_empty() && summary.verdict != Verdict::Broken {
            summary.verdict = Verdict::Failed;
            summary.headline += &format!("; known findings that are not accepted: {known_count}");
            summary.lines.extend(known_lines);
            summary.lines.sort_by_key(|line| !line.fails);
        }
        summary
    }

    /// The summary of a level that could not be explored or compared.
    pub fn from_error(name: &str, error: &Error) -> Self {
        Self { name: name.into(), verdict: Verdict::Broken, headline: error.to_string(), lines: Vec::new() }
    }

    /// The first lines, and one that counts the rest.
    pub fn first_lines(&self) -> Vec<SummaryLine> {
        let mut lines: Vec<SummaryLine> = self.lines.iter().take(MAX_LINE_COUNT).cloned().collect();
        if self.lines.len() > MAX_LINE_COUNT {
            let omitted_count = self.lines.len() - MAX_LINE_COUNT;
            lines.push(SummaryLine::from_remark("more", format!("{omitted_count} more are in the report.")));
        }
        lines
    }
}
