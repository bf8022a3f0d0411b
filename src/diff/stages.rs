//! The runs of one agent and state, one per set of keys. Ground and faults that only move between them are no change.

use super::findings::{MatchPurpose, find_unmatched_findings, select_compared_findings};
use crate::geometry::Point;
use crate::geometry::tolerance::POSITION_TOLERANCE;
use crate::results::FindingReport;
use crate::run::{Queries, Run};
use crate::scene::{Gate, Scene, StageName};

/// How far the contours of the same ground can be apart in two builds, in meters.
const CONTOUR_MISMATCH_TOLERANCE: f64 = 2.0 * POSITION_TOLERANCE;

/// The stages of one agent in one state of one build.
pub(super) struct Stages<'a>(Vec<Queries<'a>>);

impl<'a> Stages<'a> {
    /// Collects the stages of `build` in `base_state` for `agent`, or for any agent if that is `None`.
    pub fn collect(build: &'a Run, agent: Option<&str>, base_state: &str) -> Self {
        let runs = build.report.runs.iter().enumerate();
        let matching =
            runs.filter(|(_, run)| agent.is_none_or(|name| name == run.agent) && run.base_state() == base_state);
        Self(matching.map(|(index, _)| build.queries_at(index)).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Queries<'a>> {
        self.0.iter()
    }

    /// Finds the stage whose state name, including its keys, is `state`.
    pub fn find_by_state(&self, state: &str) -> Option<&Queries<'a>> {
        self.iter().find(|stage| stage.report().state == state)
    }

    /// Finds the findings of `own`, a stage of the other build, that none of these stages has.
    pub fn find_unmatched(&self, own: &Queries, purpose: MatchPurpose) -> Vec<FindingReport> {
        let mut remaining: Vec<FindingReport> = select_compared_findings(own).cloned().collect();
        for stage in self.iter() {
            let unmatched = find_unmatched_findings(own, stage, purpose);
            remaining.retain(|finding| unmatched.iter().any(|other| other.id == finding.id));
        }
        remaining
    }

    /// Selects the stages that hold a key which opens no gate in the `other` scene.
    fn select_with_new_keys<'s>(&'s self, other: &'s Scene) -> impl Iterator<Item = &'s Queries<'a>> {
        let known_keys = || other.gates.iter().flat_map(Gate::stage_name_parts);
        self.iter().filter(move |stage| !StageName::parse(&stage.report().state).has_only_keys_among(known_keys()))
    }

    /// Whether `position` is reached after opening a gate that the `other` scene lacks.
    pub fn is_behind_new_gate(&self, other: &Scene, position: Point) -> bool {
        self.select_with_new_keys(other)
            .any(|stage| stage.coverage.locate_point(position, CONTOUR_MISMATCH_TOLERANCE, stage.agent.step).is_some())
    }

    /// Whether the target called `name` is reached after opening a gate that the `other` scene lacks.
    pub fn is_target_behind_new_gate(&self, other: &Scene, name: &str) -> bool {
        self.select_with_new_keys(other)
            .flat_map(|stage| &stage.report().targets)
            .any(|target| target.reached && target.name == name)
    }
}
