//! Findings with one cause, as summaries and pictures list them.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::finding_report::FindingReport;

/// The findings of one list that share a `group`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FindingGroup<'a> {
    /// The first of the most severe members, which is shown for all of them.
    pub representative: &'a FindingReport,
    pub member_count: usize,
}

impl<'a> FindingGroup<'a> {
    /// Groups `findings`, in the order of each group's first member. The accepted members form an entry of their own, so
    /// that they cannot hide one that fails.
    pub fn collect(findings: impl IntoIterator<Item = &'a FindingReport>) -> Vec<Self> {
        let mut groups: IndexMap<(&str, bool), Self> = IndexMap::new();
        for finding in findings {
            let key = (finding.group.as_str(), finding.accepted.is_some());
            let group = groups.entry(key).or_insert(Self { representative: finding, member_count: 0 });
            group.member_count += 1;
            if finding.severity.is_more_severe_than(group.representative.severity) {
                group.representative = finding;
            }
        }
        groups.into_values().collect()
    }

    /// The id to pass to `accept`: the group's, or that of its only member.
    pub fn get_id(&self) -> &'a str {
        if self.member_count == 1 { &self.representative.id } else { &self.representative.group }
    }

    /// The representative's message, after the number of members if there are several.
    pub fn format_message(&self) -> String {
        let FindingReport { id, message, .. } = self.representative;
        match self.member_count {
            1 => message.clone(),
            count => format!("{count} findings with one cause, such as {id}: {message}"),
        }
    }
}

/// Deserializes a list of findings. Each one that was saved without a `group` becomes a group of its own.
pub(crate) fn deserialize_findings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<FindingReport>, D::Error> {
    let mut findings = Vec::<FindingReport>::deserialize(deserializer)?;
    for finding in findings.iter_mut().filter(|finding| finding.group.is_empty()) {
        finding.group.clone_from(&finding.id);
    }
    Ok(findings)
}
