//! Compares jumps with their ballistic limits, from both sides of each limit and at several headings.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::collision::Shape;
use crate::controller::BuiltinMoverFactory;
use crate::movement::{Action, Input, MoverSource, Outcome};
use crate::route::WaypointAction;
use crate::scene::{AgentSettings, Expect, Preset, VolumeKind};
use crate::test_support::common::*;
use crate::test_support::poses::pose_strategy;
use crate::test_support::property::check_property_with_seed;
use crate::{Kind, Scene};

const GRAVITY: f64 = 9.81;

/// How far the axis of a capsule of radius 0.3 can be beyond a ledge that still supports it.
const MAX_OVERHANG: f64 = 0.3 * std::f64::consts::FRAC_1_SQRT_2;

/// How far below the ledge the feet are at `MAX_OVERHANG`.
const MAX_LEDGE_SINK: f64 = 0.3 - MAX_OVERHANG;

fn make_jumping_agent(shape: Shape, jump: f64, speed: f64) -> AgentSettings {
    AgentSettings { shape: Some(shape), jump: Some(jump), speed: Some(speed), ..AgentSettings::default() }
}

fn make_agent_scene(agent: AgentSettings, goal: [f64; 3], expect: Expect) -> Scene {
    Scene { agents: vec![agent], ..make_scene_with_goal(goal, expect) }
}

/// Returns the time from takeoff until the feet descend through the height `rise`.
fn compute_flight_time(jump: f64, rise: f64) -> f64 {
    (2.0 * jump / GRAVITY).sqrt() + (2.0 * (jump - rise) / GRAVITY).sqrt()
}

/// Builds a hall that is split by an inescapable pit from x = 0 to `gap`. The far side is `rise` higher.
fn build_chasm(gap: f64, rise: f64) -> Blocks {
    let mut blocks = Blocks::default();
    blocks.add_walls("wall", [-5.0, 18.0], [-9.0, 9.0], [-3.0, 3.0]).add_box(
        "bottom",
        [-5.0, 18.0],
        [-9.0, -8.0],
        [-3.0, 3.0],
    );
    blocks.add_box("near", [-5.0, 0.0], [-8.0, 0.0], [-3.0, 3.0]).add_box(
        "far",
        [gap, 18.0],
        [-8.0, rise],
        [-3.0, 3.0],
    );
    blocks
}

#[test]
fn max_ledge_height_is_jump_height_plus_ledge_catch_height() {
    for (shape, catch_height) in [(Shape::Capsule, MAX_LEDGE_SINK), (Shape::Box, 0.0)] {
        for jump in [0.6, 1.0, 2.3] {
            for (margin, climbs) in [(-0.15, true), (-0.015, true), (0.01, false)] {
                let (mut blocks, height) = (build_room(), jump + catch_height + margin);
                blocks.add_box("ledge", [0.0, 5.0], [0.0, height], [-5.0, 5.0]);
                let actual = reaches_goal(&blocks, [4.5, height + 1.7, 0.0], make_jumping_agent(shape, jump, 5.0));
                assert_eq!(actual, climbs, "{shape:?} onto {height} with a jump of {jump}");
            }
        }
    }
}

#[test]
fn capsule_clears_gaps_up_to_the_ballistic_limit() {
    for (jump, speed, rise) in [(1.0, 5.0, 0.0), (1.0, 5.0, 0.7), (0.5, 8.0, -2.0), (1.4, 2.0, 0.0)] {
        // The capsule overhangs both ledges by the same distance, so its feet are equally far below both.
        let limit = speed * compute_flight_time(jump, rise) + 2.0 * MAX_OVERHANG;
        for (gap, clears) in [(limit - 0.03, true), (limit + 0.06, false)] {
            let actual = reaches_goal(
                &build_chasm(gap, rise),
                [17.0, rise, 0.0],
                make_jumping_agent(Shape::Capsule, jump, speed),
            );
            assert_eq!(actual, clears, "{gap} with {jump}, {speed} and {rise}");
        }
    }
}

#[test]
fn box_jump_range_includes_its_extent_along_the_heading() {
    for heading in [0.0_f64, 0.3, 0.785, 2.0] {
        let limit = 5.0 * compute_flight_time(1.0, 0.0) + 0.6 * (heading.cos().abs() + heading.sin().abs());
        for (gap, clears) in [(limit - 0.03, true), (limit + 0.01, false)] {
            let scene = make_agent_scene(make_jumping_agent(Shape::Box, 1.0, 5.0), [17.0, 0.0, 0.0], Expect::Either);
            let (blocks, scene) =
                transform_level(&build_chasm(gap, 0.0), scene, glam::DAffine3::from_rotation_y(heading));
            assert_eq!(explore_blocks(&blocks, scene).targets[0].reached, clears, "{gap} at {heading}");
        }
    }
}

#[test]
fn agent_without_a_jump_runs_off_ledges() {
    let limit = 6.0 * compute_flight_time(0.0, -3.0) + 2.0 * MAX_OVERHANG;
    for (gap, clears) in [(limit - 0.03, true), (limit + 0.2, false)] {
        assert_eq!(
            reaches_goal(&build_chasm(gap, -3.0), [17.0, -3.0, 0.0], make_jumping_agent(Shape::Capsule, 0.0, 6.0)),
            clears,
            "{gap}"
        );
    }
}

#[test]
fn route_prefers_running_off_a_ledge_to_jumping() {
    let report = explore_blocks(
        &build_chasm(3.0, -3.0),
        make_agent_scene(make_jumping_agent(Shape::Capsule, 1.0, 6.0), [17.0, -3.0, 0.0], Expect::Unreachable),
    );
    let moves = &expect_single_finding(&report, Kind::Forbidden).route.moves;
    assert!(moves.contains(&WaypointAction::Run) && !moves.contains(&WaypointAction::Jump), "{moves:?}");
}

#[test]
fn low_ceiling_shortens_a_jump() {
    for (ceiling, clears) in [(2.9, true), (2.0, false)] {
        let mut blocks = build_chasm(4.0, 0.0);
        blocks.add_box("ceiling", [-5.0, 18.0], [ceiling, 9.0], [-3.0, 3.0]);
        assert_eq!(
            reaches_goal(&blocks, [17.0, 0.0, 0.0], make_jumping_agent(Shape::Capsule, 1.0, 5.0)),
            clears,
            "{ceiling}"
        );
    }
}

#[test]
fn smallest_usable_foothold_is_found() {
    for (shape, depth, is_usable) in
        [(Shape::Capsule, 0.11, true), (Shape::Capsule, 0.07, false), (Shape::Box, 0.02, true)]
    {
        let mut blocks = build_room();
        blocks.add_box("roof", [0.0, 5.0], [0.0, 1.75], [-5.0, 5.0]).add_box(
            "knob",
            [-depth, 0.0],
            [0.85, 0.9],
            [1.0, 1.1],
        );
        assert_eq!(
            reaches_goal(&blocks, [4.0, 3.4, 0.0], make_jumping_agent(shape, 1.0, 5.0)),
            is_usable,
            "{shape:?} on {depth}"
        );
    }
}

#[test]
fn agent_jumps_from_open_ground_onto_a_floating_platform() {
    for shape in [Shape::Capsule, Shape::Box] {
        let mut blocks = build_room();
        blocks.add_box("cloud", [0.0, 2.0], [2.2, 2.3], [0.0, 2.0]);
        assert!(reaches_goal(&blocks, [1.0, 5.5, 1.0], make_jumping_agent(shape, 2.5, 5.0)));
    }
}

#[test]
fn agent_jumps_over_a_fence_without_thickness() {
    for shape in [Shape::Capsule, Shape::Box] {
        let mut blocks = build_room();
        blocks.add_faces(
            "fence",
            [[[0.0, 0.0, -5.0], [0.0, 0.0, 5.0], [0.0, 0.9, 5.0], [0.0, 0.9, -5.0]].map(Into::into).to_vec()],
        );
        assert!(reaches_goal(&blocks, [4.9, 0.0, 0.0], make_jumping_agent(shape, 1.0, 2.0)));
    }
}

#[test]
fn pit_within_jump_height_is_not_a_trap() {
    for (depth, expected) in [(1.05, vec![]), (1.12, vec![Kind::Trap])] {
        let mut blocks = build_room_with_holes(&[([0.0, 2.0], [0.0, 2.0])]);
        blocks.add_pit("pit", [0.0, 2.0], depth, [0.0, 2.0]);
        let report = explore_blocks(
            &blocks,
            Scene { agents: vec![make_jumping_agent(Shape::Capsule, 1.0, 5.0)], ..make_scene() },
        );
        assert_eq!(warning_and_error_kinds(&report), expected, "{depth}");
    }
}

#[test]
fn airborne_target_is_reached_up_to_jump_height_above_the_head() {
    for (height, reached) in [(2.77, true), (2.82, false)] {
        assert_eq!(
            reaches_goal(&build_room(), [1.3, height, 0.4], make_jumping_agent(Shape::Capsule, 1.0, 5.0)),
            reached,
            "{height}"
        );
    }
}

#[test]
fn agent_jumps_over_a_deadly_volume_on_a_flat_floor() {
    for (width, clears) in [(2.0, true), (4.35, true), (4.6, false)] {
        let mut scene = make_agent_scene(make_jumping_agent(Shape::Capsule, 1.0, 5.0), [4.6, 0.0, 0.0], Expect::Either);
        scene.volumes = vec![make_volume("lava", VolumeKind::Deadly, [-3.0, -1.0, -6.0], [width - 3.0, 0.02, 6.0])];
        assert_eq!(explore_blocks(&build_room(), scene).targets[0].reached, clears, "{width}");
    }
}

#[test]
fn forbidden_route_is_the_easiest_of_those_with_fewest_jumps() {
    let mut blocks = build_room();
    blocks.add_box("roof", [2.0, 5.0], [0.0, 1.5], [-5.0, 5.0]);
    // In order of distance, the routes have three low jumps, two hard jumps and two easy jumps.
    blocks.add_box("low", [-3.0, -2.0], [0.0, 0.5], [-5.0, -4.0]).add_box(
        "middle",
        [-2.0, 2.0],
        [0.0, 1.07],
        [-5.0, -4.0],
    );
    blocks.add_box("hard", [1.0, 2.0], [0.0, 1.05], [-3.0, -2.0]).add_box("easy", [1.0, 2.0], [0.0, 0.75], [4.0, 5.0]);
    let report = explore_blocks(
        &blocks,
        make_agent_scene(make_jumping_agent(Shape::Capsule, 1.0, 1.5), [4.0, 1.5, -4.0], Expect::Unreachable),
    );
    let finding = expect_single_finding(&report, Kind::Forbidden);
    assert_contains(&finding.message, "The easiest route has 2 jumps");
    assert_contains(&finding.message, "using \"roof\" and \"easy\"");
}

#[test]
fn unreachable_finding_reports_the_required_jump_height() {
    let mut blocks = build_room();
    blocks.add_box("ledge", [0.0, 5.0], [0.0, 1.3], [-5.0, 5.0]);
    let report = explore_blocks(
        &blocks,
        make_agent_scene(make_jumping_agent(Shape::Box, 1.0, 5.0), [4.0, 3.0, 0.0], Expect::Reachable),
    );
    assert_contains(
        &expect_single_finding(&report, Kind::Unreachable).message,
        "needs a jump height of 1.3 m, and the agent's is 1 m",
    );
}

#[test]
fn fall_beyond_max_fall_is_reported_as_deadly_instead_of_as_a_trap() {
    let make_agent = |max_fall| AgentSettings { max_fall: Some(max_fall), ..AgentSettings::default() };
    let [survived_report, deadly_report] = [8.1, 7.8].map(|max_fall| {
        explore_blocks(
            &build_chasm(3.0, -8.0),
            make_agent_scene(make_agent(max_fall), [9.0, -8.0, 0.0], Expect::Either),
        )
    });
    assert_eq!(
        (survived_report.targets[0].reached, warning_and_error_kinds(&survived_report)),
        (true, vec![Kind::Trap])
    );
    assert_eq!((deadly_report.targets[0].reached, warning_and_error_kinds(&deadly_report)), (false, vec![]));
    assert_contains(
        &expect_single_finding(&deadly_report, Kind::DeadlyFall).message,
        "is 8 m high, and the agent survives at most 7.8 m",
    );
}

#[test]
fn jumping_adds_no_drives_on_open_ground() {
    let [walking_drive_count, jumping_drive_count] = [0.0, 1.0].map(|jump| {
        let agents = vec![AgentSettings { jump: Some(jump), ..AgentSettings::default() }];
        run_level(build_level(&build_room()), Scene { agents, ..make_scene() }).statistics.drive_count
    });
    assert_eq!(jumping_drive_count, walking_drive_count);
}

#[test]
fn preset_dimensions_are_independent_of_level_units() {
    let coordinate_system = crate::geometry::CoordinateSystem { units_per_meter: 100.0, ..Y_UP_METERS };
    let agent = AgentSettings { preset: Some(Preset::Unreal), step: Some(20.0), ..AgentSettings::default() }
        .resolve(&coordinate_system);
    assert_eq!(
        (agent.name.as_str(), agent.radius, agent.height, agent.step, agent.jump),
        ("unreal", 0.34, 1.76, 0.2, 0.9)
    );
}

/// Generates the x, y and z ranges of 25 crates. About half of them float.
fn crates_strategy() -> impl Strategy<Value = Vec<[[f64; 2]; 3]>> {
    let range_strategy = |min: f64| (min..4.0, 0.1..1.5).prop_map(|(start, size)| [start, start + size]);
    let y_range = (0.3..3.3, any::<bool>()).prop_map(|(top, floats)| [if floats { top - 0.2 } else { 0.0 }, top]);
    prop::collection::vec((range_strategy(-3.0), y_range, range_strategy(-5.0)).prop_map(|(x, y, z)| [x, y, z]), 25)
}

/// The jumps use the mover directly, so they are independent of the jump planner.
#[test]
fn random_jumps_among_crates_land_on_explored_ground() {
    for (seed, shape) in [(13, Shape::Capsule), (34, Shape::Box)] {
        // A jump is a takeoff vertex, a heading and a speed.
        let jumps = prop::collection::vec((any::<Index>(), 0.0..7.0, 0.0..3.0_f64), 4000);
        check_property_with_seed(seed, 3, (crates_strategy(), pose_strategy(50.0), jumps), |(crates, pose, jumps)| {
            let mut blocks = build_room();
            for [x, y, z] in crates {
                blocks.add_box("crate", x, y, z);
            }
            let (blocks, scene) = transform_level(
                &blocks,
                Scene { agents: vec![make_jumping_agent(shape, 0.8, 3.0)], ..make_scene() },
                pose,
            );
            let run = run_level(build_level(&blocks), scene);
            assert!(
                !warning_and_error_kinds(&run.report.runs[0]).contains(&Kind::Tunnel),
                "{}",
                format_findings(&run.report.runs[0])
            );
            let coverage = &run.coverages[0];
            let factory = BuiltinMoverFactory::new(&run.level, &run.scene.resolved_agents()[0]);
            let mut mover = factory.mover();
            for (takeoff_index, heading, speed) in jumps {
                let start =
                    coverage.sample_position(coverage.vertex_ids[takeoff_index.index(coverage.vertex_ids.len())]);
                let velocity = (glam::DVec2::from_angle(heading) * speed).extend((2.0 * GRAVITY * 0.8).sqrt());
                let result = mover.execute_inputs(start, &[Input::new(0.0, Action::Jump, velocity)]);
                let is_explored = coverage.locate_point(result.end, 0.05, 0.45).is_some()
                    || coverage.traversals.iter().any(|traversal| traversal.end_position().distance(result.end) < 0.3);
                assert!(result.outcome != Outcome::Landed || is_explored, "{shape:?} from {start} to {}", result.end);
            }
        });
    }
}

/// The upper floor is horizontally nearer to the bench than the lower floor, and must not use up all takeoff attempts.
#[test]
fn agent_jumps_onto_a_bench_under_an_upper_floor() {
    let mut blocks = build_room();
    blocks.add_stairs("stairs", [-3.0, 0.0], [0.0, 3.2], [-5.0, -4.0], 10).add_box(
        "deck",
        [0.0, 5.0],
        [3.0, 3.2],
        [-5.0, 5.0],
    );
    blocks.add_box("bench", [2.0, 5.0], [0.0, 0.9], [-5.0, 5.0]);
    assert!(reaches_goal(&blocks, [4.5, 1.5, 0.0], make_jumping_agent(Shape::Capsule, 1.0, 5.0)));
}

#[test]
fn spike_tip_is_a_foothold() {
    let mut blocks = build_room();
    let [tip, a, b, c] =
        [[-0.6, 0.9, 0.0], [-0.7, 0.0, 0.1], [-0.5, 0.0, 0.1], [-0.6, 0.0, -0.1]].map(glam::DVec3::from);
    blocks
        .add_box("roof", [0.0, 5.0], [0.0, 1.7], [-5.0, 5.0])
        .add_faces("spike", [vec![tip, a, b], vec![tip, b, c], vec![tip, c, a]]);
    assert!(reaches_goal(&blocks, [4.0, 3.4, 0.0], make_jumping_agent(Shape::Box, 1.0, 5.0)));
}

#[test]
fn step_in_the_air_adds_to_the_jump_height() {
    for (height, climbs) in [(1.37, true), (1.41, false)] {
        let mut blocks = build_room();
        blocks.add_box("ledge", [0.0, 5.0], [0.0, height], [-5.0, 5.0]);
        let agent = AgentSettings { steps_in_air: Some(true), ..make_jumping_agent(Shape::Box, 1.0, 5.0) };
        assert_eq!(reaches_goal(&blocks, [4.5, 3.0, 0.0], agent), climbs, "{height}");
    }
}

#[test]
fn deadly_fall_does_not_reach_an_exit() {
    for (max_fall, finishes) in [(7.5, false), (8.0, true)] {
        let mut scene = make_agent_scene(
            AgentSettings { max_fall: Some(max_fall), ..make_jumping_agent(Shape::Capsule, 1.0, 5.0) },
            [0.5, -8.0, 0.0],
            Expect::Reachable,
        );
        scene.targets[0].exit = true;
        let report = explore_blocks(&build_chasm(17.0, -7.9), scene);
        assert_eq!((report.targets[0].reached, report.finish.as_ref().unwrap().possible), (finishes, finishes));
        assert!(
            finishes
                || expect_single_finding(&report, Kind::Unreachable)
                    .message
                    .contains("high, and the agent survives at most 7.5 m")
        );
    }
}

#[test]
fn agent_jumps_over_a_raised_deadly_volume() {
    for height in [0.02, 0.2, 0.7] {
        let max_width = 5.0 * 2.0 * (2.0 * (1.0 - height) / GRAVITY).sqrt();
        for (margin, clears) in [(-0.08, true), (0.02, false)] {
            let volumes = vec![make_volume(
                "lava",
                VolumeKind::Deadly,
                [-2.0, -1.0, -5.0],
                [max_width + margin - 2.0, height, 5.0],
            )];
            let scene = Scene {
                volumes,
                ..make_agent_scene(make_jumping_agent(Shape::Capsule, 1.0, 5.0), [4.7, 0.0, 0.0], Expect::Either)
            };
            assert_eq!(explore_blocks(&build_room(), scene).targets[0].reached, clears, "{height} high, {margin}");
        }
    }
}
