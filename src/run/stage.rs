//! A stage: the level in one state, with the gates of one set of keys open. A scene without gates has one stage.

use super::settings::PipelineSettings;
use crate::controller::BuiltinMoverFactory;
use crate::explore::Explorer;
use crate::geometry::Point;
use crate::graph::{Coverage, RegionId, Regions};
use crate::level::Level;
use crate::movement::MoverSource;
use crate::scene::{Agent, Scene, State};

/// What is the same for all stages of one agent in one state.
#[derive(Clone, Copy)]
pub(super) struct StageContext<'a> {
    pub scene: &'a Scene,
    /// The level with all its objects.
    pub level: &'a Level,
    pub agent: &'a Agent,
    pub state: &'a State,
    pub settings: &'a PipelineSettings<'a>,
}

/// The movers for one stage's level.
pub(super) struct StageMovers<'a> {
    /// The built-in mover, which shows what the geometry allows.
    pub reference: BuiltinMoverFactory<'a>,
    /// The mover under test, unless that is the built-in one.
    pub custom: Option<Box<dyn MoverSource + 'a>>,
}

impl StageMovers<'_> {
    /// An explorer that uses the mover under test, or with `uses_reference` the built-in one.
    pub fn create_explorer<'b>(&'b self, context: &StageContext<'b>, uses_reference: bool) -> Explorer<'b> {
        let movers = self.custom.as_deref().filter(|_| !uses_reference).unwrap_or(&self.reference);
        let mut explorer = Explorer::new(context.scene, context.agent, &self.reference, movers);
        explorer.on_progress = context.settings.on_progress;
        explorer
    }
}

/// A key that the agent can collect in a stage, or a gate on which it can use one.
pub(super) struct Step {
    /// The name of the key's target, or of the gate.
    pub name: String,
    /// Where the agent is afterwards.
    pub position: Point,
    /// The regions from which the agent can take the step.
    pub sources: Vec<RegionId>,
    /// The index of the stage that follows. `None` if the limit on stages kept it from being explored.
    pub next_stage: Option<usize>,
}

/// An explored stage.
pub(super) struct Stage<'a> {
    /// The names of the steps that lead here, in an order in which they can be taken.
    pub taken_steps: Vec<String>,
    /// The positions that it is explored from: the starts, or where its last step is taken.
    pub entries: Vec<Point>,
    /// The sorted names of the objects that are absent.
    pub absent_objects: Vec<String>,
    pub movers: StageMovers<'a>,
    pub coverage: Coverage,
    pub regions: Regions,
    pub next_steps: Vec<Step>,
}
