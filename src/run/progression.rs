//! A breadth-first search over the sets of keys that one agent can collect in one state, and the gates that it
//! can use them on.

use std::cell::OnceCell;

use super::object_states::find_absent_objects;
use super::reuse::{compare_levels, compare_states, find_reusable_coverage};
use super::settings_warnings::check_stopped_starts;
use super::stage::{Stage, StageContext, StageMovers, Step};
use super::statistics::RunStatistics;
use super::steps::find_next_steps;
use crate::controller::{BuiltinMoverFactory, resolve_penetration};
use crate::error::{Error, Result};
use crate::explore::{Exploration, Explorer};
use crate::geometry::Point;
use crate::graph::Coverage;
use crate::level::Level;
use crate::reachability::{compute_safe_regions, find_region_at, find_start_anchors, search_trap_escapes};
use crate::scene::{Gate, Inventory, Refinement, Scene};
use crate::traversal::RefinementRequest;

/// Beyond this many stages, the remaining keys are collected in one order only.
const MAX_STAGE_COUNT: usize = 64;
const MAX_REFINED_SAMPLE_COUNT: f64 = 5e6;

/// A coverage of the same level and agent, which is reused wherever the two states have the same objects.
#[derive(Clone, Copy)]
pub(super) struct BaseCoverage<'a> {
    pub absent_objects: &'a [String],
    pub coverage: &'a Coverage,
}

/// A stage that the search has found.
struct StagePlan {
    taken_steps: Vec<String>,
    entries: Vec<Point>,
    /// The stage from which it was first found. `None` for the first stage.
    parent: Option<usize>,
}

/// Storage for each stage's level, which that stage's movers borrow.
pub(super) fn allocate_stage_levels(scene: &Scene) -> Vec<OnceCell<Level>> {
    // Beyond the limit, each gate adds at most two stages: one with its key, and one with the key used.
    (0..=MAX_STAGE_COUNT + 2 * scene.gates.len()).map(|_| OnceCell::new()).collect()
}

fn apply_refinement(scene: &Scene, exploration: &mut Exploration, index: usize, refinement: &Refinement) -> Result<()> {
    let coverage = &exploration.coverage;
    let coordinate_system = scene.coordinate_system();
    let spacing = refinement.spacing / coordinate_system.units_per_meter;
    if spacing >= coverage.cell_size {
        return Err(Error::InvalidScene(format!(
            "refine[{index}].spacing must be less than the scene's spacing ({}), but is {}",
            coordinate_system.length_to_level(coverage.cell_size),
            refinement.spacing
        )));
    }
    let bounds = coordinate_system.box_to_world(refinement.min, refinement.max);
    let inside =
        (0..).zip(&coverage.polygons).filter(|(_, polygon)| coverage.polygon_bounds(polygon).overlaps(&bounds));
    let polygon_ids: Vec<_> = inside.map(|(id, _)| id).collect();
    if polygon_ids.len() as f64 * (coverage.cell_size / spacing).powi(2) > MAX_REFINED_SAMPLE_COUNT {
        return Err(Error::LimitExceeded(format!(
            "refine[{index}] would add over 5 million samples; use a smaller box or a wider spacing"
        )));
    }
    exploration.refine(&RefinementRequest {
        polygons: polygon_ids,
        isolated_samples: Vec::new(),
        sample_interval: spacing,
        includes_interior: true,
    })?;
    Ok(())
}

/// Explores the first stage of an agent's first state, reusing the previous run if that is valid. Also returns the
/// refinements that the reused ground already has.
fn explore_from_previous_run<'e, 'a>(
    context: &StageContext<'a>,
    explorer: &'e Explorer,
    entries: &[Point],
    notes: &mut Vec<String>,
) -> Result<(Exploration<'e>, &'a [Refinement])> {
    let Some(previous) = context.settings.previous_run else { return Ok((explorer.explore(entries)?, &[])) };
    let Some(index) = find_reusable_coverage(previous, context.scene, context.agent) else {
        notes.push(format!(
            "The earlier run had other settings for \"{}\", or another version of walkmonster made it, so this one \
             began afresh.",
            context.agent.name
        ));
        return Ok((explorer.explore(entries)?, &[]));
    };
    let mut changes = compare_levels(&previous.level.without(&previous.report.runs[index].without), explorer.level());
    // Hints extend a run of this very scene, whose jumps are all still valid.
    changes.replans_jumps = context.settings.hints.is_empty();
    let has_same_ground = changes.triangles.is_empty() && previous.scene.starts == context.scene.starts;
    let refinements: &[Refinement] = if has_same_ground { &previous.scene.refine } else { &[] };
    Ok((explorer.resume(&previous.coverages[index], &changes, entries)?, refinements))
}

/// Finds the ground of one stage, and applies the scene's refinements and any hints.
fn explore_ground<'e>(
    context: &StageContext,
    explorer: &'e Explorer,
    base: Option<BaseCoverage>,
    (entries, absent_objects): (&[Point], &[String]),
    notes: &mut Vec<String>,
) -> Result<Exploration<'e>> {
    let (mut exploration, applied_refinements) = match base {
        Some(base) => {
            let changes = compare_states(context.level, base.absent_objects, absent_objects);
            (explorer.resume(base.coverage, &changes, entries)?, &[][..])
        }
        None => explore_from_previous_run(context, explorer, entries, notes)?,
    };
    for (index, refinement) in context.scene.refine.iter().enumerate() {
        if !applied_refinements.contains(refinement) {
            apply_refinement(context.scene, &mut exploration, index, refinement)?;
        }
    }
    for stage_hints in context.settings.hints {
        if stage_hints.agent == context.agent.name && stage_hints.state == context.state.name {
            exploration.apply_hints(&stage_hints.hints)?;
        }
    }
    Ok(exploration)
}

/// The state of the search.
pub(super) struct ProgressionSearch<'a, 'b> {
    context: StageContext<'a>,
    /// Every stage found so far. The first `stages.len()` of them are explored.
    plans: Vec<StagePlan>,
    stages: Vec<Stage<'a>>,
    /// In a scene with gates, the positions that count as the starts when traps are judged.
    start_anchors: Vec<Point>,
    statistics: &'b mut RunStatistics,
    notes: &'b mut Vec<String>,
}

impl<'a, 'b> ProgressionSearch<'a, 'b> {
    pub fn new(context: StageContext<'a>, statistics: &'b mut RunStatistics, notes: &'b mut Vec<String>) -> Self {
        let plans = vec![StagePlan { taken_steps: Vec::new(), entries: Vec::new(), parent: None }];
        Self { context, plans, stages: Vec::new(), start_anchors: Vec::new(), statistics, notes }
    }

    /// Explores every stage that the agent can come to. A stage comes after all stages with fewer steps.
    pub fn run(mut self, levels: &'a [OnceCell<Level>], base: Option<BaseCoverage>) -> Result<Vec<Stage<'a>>> {
        while self.stages.len() < self.plans.len() {
            let mut stage = self.explore_next_stage(&levels[self.stages.len()], base)?;
            self.plan_following_stages(&mut stage);
            self.stages.push(stage);
        }
        if self.stages.iter().flat_map(|stage| &stage.next_steps).any(|step| step.next_stage.is_none()) {
            self.notes.push(format!(
                "The keys can be taken in so many orders that only {} sets of them were tried.",
                self.stages.len()
            ));
        }
        if !self.context.scene.gates.is_empty() {
            self.propagate_safe_keys();
        }
        Ok(self.stages)
    }

    fn explore_next_stage(&mut self, level_cell: &'a OnceCell<Level>, base: Option<BaseCoverage>) -> Result<Stage<'a>> {
        let context = self.context;
        let StageContext { scene, agent, settings, .. } = context;
        let plan = &self.plans[self.stages.len()];
        let is_first = plan.parent.is_none();
        let open_gates: Vec<&Gate> =
            Inventory { gates: &scene.gates, steps: &plan.taken_steps }.iter_open_gates().collect();
        let absent_objects = find_absent_objects(scene, context.level, context.state, &open_gates);
        let level = if absent_objects.is_empty() {
            context.level
        } else {
            level_cell.get_or_init(|| context.level.without(&absent_objects))
        };

        let reference = settings.run_step(self.statistics, "prepare", || BuiltinMoverFactory::new(level, agent));
        let movers = StageMovers { reference, custom: settings.create_movers(level, agent) };
        let resolve_start = |&start| resolve_penetration(level, agent, scene.coordinate_system().to_world(start)).ok();
        let entries =
            if is_first { scene.starts.iter().filter_map(resolve_start).collect() } else { plan.entries.clone() };
        let parent = plan.parent.map(|index| &self.stages[index]);
        let base = parent
            .map(|stage| BaseCoverage { absent_objects: &stage.absent_objects, coverage: &stage.coverage })
            .or(base);

        let explorer = movers.create_explorer(&context, false);
        let mut exploration = settings.run_step(self.statistics, "flood", || {
            explore_ground(&context, &explorer, base, (&entries, &absent_objects), self.notes)
        })?;
        if is_first && settings.is_complete() {
            self.notes.extend(check_stopped_starts(scene, &exploration.coverage)?);
        }
        if !scene.gates.is_empty() {
            let coverage = &exploration.coverage;
            if is_first {
                self.start_anchors = find_start_anchors(coverage, &exploration.regions)
                    .map(|sample| coverage.sample_position(sample))
                    .collect();
            }
            // Until the later stages are known, every step counts as a way out.
            let next_steps = find_next_steps(&context, &plan.taken_steps, level, (coverage, &exploration.regions));
            let step_positions = next_steps.into_iter().map(|step| step.position);
            exploration.coverage.safe_positions =
                Some(self.start_anchors.iter().copied().chain(step_positions).collect());
        }
        settings.run_step(self.statistics, "search traps", || search_trap_escapes(scene, agent, &mut exploration))?;
        let (coverage, regions) = exploration.finish();
        self.statistics.drive_count += explorer.move_count();
        drop(explorer);

        let next_steps = find_next_steps(&context, &plan.taken_steps, level, (&coverage, &regions));
        Ok(Stage {
            taken_steps: plan.taken_steps.clone(),
            entries,
            absent_objects,
            movers,
            coverage,
            regions,
            next_steps,
        })
    }

    /// Assigns each of the next steps of `stage`, the one just explored, to a known or a new stage.
    fn plan_following_stages(&mut self, stage: &mut Stage) {
        let stage_index = self.stages.len();
        let gates = &self.context.scene.gates;
        for (step_index, step) in stage.next_steps.iter_mut().enumerate() {
            let taken_steps = [&stage.taken_steps[..], std::slice::from_ref(&step.name)].concat();
            let inventory = Inventory { gates, steps: &taken_steps };
            step.next_stage = self
                .plans
                .iter()
                .position(|plan| inventory.is_equivalent_to(Inventory { gates, steps: &plan.taken_steps }));
            let continues_last_stage = step_index == 0 && stage_index + 1 == self.plans.len();
            if step.next_stage.is_none() && (self.plans.len() < MAX_STAGE_COUNT || continues_last_stage) {
                step.next_stage = Some(self.plans.len());
                self.plans.push(StagePlan { taken_steps, entries: Vec::new(), parent: Some(stage_index) });
            }
            if let Some(next_stage) = step.next_stage {
                self.plans[next_stage].entries.push(step.position);
            }
        }
    }

    /// Sets each stage's safe positions. A key is a way out of a trap only if the agent can go on from there in the
    /// next stage, so the stages are processed from the last to the first.
    fn propagate_safe_keys(&mut self) {
        let StageContext { scene, agent, .. } = self.context;
        let mut safe_entries: Vec<Vec<Point>> = vec![Vec::new(); self.stages.len()];
        for (index, stage) in self.stages.iter_mut().enumerate().rev() {
            let leads_on =
                |step: &&Step| step.next_stage.is_none_or(|next| safe_entries[next].contains(&step.position));
            let step_positions = stage.next_steps.iter().filter(leads_on).map(|step| step.position);
            stage.coverage.safe_positions = Some(self.start_anchors.iter().copied().chain(step_positions).collect());

            let safe = compute_safe_regions(scene, agent, &stage.coverage, &stage.regions);
            let is_safe = |entry: &Point| {
                find_region_at(agent, &stage.coverage, &stage.regions, *entry)
                    .is_none_or(|region| safe[region as usize])
            };
            safe_entries[index] = stage.entries.iter().copied().filter(is_safe).collect();
            // A key that leads nowhere is reported in the stage before, and not again here.
            if index > 0 {
                stage.coverage.safe_positions.get_or_insert_default().extend(&stage.entries);
            }
        }
    }
}
