//! The list of checks, and the order of their findings.

use rayon::prelude::*;

use super::context::CheckContext;
use super::finding::Finding;
use super::start_cut_off::StartReach;
use super::{
    deadly_fall, fall_out, forbidden, invisible_wall, island, missing_collision, navmesh, one_way, see_through, sights,
    snag, squeeze, start_cut_off, start_in_wall, steep_climb, trap, tunnel, unreachable, wall_snag,
};
use crate::navmesh::Audit;
use crate::reachability::VolumeExit;
use crate::route::Destination;
use crate::scene::{Kind, Target};
use crate::visibility::View;

/// Added to each finding's distance for ranking, in meters, so that size still matters right beside a start.
const RANKING_DISTANCE_OFFSET: f64 = 10.0;

/// The inputs that only some checks need. Most of them depend on the explorations with other sets of keys.
#[derive(Clone, Copy)]
pub struct StageInputs<'a> {
    /// For each of the scene's targets, where the agent comes nearest to it, or `None` if it is not reached.
    pub target_destinations: &'a [Option<Destination>],
    /// The required targets that are not reached with any keys. Empty except in the last stage.
    pub missed_targets: &'a [&'a Target],
    /// The required exit volumes that are not reached with any keys. Empty except in the last stage.
    pub missed_exits: &'a [&'a VolumeExit<'a>],
    /// What each start leads to. Empty except in the first stage.
    pub starts: &'a [StartReach],
    /// For each of the scene's sights, what the agent sees of it.
    pub views: &'a [View],
    /// For each of the scene's sights, whether this stage is the one to report that it is never seen.
    pub is_unseen: &'a [bool],
    /// How the game's navmesh differs from the reached ground, in the stage that is compared with it.
    pub navmesh_audit: Option<&'a Audit>,
    /// Whether to check the mover for faults too.
    pub audits_mover: bool,
}

/// Runs every check. The findings are ordered by severity, and then by how likely a player is to meet them.
pub fn run_checks(context: &CheckContext, stage: &StageInputs) -> Vec<Finding> {
    type Check<'c> = &'c (dyn Fn() -> Vec<Finding> + Sync);
    // A second thread begins in the middle of the list, so the checks there do the most work before they have to wait
    // for the distance field.
    let level_checks: &[Check] = &[
        &|| sights::check(context, stage.views, stage.is_unseen),
        &|| stage.navmesh_audit.map_or_else(Vec::new, |audit| navmesh::check(context, audit)),
        &|| see_through::check(context),
        &|| start_in_wall::check(context),
        &|| start_cut_off::check(context, stage.starts),
        &|| unreachable::check(context, stage.missed_targets, stage.missed_exits),
        &|| forbidden::check(context, stage.target_destinations),
        &|| fall_out::check(context),
        &|| island::check(context, stage.target_destinations),
        &|| squeeze::check(context),
        &|| wall_snag::check(context, stage.target_destinations),
        &|| missing_collision::check(context),
        &|| invisible_wall::check(context),
        &|| trap::check(context),
        &|| one_way::check(context),
        &|| deadly_fall::check(context),
    ];
    let mover_checks: &[Check] =
        &[&|| tunnel::check(context), &|| steep_climb::check(context), &|| snag::check(context)];
    let enabled_mover_checks = if stage.audits_mover { mover_checks } else { &[] };
    let mut findings: Vec<Finding> =
        level_checks.par_iter().chain(enabled_mover_checks).flat_map_iter(|check| check()).collect();
    for finding in &mut findings {
        finding.severity = context.scene.resolve_severity(finding.kind, finding.severity);
    }
    sort_findings(context, &mut findings);
    findings
}

fn sort_findings(context: &CheckContext, findings: &mut [Finding]) {
    // A player is most likely to meet a fault that is near a start and large.
    let remoteness = |finding: &Finding| {
        // Their check has ranked these, and the sort is stable.
        if finding.kind == Kind::WallSnag {
            return f64::INFINITY;
        }
        let distance = finding.destination.map_or(0.0, |destination| context.distance_to(destination));
        (distance + RANKING_DISTANCE_OFFSET) / (1.0 + finding.extent).sqrt()
    };
    findings.sort_by(|a, b| {
        let expectations_first = b.kind.is_scene_expectation().cmp(&a.kind.is_scene_expectation());
        let by_category = a.severity.cmp_most_severe_first(b.severity).then(expectations_first);
        by_category.then(remoteness(a).total_cmp(&remoteness(b)))
    });
}
