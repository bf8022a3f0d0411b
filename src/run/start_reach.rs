//! What each start leads to on its own, through all stages of a level with gates.

use rustc_hash::FxHashMap;

use super::stage::Stage;
use crate::checks::{StartReach, find_start_traversals};
use crate::graph::RegionId;
use crate::reachability::{find_exit_regions, find_region_at};
use crate::scene::{Agent, Scene};

/// The index of a stage, and a region in it.
type StageRegion = (usize, RegionId);

/// The regions of one stage at which something happens.
struct StageGoals {
    exits: Vec<RegionId>,
    /// For each next step: the regions that lead to it, and the stage and region in which the agent then is. That is
    /// `None` if the stage was not explored.
    keys: Vec<(Vec<RegionId>, Option<StageRegion>)>,
    /// The region of each start's landing position in this stage, and in the first.
    start_regions: Vec<(RegionId, RegionId)>,
}

fn find_goals(scene: &Scene, agent: &Agent, stages: &[Stage], stage: &Stage) -> StageGoals {
    let Stage { coverage, regions, .. } = stage;
    let Stage { coverage: first_coverage, regions: first_regions, .. } = &stages[0];
    let keys = stage.next_steps.iter().map(|step| {
        let next = step.next_stage.and_then(|next| {
            let Stage { coverage: next_coverage, regions: next_regions, .. } = &stages[next];
            Some((next, find_region_at(agent, next_coverage, next_regions, step.position)?))
        });
        (step.sources.clone(), next)
    });
    let start_regions = first_coverage.start_samples().filter_map(|sample| {
        Some((
            find_region_at(agent, coverage, regions, first_coverage.sample_position(sample))?,
            first_regions.sample_region(sample),
        ))
    });
    StageGoals {
        exits: find_exit_regions(scene, agent, coverage, regions),
        keys: keys.collect(),
        start_regions: start_regions.collect(),
    }
}

/// Whether `source` in the first stage leads to an exit, and which of that stage's regions it leads to with any keys.
fn trace_reach(stages: &[Stage], goals: &[StageGoals], source: RegionId) -> (bool, Vec<bool>) {
    let mut sources = vec![Vec::new(); stages.len()];
    sources[0].push(source);
    let mut reaches_exit = false;
    let mut first_stage_sources = vec![source];
    // A stage follows only from stages with fewer keys, which come before it.
    for (index, stage_goals) in goals.iter().enumerate() {
        let reached = stages[index].regions.mark_reachable_from(std::mem::take(&mut sources[index]));
        let reaches_any = |regions: &[RegionId]| regions.iter().any(|&region| reached[region as usize]);
        reaches_exit |= reaches_any(&stage_goals.exits);
        for (_, next) in stage_goals.keys.iter().filter(|(regions, _)| reaches_any(regions)) {
            match *next {
                Some((next_stage, region)) => sources[next_stage].push(region),
                // What lies behind this key is unknown, so the start is not blamed.
                None => reaches_exit = true,
            }
        }
        let visited_starts = stage_goals.start_regions.iter().filter(|(region, _)| reached[*region as usize]);
        first_stage_sources.extend(visited_starts.map(|&(_, first_stage_region)| first_stage_region));
    }
    (reaches_exit, stages[0].regions.mark_reachable_from(first_stage_sources))
}

/// One entry for each of the scene's starts that is not inside geometry. `is_safe_region` is for the first stage.
pub(super) fn analyze_starts(
    scene: &Scene,
    agent: &Agent,
    stages: &[Stage],
    is_safe_region: &[bool],
) -> Vec<StartReach> {
    let Stage { movers, coverage, regions, .. } = &stages[0];
    let goals: Vec<StageGoals> = stages.iter().map(|stage| find_goals(scene, agent, stages, stage)).collect();
    let mut reach_by_region = FxHashMap::default();
    let mut starts = Vec::new();
    for (index, traversal_index) in find_start_traversals(scene, agent, movers.reference.level(), coverage) {
        let mut start =
            StartReach { index, traversal_index, reaches_exit: false, safe_regions: Vec::new(), regions: Vec::new() };
        if let Some(sample) = traversal_index.and_then(|index| coverage.traversals[index].end.sample()) {
            let source = regions.sample_region(sample);
            let (reaches_exit, reached) =
                reach_by_region.entry(source).or_insert_with(|| trace_reach(stages, &goals, source));
            start.reaches_exit = *reaches_exit;
            start.regions = (0..reached.len() as RegionId).filter(|&region| reached[region as usize]).collect();
            start.safe_regions =
                start.regions.iter().copied().filter(|&region| is_safe_region[region as usize]).collect();
        }
        starts.push(start);
    }
    starts
}
