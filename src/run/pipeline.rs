//! The steps from an input to the results: choose the starts, explore with each agent in each state, and check.

use std::collections::HashSet;

use super::derived_cache::DerivedCache;
use super::input::Input;
use super::object_states::{check_patterns, find_absent_objects};
use super::progression::{BaseCoverage, ProgressionSearch, allocate_stage_levels};
use super::reuse::has_same_world;
use super::settings::PipelineSettings;
use super::settings_warnings::{check_size, check_unused_items};
use super::stage::StageContext;
use super::stage_checks::{ReportedStage, check_stages};
use super::start_selection::select_starts;
use super::statistics::RunStatistics;
use crate::error::{Error, Result};
use crate::external::SavedResponses;
use crate::flood_fill::Progress;
use crate::level::{Level, Spawn};
use crate::results::{Report, find_stale_accepted};
use crate::scene::{AgentSettings, Scene, VolumeKind};
use crate::storage::{Provenance, RunData};

pub(super) struct PipelineOutput {
    pub data: RunData,
    /// One for each of the report's runs.
    pub caches: Vec<DerivedCache>,
    pub statistics: RunStatistics,
}

/// Takes from each agent the abilities that the mover under test lacks. Returns a note for each.
fn restrict_agents_to_mover(scene: &mut Scene, level: &Level, settings: &PipelineSettings) -> Vec<String> {
    let has_water = scene.volumes.iter().any(|volume| volume.kind == VolumeKind::Water);
    let mut notes = Vec::new();
    for (index, agent) in scene.resolved_agents().iter().enumerate() {
        let (jumps, crouches, swims) = (agent.speed > 0.0, agent.crouch_height.is_some(), agent.swims && has_water);
        // Asking a game starts its process, so an agent that only walks does not ask.
        if !(jumps || crouches || swims) {
            continue;
        }
        let Some(capabilities) = settings.create_movers(level, agent).map(|movers| movers.abilities()) else { break };
        if scene.agents.is_empty() {
            scene.agents.push(AgentSettings::default());
        }
        let agent_settings = &mut scene.agents[index];
        let mut add_note = |verb: &str| notes.push(format!("The mover cannot {verb}, so \"{}\" does not.", agent.name));
        if jumps && !capabilities.jumps {
            agent_settings.jump = Some(0.0);
            agent_settings.speed = Some(0.0);
            agent_settings.mantle = Some(0.0);
            add_note("jump");
        } else if jumps {
            if (agent.air_control > 0.0 || agent.air_jumps > 0) && !capabilities.steers {
                (agent_settings.air_control, agent_settings.air_jumps) = (Some(0.0), Some(0));
                add_note("steer or jump in the air");
            }
            if agent.crouch_jump > 0.0 && !capabilities.crouch_jumps {
                agent_settings.crouch_jump = Some(0.0);
                add_note("crouch-jump");
            }
            if agent.mantle > 0.0 && !capabilities.mantles {
                agent_settings.mantle = Some(0.0);
                add_note("mantle");
            }
        }
        if crouches && !capabilities.crouches {
            agent_settings.crouch_height = Some(0.0);
            add_note("crouch");
        }
        if swims && !capabilities.swims {
            agent_settings.swims = Some(false);
            add_note("swim");
        }
    }
    notes
}

/// Gives a game its cached responses if they still hold, and drops the previous run if its ground is not reusable.
fn prepare_reuse<'a>(scene: &Scene, level: &Level, settings: &PipelineSettings<'a>) -> PipelineSettings<'a> {
    let with_same_mover = settings.previous_run.filter(|previous| previous.report.mover == settings.mover_name());
    if let Some((game, previous)) = settings.game().zip(with_same_mover)
        && has_same_world(previous, scene, level)
    {
        game.restore_responses(previous.responses);
    }
    // The ground of an incomplete run has false contours where exploring stopped.
    PipelineSettings {
        previous_run: with_same_mover.filter(|previous| previous.report.incomplete.is_none()),
        ..*settings
    }
}

/// The name of the agent that the game's navmesh was baked for.
fn find_navmesh_agent(scene: &Scene) -> Result<String> {
    let mut names = scene.resolved_agents().into_iter().map(|agent| agent.name);
    let requested = scene.navmesh.as_ref().and_then(|navmesh| navmesh.agent.as_ref());
    names.find(|name| requested.is_none_or(|requested| requested == name)).ok_or_else(|| {
        Error::InvalidScene(format!("navmesh.agent: there is no agent \"{}\"", requested.map_or("", String::as_str)))
    })
}

/// Chooses starts in the default state, for the first agent, and records the choice in `report`.
fn fill_in_starts(scene: &mut Scene, level: &Level, spawns: &[Spawn], report: &mut Report) -> Result<()> {
    let absent_objects = find_absent_objects(scene, level, &scene.all_states()[0], &[]);
    let reduced_level = (!absent_objects.is_empty()).then(|| level.without(&absent_objects));
    let selection = select_starts(scene, reduced_level.as_ref().unwrap_or(level), &scene.resolved_agents()[0], spawns)?;
    scene.starts = selection.starts;
    report.start_was_guessed = selection.is_guess;
    report.other_starts = selection.alternatives;
    report.notes.push(selection.note);
    Ok(())
}

/// Explores and checks the level with each agent in each state.
fn explore_all(
    scene: &Scene,
    level: &Level,
    navmesh: Option<(&Level, &str)>,
    settings: &PipelineSettings,
    statistics: &mut RunStatistics,
    notes: &mut Vec<String>,
) -> Result<Vec<ReportedStage>> {
    let mut reported: Vec<ReportedStage> = Vec::new();
    for agent in &scene.resolved_agents() {
        let first_index = reported.len();
        for (state_index, state) in scene.all_states().iter().enumerate() {
            let stage_levels = allocate_stage_levels(scene);
            let context = StageContext { scene, level, agent, state, settings };
            let base = reported
                .get(first_index)
                .map(|first| BaseCoverage { absent_objects: &first.report.without, coverage: &first.coverage });
            let stages = ProgressionSearch::new(context, statistics, notes).run(&stage_levels, base)?;
            let audited = navmesh.filter(|&(_, agent_name)| agent_name == agent.name && state_index == 0);
            reported.extend(check_stages(context, audited.map(|(navmesh, _)| navmesh), stages, statistics, notes));
        }
    }
    Ok(reported)
}

/// Marks `data` as incomplete if a game's mover stopped early, and otherwise adds what only a complete run can tell.
fn finish_report(data: &mut RunData, settings: &PipelineSettings) -> Result<()> {
    let RunData { scene, level, coverages, report, responses, .. } = data;
    if let Some(game) = settings.game()
        && let Some(abort) = game.abort_reason()
    {
        if coverages.iter().all(|coverage| coverage.samples.is_empty()) {
            return Err(Error::MoverFailed(format!("nothing was explored, because {}", abort.reason)));
        }
        report.incomplete = Some(abort.clone());
        report.notes.push(format!(
            "The run is incomplete, so nothing is called unreachable or a trap. It stopped because {}.",
            abort.reason
        ));
        *responses = game.save_responses();
    } else {
        report.notes.extend(check_unused_items(scene, level, coverages));
        let findings = report
            .runs
            .iter()
            .flat_map(|run| run.findings.iter().map(|finding| (run.agent.as_str(), run.state.as_str(), finding)));
        report.stale_accepted = find_stale_accepted(scene, |kind| !kind.is_diff_only(), findings);
    }
    let mut seen_notes = HashSet::new();
    report.notes.retain(|note| seen_notes.insert(note.clone()));
    Ok(())
}

pub(super) fn run_pipeline(input: Input, settings: &PipelineSettings) -> Result<PipelineOutput> {
    input.scene.validate()?;
    let mut report = Report { notes: input.collect_notes(), mover: settings.mover_name(), ..Report::default() };
    let Input { mut scene, level, navmesh, spawns, mut statistics } = input;
    // A saved run that is continued has its navmesh only in memory.
    let previous_navmesh =
        settings.previous_run.and_then(|previous| previous.navmesh).filter(|_| scene.navmesh.is_some());
    let navmesh = navmesh.or_else(|| Some(previous_navmesh?.without(&[])));

    report.notes.extend(restrict_agents_to_mover(&mut scene, &level, settings));
    let settings = &prepare_reuse(&scene, &level, settings);
    check_patterns(&scene, &level)?;
    let navmesh_agent = find_navmesh_agent(&scene)?;
    if let Some(warning) = check_size(&scene, &level, &scene.resolved_agents()[0])? {
        settings.report_progress(Progress::Warning(&warning));
    }
    if scene.starts.is_empty() {
        settings
            .run_step(&mut statistics, "find a start", || fill_in_starts(&mut scene, &level, &spawns, &mut report))?;
    }

    let audited_navmesh = navmesh.as_ref().map(|navmesh| (navmesh, navmesh_agent.as_str()));
    let (mut coverages, mut caches) = (Vec::new(), Vec::new());
    for stage in explore_all(&scene, &level, audited_navmesh, settings, &mut statistics, &mut report.notes)? {
        report.runs.push(stage.report);
        coverages.push(stage.coverage);
        caches.push(stage.cache);
    }
    if let Some(game) = settings.game() {
        statistics.drive_count = game.drive_count();
    }
    let provenance = Provenance::new(settings.audits_mover);
    let mut data =
        RunData { scene, level, navmesh, coverages, report, responses: SavedResponses::default(), provenance };
    finish_report(&mut data, settings)?;
    Ok(PipelineOutput { data, caches, statistics })
}
