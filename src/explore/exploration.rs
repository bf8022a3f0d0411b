//! An exploration in progress.

use super::link_edges::{LinkExits, add_link_edges};
use crate::error::Result;
use crate::flood_fill::{GraphEditor, Scheduler, TileMap, TileMerger};
use crate::graph::{Coverage, Regions, SampleId, TraversalKind, UnresolvedTraversal, retain_samples};
use crate::traversal::{
    CandidateCache, Effort, Hint, PlanningContext, ProposedEdge, RefinementRequest, find_swimmer_connections,
    plan_jumps_and_swims, plan_wedge_exits, run_refinement, try_hints,
};

/// The next search for traversals that a reached sample is due for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SampleStage {
    Links,
    DirectFlights,
    ThoroughFlights,
    Done,
}

/// The graph found so far, with the state that is needed to extend it.
pub struct Exploration<'a> {
    /// The graph. It may include ground that is not reachable from any start.
    pub coverage: Coverage,
    /// The regions of the graph.
    pub regions: Regions,
    /// For each region, whether it is reachable from a start.
    pub is_region_reached: Vec<bool>,
    scheduler: Scheduler<'a>,
    tiles: TileMap,
    merger: TileMerger,
    sample_stages: Vec<SampleStage>,
    landing_candidates: CandidateCache,
    link_exits: LinkExits,
}

impl<'a> Exploration<'a> {
    /// Explores from the work that is pending in `tiles` until nothing new is found.
    pub(super) fn from_tiles(scheduler: Scheduler<'a>, tiles: TileMap) -> Result<Self> {
        let mut exploration = Self {
            coverage: Coverage { cell_size: scheduler.environment.cell_size, ..Coverage::default() },
            regions: Regions::default(),
            is_region_reached: Vec::new(),
            scheduler,
            tiles,
            merger: TileMerger::new(scheduler.environment.agent.layer_height_tolerance()),
            sample_stages: Vec::new(),
            landing_candidates: CandidateCache::default(),
            link_exits: LinkExits::default(),
        };
        exploration.run_to_fixpoint()?;
        Ok(exploration)
    }

    /// Returns the part of the graph that is reachable from the starts, and its regions.
    pub fn finish(self) -> (Coverage, Regions) {
        if self.is_region_reached.iter().all(|&is_reached| is_reached) {
            return (self.coverage, self.regions);
        }
        let coverage =
            retain_samples(self.coverage, |sample| self.is_region_reached[self.regions.sample_region(sample) as usize]);
        let regions = Regions::new(&coverage);
        (coverage, regions)
    }

    /// Runs the refinement `request`, and explores from what it finds. Returns whether it found a new traversal.
    ///
    /// # Errors
    ///
    /// Fails if the reachable ground exceeds the size limit of one run.
    pub fn refine(&mut self, request: &RefinementRequest) -> Result<bool> {
        let results = run_refinement(&self.context(), request);
        if results.is_empty() {
            return Ok(false);
        }
        let has_new_traversal = results.iter().any(|result| !result.traversals.is_empty());
        let mut editor = self.editor();
        for result in results {
            let source = editor.attach_sample(result.point);
            editor.add_traversals(source, result.traversals);
        }
        self.run_to_fixpoint()?;
        Ok(has_new_traversal)
    }

    /// Adds each of `hints` that the mover confirms and the graph lacks, and explores from its end.
    ///
    /// # Errors
    ///
    /// Fails if the reachable ground exceeds the size limit of one run.
    pub fn apply_hints(&mut self, hints: &[Hint]) -> Result<()> {
        // One hint can make the takeoff of another reachable, so they are tried in passes.
        let mut pending: Vec<&Hint> = hints.iter().collect();
        while !pending.is_empty() {
            let edges = try_hints(self.context(), &mut pending);
            if edges.is_empty() {
                break;
            }
            self.add_edges(edges);
            self.run_to_fixpoint()?;
        }
        Ok(())
    }

    /// Alternates the flood fill with the searches for traversals until none adds an edge.
    ///
    /// Jumps are planned only when nothing else adds one, so that ground is first reached with the fewest jumps.
    fn run_to_fixpoint(&mut self) -> Result<()> {
        loop {
            self.run_flood_fill()?;
            if !self.has_traversal_moves() {
                return Ok(());
            }
            let has_new_edge = self.add_unplanned_edges()
                || self.add_planned_edges(Effort::Direct, SampleStage::DirectFlights, SampleStage::ThoroughFlights)
                || self.add_planned_edges(Effort::Thorough, SampleStage::ThoroughFlights, SampleStage::Done);
            if !has_new_edge {
                return Ok(());
            }
        }
    }

    /// Whether the agent has any move that the flood fill does not try.
    fn has_traversal_moves(&self) -> bool {
        let environment = &self.scheduler.environment;
        self.scheduler.drops_from_ledges
            && (environment.agent.speed > 0.0 || !environment.links.is_empty() || !environment.water.is_empty())
    }

    fn run_flood_fill(&mut self) -> Result<()> {
        // Freeing the outdated regions first lowers the peak memory use.
        self.regions = Regions::default();
        self.scheduler.fill_tiles(&mut self.tiles, &mut self.merger, &mut self.coverage)?;
        self.regions = Regions::new(&self.coverage);
        self.is_region_reached = self
            .regions
            .mark_reachable_from(self.coverage.start_samples().map(|start| self.regions.sample_region(start)));
        Ok(())
    }

    /// Connects newly reached samples to links, floating ones to each other, and wedged ones to their exits. Returns
    /// whether any edge was added.
    fn add_unplanned_edges(&mut self) -> bool {
        let is_unprocessed = self.advance_samples(SampleStage::Links, SampleStage::DirectFlights);
        let Self { coverage, regions, is_region_reached: reached, scheduler, tiles, merger, link_exits, .. } = self;
        let context =
            PlanningContext { environment: scheduler.environment, coverage, regions, is_region_reached: reached };
        let mut editor = GraphEditor { coverage, merger, tiles };
        let has_link_edge = add_link_edges(&context, &mut editor, link_exits, &is_unprocessed);
        let connections = find_swimmer_connections(&context, &is_unprocessed);
        for &[a, b] in &connections {
            for (start, end) in [(a, b), (b, a)] {
                let kind = TraversalKind::Swim { segment_count: 1 };
                let swim = UnresolvedTraversal::new_suspended(
                    kind,
                    coverage.sample_position(start),
                    coverage.sample_position(end),
                );
                editor.connect_samples(editor.find_tile_sample(start), swim, editor.find_tile_sample(end));
            }
        }
        let wedge_exits = plan_wedge_exits(context, &is_unprocessed);
        let has_edge = has_link_edge || !connections.is_empty() || !wedge_exits.is_empty();
        for (ProposedEdge { start, traversal }, known_end) in wedge_exits {
            let source = editor.find_tile_sample(start.sample);
            match known_end {
                Some(end) => editor.connect_samples(source, traversal, editor.find_tile_sample(end)),
                None => editor.add_traversals(source, [traversal]),
            }
        }
        has_edge
    }

    /// Plans flights and swims from the samples that are due for `stage`. Returns whether any edge was added.
    fn add_planned_edges(&mut self, effort: Effort, stage: SampleStage, next_stage: SampleStage) -> bool {
        let is_unprocessed = self.advance_samples(stage, next_stage);
        let mut cache = std::mem::take(&mut self.landing_candidates);
        let edges =
            plan_jumps_and_swims(self.context(), effort, &is_unprocessed, &mut cache, self.scheduler.move_count);
        self.landing_candidates = cache;
        let has_edge = !edges.is_empty();
        self.add_edges(edges);
        has_edge
    }

    /// Moves the reached samples that are due for `stage` to `next_stage`. Returns, for each sample, whether it moved.
    fn advance_samples(&mut self, stage: SampleStage, next_stage: SampleStage) -> Vec<bool> {
        self.sample_stages.resize(self.coverage.samples.len(), SampleStage::Links);
        let mut has_advanced = vec![false; self.sample_stages.len()];
        for (index, sample_stage) in self.sample_stages.iter_mut().enumerate() {
            if *sample_stage == stage && self.is_region_reached[self.regions.sample_region(index as SampleId) as usize]
            {
                *sample_stage = next_stage;
                has_advanced[index] = true;
            }
        }
        has_advanced
    }

    fn add_edges(&mut self, edges: Vec<ProposedEdge>) {
        let mut editor = self.editor();
        for edge in edges {
            let source = editor.attach_sample(edge.start);
            editor.add_traversals(source, [edge.traversal]);
        }
    }

    fn context(&self) -> PlanningContext<'_> {
        PlanningContext {
            environment: self.scheduler.environment,
            coverage: &self.coverage,
            regions: &self.regions,
            is_region_reached: &self.is_region_reached,
        }
    }

    fn editor(&mut self) -> GraphEditor<'_> {
        GraphEditor { coverage: &self.coverage, merger: &self.merger, tiles: &mut self.tiles }
    }
}
