//! The options of `explore` that override a scene's settings.

use crate::cli::arguments::parse_number_list;
use crate::cli::level_options::LevelOptions;
use crate::geometry::LevelPoint;
use crate::scene::{AgentSettings, FailOn, OnLeave, PlayBounds, Preset, Refinement, Scene};

#[derive(clap::Args)]
pub struct SceneOverrides {
    /// Where the agent's feet start. Replaces a scene's starts, and adds to a saved run's
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    start: Vec<LevelPoint>,
    #[command(flatten)]
    pub level_options: LevelOptions,
    /// Stop exploring at this box
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, value_parser = parse_number_list::<6>, help_heading = "Level")]
    bounds: Option<[f64; 6]>,
    /// Going below this height is an intended death
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Level")]
    kill_height: Option<f64>,
    /// An engine's player, at its real size, instead of the scene's agents. Give several to compare them
    #[arg(long, value_name = "PRESET", help_heading = "Agent, in level units")]
    agent: Vec<Preset>,
    /// [default: 0.3 m]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    radius: Option<f64>,
    /// From feet to head [default: 1.8 m]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    height: Option<f64>,
    /// The highest ledge that it climbs [default: 0.4 m]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    step: Option<f64>,
    /// The steepest ground that it stands on [default: 45]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    max_slope: Option<f64>,
    /// How high its feet rise in a jump [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    jump: Option<f64>,
    /// Its top speed in the air, per second [default: 5 m if it jumps]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    speed: Option<f64>,
    /// Its horizontal acceleration in the air, per second squared [default: 10 m]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    air_control: Option<f64>,
    /// Further jumps in one flight: 1 for a double jump [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    air_jumps: Option<u32>,
    /// How much crouching in the air raises its feet [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    crouch_jump: Option<f64>,
    /// The highest ledge above its feet that it pulls itself onto [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    mantle: Option<f64>,
    /// Its height when it crouches [default: it does not]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    crouch_height: Option<f64>,
    /// A longer fall kills it [default: none does]
    #[arg(long, value_name = "N", allow_hyphen_values = true, help_heading = "Agent, in level units")]
    max_fall: Option<f64>,
    /// Sample a box more finely: its lowest corner, its highest, and the spacing
    #[arg(long, value_name = "X,Y,Z,X,Y,Z,SPACING", allow_hyphen_values = true, value_parser = parse_number_list::<7>)]
    refine: Vec<[f64; 7]>,
    /// The lowest severity that fails the run [default: error]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
}

impl SceneOverrides {
    /// Applies all but the agent's sizes. With `adds_starts`, the starts given here are added to the scene's instead of
    /// replacing them.
    pub fn apply_before_reading(&self, scene: &mut Scene, adds_starts: bool) {
        if !self.start.is_empty() && !adds_starts {
            scene.starts.clear();
        }
        let new_starts: Vec<&LevelPoint> = self.start.iter().filter(|start| !scene.starts.contains(start)).collect();
        scene.starts.extend(new_starts);
        scene.fail_on = self.fail_on.unwrap_or(scene.fail_on);
        scene.kill_height = self.kill_height.or(scene.kill_height);
        self.level_options.apply(scene);
        if let Some([x0, y0, z0, x1, y1, z1]) = self.bounds {
            let on_leave = scene.bounds.as_ref().map_or(OnLeave::Ignore, |bounds| bounds.on_leave);
            scene.bounds = Some(PlayBounds { min: LevelPoint([x0, y0, z0]), max: LevelPoint([x1, y1, z1]), on_leave });
        }
        for &[x0, y0, z0, x1, y1, z1, spacing] in &self.refine {
            scene.refine.push(Refinement { min: LevelPoint([x0, y0, z0]), max: LevelPoint([x1, y1, z1]), spacing });
        }
        if !self.agent.is_empty() {
            let create_agent = |&preset| AgentSettings { preset: Some(preset), ..AgentSettings::default() };
            scene.agents = self.agent.iter().map(create_agent).collect();
        }
    }

    /// Call this after the level is read, because a level can bring an agent of its own.
    pub fn apply_agent_sizes(&self, scene: &mut Scene) {
        let sizes = [
            self.radius,
            self.height,
            self.step,
            self.max_slope,
            self.jump,
            self.speed,
            self.air_control,
            self.air_jumps.map(f64::from),
            self.crouch_jump,
            self.mantle,
            self.crouch_height,
            self.max_fall,
        ];
        if scene.agents.is_empty() && sizes.iter().any(Option::is_some) {
            scene.agents.push(AgentSettings::default());
        }
        for agent in &mut scene.agents {
            agent.radius = self.radius.or(agent.radius);
            agent.height = self.height.or(agent.height);
            agent.step = self.step.or(agent.step);
            agent.max_slope = self.max_slope.or(agent.max_slope);
            agent.jump = self.jump.or(agent.jump);
            agent.speed = self.speed.or(agent.speed);
            agent.air_control = self.air_control.or(agent.air_control);
            agent.air_jumps = self.air_jumps.or(agent.air_jumps);
            agent.crouch_jump = self.crouch_jump.or(agent.crouch_jump);
            agent.mantle = self.mantle.or(agent.mantle);
            agent.crouch_height = self.crouch_height.or(agent.crouch_height);
            agent.max_fall = self.max_fall.or(agent.max_fall);
        }
    }
}
