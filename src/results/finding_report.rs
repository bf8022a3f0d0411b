//! A finding as it is reported, and its matching with the scene's accepted findings.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::finding_id::{BOUNDS_MARGIN, compute_finding_id, compute_group_id, is_same_location};
use super::route_report::RouteReport;
use crate::checks::{Finding, Subject};
use crate::geometry::{Aabb3, CoordinateSystem, LevelPoint, Point, round_to_decimals};
use crate::level::ObjectPart;
use crate::scene::{Accepted, FailOn, Kind, Scene, Severity, StageName};

/// A report names at most this many objects per finding.
const MAX_OBJECT_COUNT: usize = 8;

/// An open edge may exceed its earlier extent by this factor plus this many meters. Removing a crate adds less.
const MAX_EXTENT_GROWTH_FACTOR: f64 = 1.03;
const EXTENT_TOLERANCE: f64 = 4.0;

/// An area may exceed the accepted one by this factor plus this many square meters.
const MAX_AREA_GROWTH_FACTOR: f64 = 1.1;
const AREA_TOLERANCE_M2: f64 = 0.25;

/// One finding in level coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindingReport {
    /// An identifier that is unique within the run, and stays the same while the fault does.
    pub id: String,
    /// An identifier that the findings with one cause share. It equals `id` if no shared cause is known.
    #[serde(default)]
    pub group: String,
    /// The category of the fault.
    pub kind: Kind,
    /// How serious the fault is, after the scene's overrides.
    pub severity: Severity,
    /// A representative position.
    pub at: LevelPoint,
    /// The minimum corner of the box around the whole fault.
    pub min: LevelPoint,
    /// The maximum corner of that box.
    pub max: LevelPoint,
    /// The approximate length along which a player can meet the fault, in meters.
    pub extent_m: f64,
    /// The area of a trap, or of the ground that is cut off or opened up, in square meters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area_m2: Option<f64>,
    /// The targets, volumes, sights or changed objects that the finding is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// The reason for which the finding is accepted, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// For a snag: a position beyond the route's end that the agent has room for, but does not reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stops_short_of: Option<LevelPoint>,
    /// The explanation for designers.
    pub message: String,
    /// The names of the objects involved, the most relevant first.
    pub objects: Vec<String>,
    /// For each of `objects`, the box around the triangles involved.
    pub object_bounds: Vec<ObjectBounds>,
    /// The route that demonstrates the fault.
    #[serde(flatten)]
    pub route: RouteReport,
}

/// The box around the relevant triangles of one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ObjectBounds {
    /// The minimum corner.
    pub min: LevelPoint,
    /// The maximum corner.
    pub max: LevelPoint,
}

/// A finding with the objects and the route that its report shows.
pub(crate) struct RoutedFinding {
    pub finding: Finding,
    /// The objects involved, the most relevant first.
    pub objects: Vec<ObjectPart>,
    pub route: RouteReport,
}

/// Returns the names and boxes of the first few `objects`.
pub(crate) fn describe_objects(
    objects: &[ObjectPart],
    coordinate_system: &CoordinateSystem,
) -> (Vec<String>, Vec<ObjectBounds>) {
    let describe = |object: &ObjectPart| {
        let (min, max) = coordinate_system.box_to_level(&object.bounds);
        (object.name.clone(), ObjectBounds { min, max })
    };
    objects.iter().take(MAX_OBJECT_COUNT).map(describe).unzip()
}

impl FindingReport {
    /// Builds the reports of one run's `findings`. Each gets a unique id, and is marked if the scene accepts it.
    pub(crate) fn build_all(
        scene: &Scene,
        agent: &str,
        state: &str,
        findings: impl IntoIterator<Item = RoutedFinding>,
    ) -> Vec<Self> {
        let coordinate_system = scene.coordinate_system();
        let mut id_counts: HashMap<String, usize> = HashMap::new();
        let mut reports = Vec::new();
        for RoutedFinding { finding, objects, route } in findings {
            let id = compute_finding_id(agent, &finding);
            let id_count = id_counts.entry(id.clone()).or_default();
            *id_count += 1;
            let id = if *id_count == 1 { id } else { format!("{id}-{id_count}") };
            let (objects, object_bounds) = describe_objects(&objects, &coordinate_system);
            let (min, max) = coordinate_system.box_to_level(&finding.bounds);
            let mut report = Self {
                group: compute_group_id(agent, &finding).unwrap_or_else(|| id.clone()),
                id,
                kind: finding.kind,
                severity: finding.severity,
                at: coordinate_system.to_level(finding.position),
                min,
                max,
                extent_m: finding.extent.round(),
                area_m2: finding.area.map(|area| round_to_decimals(area, 2)),
                subject: finding.subject,
                accepted: None,
                stops_short_of: finding.stops_short_of.map(|position| coordinate_system.to_level(position)),
                message: finding.message,
                objects,
                object_bounds,
                route,
            };
            report.apply_accepted(scene, agent, state);
            reports.push(report);
        }
        reports
    }

    /// The box around the whole fault, in world coordinates.
    pub fn bounds(&self, coordinate_system: &CoordinateSystem) -> Aabb3 {
        coordinate_system.box_to_world(self.min, self.max)
    }

    /// Whether the extent has grown significantly from `earlier_extent`, for the kinds whose extent measures the fault.
    pub(crate) fn exceeds_extent(&self, earlier_extent: f64) -> bool {
        self.kind.can_grow_within_bounds()
            && self.extent_m > MAX_EXTENT_GROWTH_FACTOR * earlier_extent + EXTENT_TOLERANCE
    }

    /// Whether `id` is the id of this finding or of its group.
    pub fn matches_id(&self, id: &str) -> bool {
        self.id == id || self.group == id
    }

    /// Whether the finding is not accepted, and is severe enough for `fail_on`.
    pub fn fails(&self, fail_on: FailOn) -> bool {
        self.accepted.is_none() && fail_on.includes(self.severity)
    }

    /// Sets `accepted` from the first of the scene's entries that covers this finding of `agent` in `state`.
    pub(crate) fn apply_accepted(&mut self, scene: &Scene, agent: &str, state: &str) {
        let entry =
            scene.accepted.iter().find(|entry| self.is_covered_by(entry, agent, state, &scene.coordinate_system()));
        self.accepted = entry.map(|entry| entry.reason.clone());
    }

    /// Whether `entry` is about this fault, regardless of its present size and severity.
    pub(crate) fn is_same_fault(
        &self,
        entry: &Accepted,
        agent: &str,
        state: &str,
        coordinate_system: &CoordinateSystem,
    ) -> bool {
        let bounds = self.bounds(coordinate_system);
        let accepted_bounds = coordinate_system.box_to_world(entry.min, entry.max);
        let is_same_location = if self.subject.is_some() {
            // The subject of a `cut_off` is an object, which may be the whole level, so the id alone is not enough.
            entry.id == self.id && accepted_bounds.expanded(Point::splat(BOUNDS_MARGIN)).overlaps(&bounds)
        } else {
            is_same_location(&bounds, &accepted_bounds)
        };
        let is_same_state = entry
            .state
            .as_deref()
            .is_none_or(|accepted| StageName::parse(state).is_same_or_later_than(&StageName::parse(accepted)));
        is_same_location && is_same_state && entry.agent == agent && entry.kind == self.kind
    }

    /// Whether `entry` is about this fault, and the fault has become neither larger nor more severe.
    pub(crate) fn is_covered_by(
        &self,
        entry: &Accepted,
        agent: &str,
        state: &str,
        coordinate_system: &CoordinateSystem,
    ) -> bool {
        let bounds = self.bounds(coordinate_system);
        let max_bounds = coordinate_system.box_to_world(entry.min, entry.max).expanded(Point::splat(BOUNDS_MARGIN));
        let exceeds_area = |(area, accepted): (f64, f64)| area > MAX_AREA_GROWTH_FACTOR * accepted + AREA_TOLERANCE_M2;
        let has_grown = !(max_bounds.contains(bounds.min) && max_bounds.contains(bounds.max))
            || self.exceeds_extent(entry.extent_m)
            || self.area_m2.zip(entry.area_m2).is_some_and(exceeds_area);
        let is_more_severe = entry.severity.is_some_and(|accepted| self.severity.is_more_severe_than(accepted));
        self.is_same_fault(entry, agent, state, coordinate_system) && !has_grown && !is_more_severe
    }

    /// Creates the entry that accepts this finding of `agent` in `state` for `reason`.
    pub fn to_accepted(&self, agent: &str, state: &str, reason: &str) -> Accepted {
        Accepted {
            id: self.id.clone(),
            reason: reason.into(),
            agent: agent.into(),
            state: Some(state.into()),
            kind: self.kind,
            severity: Some(self.severity),
            min: self.min,
            max: self.max,
            extent_m: self.extent_m,
            area_m2: self.area_m2,
        }
    }
}

/// Finds the ids of the scene's accepted entries that match none of `findings`, given as (agent, state, finding).
///
/// Entries for other agents than the scene's, or of a kind that `is_checked` rejects, are never stale.
pub(crate) fn find_stale_accepted<'a>(
    scene: &Scene,
    is_checked: impl Fn(Kind) -> bool,
    findings: impl Iterator<Item = (&'a str, &'a str, &'a FindingReport)> + Clone,
) -> Vec<String> {
    let agents = scene.resolved_agents();
    let is_stale = |entry: &&Accepted| {
        is_checked(entry.kind)
            && agents.iter().any(|agent| agent.name == entry.agent)
            && !findings
                .clone()
                .any(|(agent, state, finding)| finding.is_same_fault(entry, agent, state, &scene.coordinate_system()))
    };
    scene.accepted.iter().filter(is_stale).map(|entry| entry.id.clone()).collect()
}
