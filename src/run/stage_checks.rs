//! Running the checks on each stage, and selecting the stages that the report lists.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::derived_cache::DerivedCache;
use super::missed_goals::{GoalStatus, StagePosition};
use super::settings_warnings::{ReachedGround, check_reached_ground};
use super::stage::{Stage, StageContext};
use super::start_reach::analyze_starts;
use super::statistics::RunStatistics;
use crate::checks::{CheckContext, DistanceCache, Finding, StageInputs, StartReach, run_checks};
use crate::graph::Coverage;
use crate::level::Level;
use crate::navmesh::Audit;
use crate::reachability::{VolumeExit, compute_safe_regions, find_target_destination, is_any_exit_reached};
use crate::results::{AgentReport, Finish, is_same_location};
use crate::scene::{Gate, Inventory, Kind, Severity, StageName};
use crate::visibility::{View, VisibilityQuery};

/// A stage that the report lists.
pub(super) struct ReportedStage {
    pub report: AgentReport,
    pub coverage: Coverage,
    pub cache: DerivedCache,
}

/// Sets each of `flags` for which `values` is true. Returns whether any of those was unset before.
fn merge_flags(flags: &mut [bool], values: impl Iterator<Item = bool>) -> bool {
    let mut has_changed = false;
    for (flag, value) in flags.iter_mut().zip(values) {
        has_changed |= value && !*flag;
        *flag |= value;
    }
    has_changed
}

/// What the agent has achieved in any of the stages so far.
struct Achievements {
    targets: Vec<GoalStatus>,
    exits: Vec<GoalStatus>,
    seen_sights: Vec<bool>,
    /// The keys of the first stage in which an exit is reached.
    finishing_keys: Option<Vec<String>>,
}

/// The state's name, then the keys and the gates that consumed one in the scene's order: `default + red key`.
fn format_stage_name(context: &StageContext, taken_steps: &[String]) -> String {
    let scene = context.scene;
    let gate_names = scene.gates.iter().filter(|gate| gate.uses_key).map(|gate| &gate.name);
    let names = scene.targets.iter().map(|target| &target.name).chain(gate_names);
    let keys = names.filter(|name| taken_steps.contains(name)).map(String::as_str).collect();
    StageName { state: &context.state.name, keys }.to_string()
}

/// Checks the stages of one agent in one state, in order.
struct StageChecker<'a> {
    context: StageContext<'a>,
    /// The game's navmesh, if it is audited for this agent and state.
    navmesh: Option<&'a Level>,
    /// For each stage, whether each of its regions is safe.
    is_safe_by_stage: Vec<Vec<bool>>,
    stage_names: Vec<String>,
    starts: Vec<StartReach>,
    exits: Vec<VolumeExit<'a>>,
    achievements: Achievements,
    reported_findings: Vec<Finding>,
    /// The taken steps of the last stage, which is always reported, and of each stage reported so far.
    reported_steps: Vec<Vec<String>>,
}

impl StageChecker<'_> {
    fn is_already_reported(&self, finding: &Finding) -> bool {
        self.reported_findings.iter().any(|earlier| {
            earlier.kind == finding.kind
                && earlier.severity.is_at_least(finding.severity)
                && earlier.subject == finding.subject
                && is_same_location(&earlier.bounds, &finding.bounds)
        })
    }

    /// Whether a stage with `taken_steps` opens a gate that stays closed in all of `reported_steps`.
    fn opens_unreported_gate(&self, taken_steps: &[String]) -> bool {
        let gates = &self.context.scene.gates;
        let stays_closed =
            |gate: &Gate| self.reported_steps.iter().all(|steps| Inventory { gates, steps }.is_closed(gate));
        Inventory { gates, steps: taken_steps }.iter_open_gates().any(|gate| gate.uses_key && stays_closed(gate))
    }

    /// Returns `None` for a stage between the first and the last that shows nothing new.
    fn check_stage(
        &mut self,
        index: usize,
        stage: Stage,
        earlier_stages: &[ReportedStage],
        statistics: &mut RunStatistics,
        notes: &mut Vec<String>,
    ) -> Option<ReportedStage> {
        let StageContext { scene, agent, settings, .. } = self.context;
        let Stage { taken_steps, absent_objects, movers, coverage, regions, .. } = stage;
        let (is_first, is_last) = (index == 0, index + 1 == self.is_safe_by_stage.len());
        let level = movers.reference.level();
        // A game that has stopped cannot confirm routes any more, so the built-in mover makes them.
        let explorer = movers.create_explorer(&self.context, !settings.is_complete());

        let targets: Vec<_> = scene
            .targets
            .iter()
            .map(|target| find_target_destination(scene, agent, level, &coverage, target))
            .collect();
        let visibility = VisibilityQuery { level, agent, coverage: &coverage };
        let views: Vec<View> = settings.run_step(statistics, "look", || {
            scene.sights.par_iter().map(|sight| visibility.compute_view(sight, &scene.coordinate_system())).collect()
        });
        let achievements = &mut self.achievements;
        let mut reaches_new_target = false;
        for (status, destination) in achievements.targets.iter_mut().zip(&targets) {
            reaches_new_target |= status.record_stage(destination.is_some());
        }
        for (status, exit) in achievements.exits.iter_mut().zip(&self.exits) {
            status.record_stage(exit.is_reached_in(&coverage));
        }
        let sees_new_sight = merge_flags(&mut achievements.seen_sights, views.iter().map(|view| view.best.is_some()));
        // A sight with no state of its own may be seen in any stage, so only the last can call it unseen.
        let is_unseen = |sight_index: usize| match scene.sights[sight_index].state {
            Some(_) => views[sight_index].best.is_none(),
            None => is_last && !achievements.seen_sights[sight_index],
        };
        // A navmesh is baked with its doors open.
        let audit = self.navmesh.filter(|_| is_last).map(|navmesh| {
            let run_audit = || Audit::new(navmesh, &coverage, agent, &movers.reference, &explorer.stop_volumes);
            settings.run_step(statistics, "audit", run_audit)
        });

        let is_unseen: Vec<bool> = (0..views.len()).map(is_unseen).collect();
        if achievements.finishing_keys.is_none() && is_any_exit_reached(scene, &coverage, &targets) {
            let is_key = |name: &&String| scene.targets.iter().any(|target| &target.name == *name);
            achievements.finishing_keys = Some(taken_steps.iter().filter(is_key).cloned().collect());
        }
        let (missed_targets, missed_exits) = StagePosition { names: &self.stage_names, index }.find_missed_goals(
            scene,
            &achievements.targets,
            (&self.exits, &achievements.exits),
            achievements.finishing_keys.is_some(),
        );
        let distance_cache = DistanceCache::default();
        let context = CheckContext {
            scene,
            level,
            agent,
            explorer: &explorer,
            reference: &movers.reference,
            coverage: &coverage,
            regions: &regions,
            is_safe_region: &self.is_safe_by_stage[index],
            distance_cache: &distance_cache,
            state: &self.stage_names[index],
            keys: &taken_steps,
        };
        let inputs = StageInputs {
            target_destinations: &targets,
            missed_targets: &missed_targets,
            missed_exits: &missed_exits,
            starts: if is_first { &self.starts } else { &[] },
            views: &views,
            is_unseen: &is_unseen,
            navmesh_audit: audit.as_ref(),
            audits_mover: settings.audits_mover || movers.custom.is_some(),
        };
        let mut findings = settings.run_step(statistics, "check", || run_checks(&context, &inputs));
        findings.retain(|finding| settings.is_complete() || finding.kind.is_valid_in_incomplete_run());
        // Ground behind a gate that is still shut, or that another choice of gates reaches, is no island.
        let is_reached_earlier = |finding: &Finding| {
            (earlier_stages.iter())
                .any(|stage| stage.coverage.locate_point(finding.position, agent.radius, agent.step).is_some())
        };
        findings.retain(|finding| {
            !self.is_already_reported(finding)
                && (finding.kind != Kind::Island || is_last && !is_reached_earlier(finding))
        });

        let has_fault = findings.iter().any(|finding| finding.severity != Severity::Info);
        let shows_more = reaches_new_target || sees_new_sight || has_fault || self.opens_unreported_gate(&taken_steps);
        if !(is_first || is_last || shows_more) {
            return None;
        }
        let report =
            settings.run_step(statistics, "route", || AgentReport::build(&context, &inputs, &findings, absent_objects));
        if is_first && settings.is_complete() {
            let reaches_any_target = targets.iter().any(Option::is_some);
            let reached =
                ReachedGround { level, agent, coverage: &coverage, area_m2: regions.total_area(), reaches_any_target };
            notes.extend(settings.run_step(statistics, "advise", || check_reached_ground(scene, &reached)));
        }
        let distance_values = distance_cache.into_shortest().map(|distances| distances.into_meters().into());
        self.reported_findings.extend(findings);
        self.reported_steps.push(taken_steps);
        let cache = DerivedCache {
            adjacency: movers.reference.adjacency().clone().into(),
            regions: regions.into(),
            distance_values: distance_values.unwrap_or_default(),
            views: views.into(),
            audit: audit.map(OnceLock::from).unwrap_or_default(),
            ..DerivedCache::default()
        };
        Some(ReportedStage { report, coverage, cache })
    }
}

/// Checks `stages`, and returns the first, the last, and those that show a new target, sight, fault or
/// unlocked gate.
pub(super) fn check_stages<'a>(
    context: StageContext<'a>,
    navmesh: Option<&'a Level>,
    stages: Vec<Stage>,
    statistics: &mut RunStatistics,
    notes: &mut Vec<String>,
) -> Vec<ReportedStage> {
    let StageContext { scene, agent, .. } = context;
    let exits = VolumeExit::find_all(scene, agent);
    let achievements = Achievements {
        targets: vec![GoalStatus::default(); scene.targets.len()],
        exits: vec![GoalStatus::default(); exits.len()],
        seen_sights: vec![false; scene.sights.len()],
        finishing_keys: None,
    };
    let is_safe_by_stage: Vec<Vec<bool>> =
        stages.iter().map(|stage| compute_safe_regions(scene, agent, &stage.coverage, &stage.regions)).collect();
    let starts = analyze_starts(scene, agent, &stages, &is_safe_by_stage[0]);
    let reported_steps = Vec::from_iter(stages.last().map(|stage| stage.taken_steps.clone()));
    let mut checker = StageChecker {
        context,
        navmesh,
        is_safe_by_stage,
        stage_names: stages.iter().map(|stage| format_stage_name(&context, &stage.taken_steps)).collect(),
        starts,
        exits,
        achievements,
        reported_findings: Vec::new(),
        reported_steps,
    };
    let mut reported = Vec::new();
    for (index, stage) in stages.into_iter().enumerate() {
        let checked = checker.check_stage(index, stage, &reported, statistics, notes);
        reported.extend(checked);
    }
    let finishing_keys = checker.achievements.finishing_keys;
    if scene.has_exit() && (finishing_keys.is_some() || context.settings.is_complete()) {
        reported[0].report.finish =
            Some(Finish { possible: finishing_keys.is_some(), keys: finishing_keys.unwrap_or_default() });
    }
    reported
}
