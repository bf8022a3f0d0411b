//! Each kind of finding, its message, and similar geometry that must not be reported.

use glam::DVec3;

use crate::level::{Level, Role};
use crate::scene::{AgentSettings, Expect, OnLeave, PlayBounds, Target, VolumeKind};
use crate::test_support::common::*;
use crate::{Kind, LevelPoint, Scene, Severity};

const HOLE: ([f64; 2], [f64; 2]) = ([1.0, 3.0], [-1.0, 1.0]);

fn build_room_with_pit() -> Blocks {
    build_room_with_holes(&[HOLE]).add_pit("pit", HOLE.0, 1.5, HOLE.1).clone()
}

fn make_volume_scene(kind: VolumeKind, min: [f64; 3], max: [f64; 3]) -> Scene {
    Scene { volumes: vec![make_volume("box", kind, min, max)], ..make_scene() }
}

fn make_bounded_scene(max_x: f64, on_leave: OnLeave) -> Scene {
    Scene {
        bounds: Some(PlayBounds { min: LevelPoint([-9.0, -2.0, -9.0]), max: LevelPoint([max_x, 9.0, 9.0]), on_leave }),
        ..make_scene()
    }
}

fn make_scene_with_start(position: [f64; 3]) -> Scene {
    Scene { starts: vec![LevelPoint(position)], ..make_scene() }
}

#[test]
fn start_that_slightly_overlaps_geometry_is_depenetrated() {
    for start in [[-4.9, 0.0, 4.85], [0.0, -0.2, 0.0], [0.0, 3.0, 0.0]] {
        assert_close(explore_blocks(&build_room(), make_scene_with_start(start)).area_m2, 9.4 * 9.4, 0.15);
    }
}

#[test]
fn start_inside_a_solid_is_reported() {
    for half_width in [0.1, 0.5, 2.0] {
        let report = explore_blocks(
            build_room().add_box("pillar", [-half_width, half_width], [-0.1, 4.0], [-half_width, half_width]),
            make_scene_with_start([0.0; 3]),
        );
        let finding = expect_single_finding(&report, Kind::StartInWall);
        assert_contains(&finding.message, "walkmonster in wall at (0, 0, 0)");
        assert_eq!((&finding.objects[..], report.area_m2), (&["pillar".to_string()][..], 0.0));
    }
}

#[test]
fn room_made_of_one_cube_is_not_a_solid() {
    let report = explore_blocks(Blocks::default().add_box("cube", [-5.0, 5.0], [0.0, 4.0], [-5.0, 5.0]), make_scene());
    assert_eq!(warning_and_error_kinds(&report), []);
    assert_close(report.area_m2, 9.4 * 9.4, 0.15);
}

#[test]
fn unreachable_finding_reports_the_minimal_fix() {
    let mut ledge = build_room();
    ledge.add_box("high", [0.0, 5.0], [0.0, 0.9], [-5.0, 2.0]).add_box("low", [0.0, 5.0], [0.0, 0.53], [2.0, 5.0]);
    let mut lintel = build_two_rooms(1.0);
    lintel.add_box("lintel", [-0.1, 0.1], [1.72, 6.0], [-0.5, 0.5]);
    let mut ramp = build_room();
    ramp.add_ramp("ramp", [-1.0, 0.0], -0.1, [0.0, 48_f64.to_radians().tan()], [-5.0, 5.0]);
    ramp.add_box("top", [0.0, 5.0], [0.0, 48_f64.to_radians().tan()], [-5.0, 5.0]);
    for (blocks, height, object, expected_text) in [
        (ledge, 0.9, "low", "is 0.53 m high, and the step height is 0.4 m"),
        (build_two_rooms(0.55), 0.0, "divider", "is 0.55 m wide, and the agent is 0.6 m wide"),
        (lintel, 0.0, "lintel", "is 1.72 m, and the agent is 1.8 m tall"),
        (ramp, 1.11, "ramp", "is 48°, and the slope limit is 45°"),
    ] {
        let report = explore_blocks(&blocks, make_scene_with_goal([4.0, height, 0.0], Expect::Reachable));
        let finding = expect_single_finding(&report, Kind::Unreachable);
        assert_contains(&finding.message, expected_text);
        assert!(finding.objects[0].starts_with(object), "{:?}", finding.objects);
        assert_eq!(report.findings.len(), 1, "{}", format_findings(&report));
    }
}

fn get_unreachable_message(blocks: &Blocks, scene: Scene) -> String {
    expect_single_finding(&explore_blocks(blocks, scene), Kind::Unreachable).message.clone()
}

#[test]
fn unreachable_finding_names_the_highest_obstacle_on_the_route() {
    let mut blocks = build_room();
    blocks.add_box("low", [-2.0, -1.9], [0.0, 0.5], [-5.0, 5.0]).add_box("high", [2.0, 2.1], [0.0, 0.7], [-5.0, 5.0]);
    let scene = make_scene_with_goal([4.0, 0.0, 0.0], Expect::Reachable);
    assert_contains(&get_unreachable_message(&blocks, scene), "the ledge at (1.7, 0, ");
}

#[test]
fn unreachable_finding_names_a_blocking_volume() {
    let targets = vec![make_target("goal", [4.0, 0.0, 0.0], Expect::Reachable)];
    let scene = Scene { targets, ..make_volume_scene(VolumeKind::Deadly, [0.0, -1.0, -6.0], [1.0, 1.0, 6.0]) };
    assert_contains(&get_unreachable_message(&build_room(), scene), "into a deadly or exit volume");
}

#[test]
fn unreachable_finding_reports_the_ledge_height_for_a_wide_agent() {
    let agents = vec![AgentSettings { radius: Some(0.5), ..Default::default() }];
    let blocks = build_room().add_box("plinth", [2.0, 4.0], [0.0, 0.5], [-1.0, 1.0]).clone();
    let targets = vec![make_target("vase", [3.0, 0.5, 0.0], Expect::Reachable)];
    assert_contains(&get_unreachable_message(&blocks, Scene { agents, targets, ..make_scene() }), "is 0.5 m high");
}

#[test]
fn run_with_every_start_in_a_stop_volume_is_rejected() {
    let lava = make_volume_scene(VolumeKind::Deadly, [-5.0, -1.0, -1.0], [-3.0, 1.0, 1.0]);
    for scene in [make_bounded_scene(-4.5, OnLeave::Ignore), Scene { kill_height: Some(1.0), ..make_scene() }, lava] {
        let error = crate::Run::with_level(scene, build_level(&build_room()), &Default::default()).err().unwrap();
        assert_contains(&error.to_string(), "nothing is explored from it");
    }
}

#[test]
fn targets_behind_one_wall_share_a_finding_at_the_closest_approach() {
    let targets = vec![
        make_target("key", [4.0, 0.0, 3.0], Expect::Reachable),
        make_target("chest", [2.0, 0.5, -3.0], Expect::Reachable),
    ];
    let report = explore_blocks(&build_two_rooms(0.0), Scene { targets, ..make_scene() });
    let finding = expect_single_finding(&report, Kind::Unreachable);
    assert_contains(&finding.message, "Targets \"key\" and \"chest\"");
    assert_close(DVec3::from(finding.at.0).distance(DVec3::new(-0.4, 0.0, 3.0)), 0.0, 0.01);
}

fn is_target_reached(position: [f64; 3], reach: f64) -> bool {
    let targets = vec![Target { reach, ..make_target("it", position, Expect::Either) }];
    explore_blocks(&build_room(), Scene { targets, ..make_scene() }).targets[0].reached
}

#[test]
fn target_is_reached_within_the_agent_radius_plus_its_reach() {
    assert!(is_target_reached([5.0, 1.0, 0.0], 0.0));
    assert!(!is_target_reached([5.05, 1.0, 0.0], 0.0));
    assert!(is_target_reached([5.5, 1.0, 0.0], 0.5));
}

#[test]
fn target_is_reached_up_to_the_agent_height() {
    assert!(is_target_reached([0.0, 1.8, 0.0], 0.0));
    assert!(!is_target_reached([0.0, 1.85, 0.0], 0.0));
}

#[test]
fn target_is_reached_down_to_one_step_below_the_feet() {
    assert!(is_target_reached([0.0, -0.4, 0.0], 0.0));
    assert!(!is_target_reached([0.0, -0.45, 0.0], 0.0));
}

#[test]
fn target_is_reached_during_a_fall_only_if_the_fall_lands() {
    let scene = make_scene_with_goal([1.3, -1.0, 0.0], Expect::Either);
    assert!(
        explore_blocks(build_room_with_holes(&[HOLE]).add_pit("pit", HOLE.0, 4.0, HOLE.1), scene.clone()).targets[0]
            .reached
    );
    assert!(!explore_blocks(&build_room_with_holes(&[HOLE]), scene).targets[0].reached, "that fall leaves the world");
}

#[test]
fn forbidden_finding_names_the_climbed_objects() {
    let mut blocks = build_room();
    blocks.add_box("terrace", [2.0, 5.0], [0.0, 1.1], [-5.0, 5.0]).add_box(
        "kerb",
        [-5.0, -3.0],
        [0.0, 0.2],
        [-5.0, 5.0],
    );
    blocks.add_box("crate_a", [0.0, 1.0], [0.0, 0.38], [2.0, 3.0]).add_box(
        "crate_b",
        [1.0, 2.0],
        [0.0, 0.74],
        [2.0, 3.0],
    );
    let scene = Scene {
        starts: vec![LevelPoint([-4.0, 0.2, 0.0])],
        targets: vec![make_target("view", [4.0, 1.1, -4.0], Expect::Unreachable)],
        ..make_volume_scene(VolumeKind::Forbidden, [3.0, 1.1, -5.0], [5.0, 3.0, 5.0])
    };
    let report = explore_blocks(&blocks, scene);
    let finding = expect_single_finding(&report, Kind::Forbidden);
    assert_contains(&finding.message, "volume \"box\" and target \"view\"");
    assert_contains(&finding.message, "steps up 0.38");
    assert_eq!(finding.objects, ["terrace", "crate_a", "crate_b"]);
}

#[test]
fn bounds_stop_the_exploration() {
    let ignored = explore_blocks(&build_room(), make_bounded_scene(1.1, OnLeave::Ignore));
    assert_eq!(warning_and_error_kinds(&ignored), []);
    assert_close(ignored.area_m2, 5.8 * 9.4, 0.1);
}

#[test]
fn leaving_forbidden_bounds_is_reported() {
    assert_close(
        expect_single_finding(
            &explore_blocks(&build_room(), make_bounded_scene(1.1, OnLeave::Forbidden)),
            Kind::Forbidden,
        )
        .at
        .0[0],
        1.1,
        0.01,
    );
}

#[test]
fn each_hole_is_one_fall_out() {
    let two_holes = build_room_with_holes(&[([-2.0, -1.0], [0.0, 1.0]), ([0.5, 1.5], [0.0, 1.0])]);
    assert_eq!(warning_and_error_kinds(&explore_blocks(&two_holes, make_scene())), [Kind::FallOut; 2]);
    let holes_with_beam = build_room_with_holes(&[([-1.0, 0.0], [0.0, 1.0]), ([0.2, 1.2], [0.0, 1.0])]);
    assert_eq!(warning_and_error_kinds(&explore_blocks(&holes_with_beam, make_scene())), [Kind::FallOut; 2]);
}

#[test]
fn open_boundary_interrupted_by_crates_is_one_fall_out() {
    let mut platform = Blocks::default();
    platform.add_floor([-5.0, 5.0], [-5.0, 5.0], &[]);
    platform.add_box("crate", [4.0, 5.0], [0.0, 1.0], [0.0, 1.5]).add_box(
        "crate",
        [0.0, 1.5],
        [0.0, 1.0],
        [-5.0, -4.0],
    );
    let report = explore_blocks(&platform, make_scene());
    assert_eq!(expect_single_finding(&report, Kind::FallOut).objects, ["floor"]);
    assert_close(expect_single_finding(&report, Kind::FallOut).at.0[0], -5.212, 0.01);
}

#[test]
fn intended_fall_is_not_reported() {
    let hole = build_room_with_holes(&[HOLE]);
    assert_eq!(warning_and_error_kinds(&explore_blocks(&hole, Scene { kill_height: Some(-50.0), ..make_scene() })), []);
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &hole,
            make_volume_scene(VolumeKind::Deadly, [0.0, -30.0, -2.0], [4.0, -20.0, 2.0])
        )),
        []
    );
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &hole,
            make_volume_scene(VolumeKind::Exit, [0.0, -3.0, -2.0], [4.0, -1.0, 2.0])
        )),
        []
    );
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &hole,
            make_volume_scene(VolumeKind::Deadly, [6.0, -3.0, -2.0], [9.0, -1.0, 2.0])
        )),
        [Kind::FallOut]
    );
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(&hole, make_bounded_scene(9.0, OnLeave::Ignore))),
        [Kind::FallOut]
    );
}

#[test]
fn start_without_ground_is_a_fall_out() {
    assert_contains(
        &expect_single_finding(&explore_blocks(&build_room(), make_scene_with_start([20.0, 0.0, 0.0])), Kind::FallOut)
            .message,
        "no ground under the start",
    );
}

#[test]
fn trap_reports_the_height_of_its_lowest_exit() {
    let report =
        explore_blocks(build_room_with_pit().add_box("boulder", [2.0, 3.0], [-1.5, -1.2], [0.0, 1.0]), make_scene());
    let finding = expect_single_finding(&report, Kind::Trap);
    assert_eq!(finding.severity, Severity::Error);
    assert_contains(&finding.message, "is 1.2 m high; the step height is 0.4 m");
    assert!(finding.objects[0].starts_with("pit"), "{:?}", finding.objects);
    assert_eq!(warning_and_error_kinds(&report), [Kind::Trap]);
}

#[test]
fn pit_with_any_exit_is_not_a_trap() {
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            build_room_with_pit().add_stairs("stairs", [1.8, 3.0], [-1.5, 0.0], [0.4, 1.0], 5),
            make_scene()
        )),
        []
    );
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            &build_room_with_pit(),
            Scene { kill_height: Some(-1.0), ..make_scene() }
        )),
        []
    );
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(&build_room_with_pit(), make_bounded_scene(2.0, OnLeave::Ignore))),
        []
    );
    let exit = Target { exit: true, ..make_target("end", [2.0, -1.5, 0.0], Expect::Reachable) };
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(&build_room_with_pit(), Scene { targets: vec![exit], ..make_scene() })),
        []
    );
}

#[test]
fn trap_that_can_be_left_by_dying_is_a_warning() {
    let report = explore_blocks(
        &build_room_with_pit(),
        make_volume_scene(VolumeKind::Deadly, [2.5, -1.5, 0.5], [3.0, -1.4, 1.0]),
    );
    assert_eq!(expect_single_finding(&report, Kind::Trap).severity, Severity::Warning);
}

#[test]
fn ledge_inside_a_pit_belongs_to_its_trap() {
    assert_eq!(
        warning_and_error_kinds(&explore_blocks(
            build_room_with_pit().add_box("shelf", [1.0, 1.8], [-1.5, -0.7], [-1.0, 1.0]),
            make_scene()
        )),
        [Kind::Trap]
    );
}

#[test]
fn pit_split_by_a_thin_wall_is_one_trap() {
    let mut blocks = build_room_with_pit();
    blocks.add_box("barrier", [1.99, 2.01], [-1.5, 0.0], [-1.0, 1.0]);
    assert_contains(
        &expect_single_finding(&explore_blocks(&blocks, make_scene()), Kind::Trap).message,
        "stuck on 1.1 m²",
    );
}

#[test]
fn pit_with_a_low_divider_is_one_trap_measured_to_its_top() {
    let mut blocks = build_room_with_holes(&[([-1.0, 4.0], [-1.0, 1.0])]);
    blocks.add_pit("pit", [-1.0, 4.0], 1.0, [-1.0, 1.0]).add_box("divider", [1.0, 2.0], [-1.0, -0.5], [-1.0, 1.0]);
    assert_contains(&expect_single_finding(&explore_blocks(&blocks, make_scene()), Kind::Trap).message, "is 1 m high");
}

#[test]
fn groove_between_steep_faces_is_one_trap() {
    let mut blocks = build_room_with_holes(&[([0.0, 2.0], [-4.0, 4.0])]);
    blocks.add_ramp("groove", [0.0, 1.0], -3.0, [0.0, -2.0], [-4.0, 4.0]).add_ramp(
        "groove",
        [1.0, 2.0],
        -3.0,
        [-2.0, 0.0],
        [-4.0, 4.0],
    );
    blocks.add_walls("lining", [0.0, 2.0], [-3.0, -0.2], [-4.0, 4.0]);
    assert_contains(
        &expect_single_finding(&explore_blocks(&blocks, make_scene()), Kind::Trap).message,
        "wedged between surfaces",
    );
}

#[test]
fn drop_from_the_start_is_a_trap_only_if_the_start_area_is_large() {
    for (deck_max_x, kind) in [(-3.5, Kind::OneWay), (0.0, Kind::Trap)] {
        let report = explore_blocks(
            build_room().add_box("deck", [-5.0, deck_max_x], [0.0, 2.0], [-5.0, 5.0]),
            make_scene_with_start([-4.0, 2.0, 0.0]),
        );
        assert_eq!(report.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), [kind]);
        assert_eq!(warning_and_error_kinds(&report).len(), usize::from(kind == Kind::Trap));
    }
}

#[test]
fn nearer_of_two_equal_findings_ranks_first() {
    let holes = build_room_with_holes(&[([-2.5, -1.5], [0.0, 1.0]), ([3.0, 4.0], [3.0, 4.0])]);
    assert!(explore_blocks(&holes, make_scene()).findings[0].at.0[0] < 0.0);
    assert!(explore_blocks(&holes, make_scene_with_start([4.5, 0.0, 1.5])).findings[0].at.0[0] > 0.0);
}

#[test]
fn narrow_passage_is_a_squeeze_only_without_an_alternative() {
    assert_contains(
        &expect_single_finding(&explore_blocks(&build_two_rooms(0.65), make_scene()), Kind::Squeeze).message,
        "0.05 m to spare",
    );
    let mut second_door = build_room();
    second_door.add_box("divider", [-0.1, 0.1], [0.0, 6.0], [-5.0, -0.32]).add_box(
        "divider",
        [-0.1, 0.1],
        [0.0, 6.0],
        [0.32, 3.0],
    );
    for blocks in [build_two_rooms(0.9), second_door] {
        assert!(explore_blocks(&blocks, make_scene()).findings.is_empty());
    }
}

#[test]
fn island_is_large_unreached_ground_outside_solids() {
    let report = explore_blocks(build_room().add_box("stage", [1.0, 5.0], [0.0, 0.8], [-5.0, 5.0]), make_scene());
    assert_contains(&expect_single_finding(&report, Kind::Island).message, "0.8 m above");
    assert!(
        explore_blocks(build_room().add_box("house", [0.0, 4.0], [-0.1, 4.0], [-2.0, 2.0]), make_scene())
            .findings
            .is_empty()
    );
    assert!(
        explore_blocks(build_room().add_box("crate", [0.0, 0.8], [0.0, 0.8], [0.0, 0.8]), make_scene())
            .findings
            .is_empty()
    );
}

#[test]
fn two_areas_joined_by_a_doorway_are_one_island() {
    for doorway_offset in [0.0, 0.25, 0.5, 0.75] {
        let mut blocks = build_room();
        blocks.add_box("stage", [1.0, 5.0], [0.0, 0.8], [-5.0, 5.0]);
        blocks.add_box("screen", [1.0, 2.6 + doorway_offset - 0.5], [0.8, 6.0], [-0.1, 0.1]);
        blocks.add_box("screen", [2.6 + doorway_offset + 0.5, 5.0], [0.8, 6.0], [-0.1, 0.1]);
        assert_contains(
            &expect_single_finding(&explore_blocks(&blocks, make_scene()), Kind::Island).message,
            "0.8 m above",
        );
    }
}

#[test]
fn collision_may_differ_from_visual_geometry_by_ten_centimeters() {
    let build_rock = |half_width: f64, height: f64| {
        Blocks::default().add_box("rock", [-half_width, half_width], [0.0, height], [-half_width, half_width]).0.clone()
    };
    let build_empty_mesh = || Blocks::default().0;
    for (collision_mesh, visual_mesh, expected) in [
        (build_rock(1.0, 1.0), build_empty_mesh(), vec![Kind::InvisibleWall]),
        (build_rock(1.0, 0.3), build_empty_mesh(), vec![Kind::InvisibleWall]),
        (build_rock(1.2, 1.0), build_rock(1.0, 1.0), vec![Kind::InvisibleWall]),
        (build_rock(1.05, 1.0), build_rock(1.0, 1.0), vec![]),
        (build_rock(0.95, 1.0), build_rock(1.0, 1.0), vec![]),
        (build_rock(0.8, 1.0), build_rock(1.0, 1.0), vec![Kind::MissingCollision]),
        (build_empty_mesh(), build_rock(0.02, 1.0), vec![Kind::MissingCollision]),
        (build_empty_mesh(), build_rock(1.0, 0.3), vec![]),
    ] {
        let level = Level::new(
            &[(build_room().0, Role::Both), (collision_mesh, Role::Collision), (visual_mesh, Role::Visual)],
            &Y_UP_METERS,
        );
        let report = run_level(level, make_scene()).report.runs.remove(0);
        assert_eq!(warning_and_error_kinds(&report), expected);
        assert!(expected.iter().all(|&kind| expect_single_finding(&report, kind).objects[0].starts_with("rock")));
    }
}

#[test]
fn guessed_start_avoids_a_pit() {
    let mut blocks = Blocks::default();
    blocks.add_floor([-3.5, 3.5], [-3.5, 3.5], &[([-2.0, 2.0], [-2.0, 2.0])]).add_pit(
        "pit",
        [-2.0, 2.0],
        3.0,
        [-2.0, 2.0],
    );
    let run = run_level(build_level(&blocks), Scene { starts: Vec::new(), ..make_scene() });
    assert_close(run.scene.starts[0].0[1], 0.0, 0.01);
}

#[test]
fn guessed_start_prefers_a_room_to_its_larger_roof() {
    let mut blocks = build_room();
    blocks.add_box("roof", [-9.0, 9.0], [6.0, 6.2], [-9.0, 9.0]).add_box(
        "foundation",
        [-20.0, 20.0],
        [-9.0, -5.0],
        [-20.0, 20.0],
    );
    let run = run_level(build_level(&blocks), Scene::for_level("test.obj"));
    assert_close(run.report.runs[0].area_m2, 9.4 * 9.4, 0.15);
    assert_contains(&run.report.notes[0], "guessed: --start");
    assert!(!run.report.other_starts.is_empty());
}

#[test]
fn box_agent_wider_than_tall_finds_missing_collision() {
    let visual_mesh = Blocks::default().add_box("rock", [-1.0, 1.0], [0.0, 1.0], [-1.0, 1.0]).0.clone();
    let [radius, height, step] = [0.5, 0.8, 0.2].map(Some);
    let shape = Some(crate::collision::Shape::Box);
    let agents = vec![AgentSettings { shape, radius, height, step, ..Default::default() }];
    let run = run_level(
        Level::new(&[(build_room().0, Role::Both), (visual_mesh, Role::Visual)], &Y_UP_METERS),
        Scene { agents, ..make_scene() },
    );
    assert_eq!(warning_and_error_kinds(&run.report.runs[0]), [Kind::MissingCollision]);
}
