//! Saving a run, resuming from it and querying it.

use std::sync::LazyLock;

use crate::scene::{Expect, Refinement};
use crate::test_support::common::*;
use crate::test_support::poses::for_random_poses;
use crate::{Kind, LevelPoint, Options, Run, Scene};

fn save_and_load(run: &Run) -> Run {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("run.wm"), run.to_bytes()).unwrap();
    Run::load(directory.path()).unwrap()
}

fn run_courtyard() -> Run {
    Run::new(Scene::open("scenes/courtyard/scene.json").unwrap(), &Options::default()).unwrap()
}

fn resume_run(previous_run: &Run, blocks: &Blocks, scene: Scene) -> Run {
    Run::with_level(
        scene,
        build_level(blocks),
        &Options { resume: Some(&save_and_load(previous_run)), ..Options::default() },
    )
    .unwrap()
}

#[test]
fn saved_run_round_trips() {
    let run = run_courtyard();
    let loaded = save_and_load(&run);
    let (old, new) = (&run.coverages[0], &loaded.coverages[0]);
    assert_eq!(loaded.report, run.report);
    assert_eq!((loaded.level.vertices(), loaded.level.triangles()), (run.level.vertices(), run.level.triangles()));
    assert_eq!(
        (&new.polygons, &new.vertex_ids, &new.edge_kinds, &new.walks),
        (&old.polygons, &old.vertex_ids, &old.edge_kinds, &old.walks)
    );
    assert!(old.samples.iter().zip(&new.samples).all(|(a, b)| a.distance(*b) < 1e-5));
    assert!(
        old.traversals
            .iter()
            .zip(&new.traversals)
            .all(|(a, b)| a.end == b.end && a.end_position().distance(b.end_position()) < 1e-5)
    );
    assert!(loaded.queries(None).unwrap().replay(None).iter().all(|route| route.missed.is_none()));
}

static SAVED_COURTYARD: LazyLock<Vec<u8>> = LazyLock::new(|| run_courtyard().to_bytes());

fn get_load_error(bytes: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("run.wm"), bytes).unwrap();
    Run::load(directory.path()).err().expect("loading must fail").to_string()
}

#[test]
fn truncated_saved_run_is_rejected() {
    for length in [20, 30, SAVED_COURTYARD.len() / 2, SAVED_COURTYARD.len() - 1] {
        assert_contains(&get_load_error(&SAVED_COURTYARD[..length]), "cut off or damaged");
    }
}

#[test]
fn corrupted_saved_run_is_rejected() {
    let mut bytes = SAVED_COURTYARD.clone();
    bytes[5000] = !bytes[5000];
    assert_contains(&get_load_error(&bytes), "cut off or damaged");
}

#[test]
fn saved_run_in_a_newer_format_is_rejected() {
    const FORMAT_VERSION_OFFSET: usize = 16;
    let mut bytes = SAVED_COURTYARD.clone();
    bytes[FORMAT_VERSION_OFFSET] = 4;
    assert_contains(&get_load_error(&bytes), "format 4");
}

#[test]
fn file_of_another_type_is_rejected() {
    assert_contains(&get_load_error(b"{}"), "not a saved run");
}

/// The distance computation would not terminate with a negative spacing.
#[test]
fn saved_run_with_a_negative_spacing_is_rejected() {
    let mut run = run_courtyard();
    run.coverages[0].cell_size = -0.5;
    assert_contains(&get_load_error(&run.to_bytes()), "cut off or damaged");
}

#[test]
fn resuming_with_a_new_start_explores_only_new_ground() {
    let (blocks, mut two_start_scene) = (build_two_rooms(0.0), make_scene());
    let west_run = run_level(build_level(&blocks), make_scene());
    two_start_scene.starts.push(LevelPoint([4.0, 0.0, 0.0]));
    let (run, fresh_run) =
        (resume_run(&west_run, &blocks, two_start_scene.clone()), run_level(build_level(&blocks), two_start_scene));
    assert_close(run.coverages[0].area(), 2.0 * 4.3 * 9.4, 0.2);
    assert!(
        run.statistics.drive_count * 10 < fresh_run.statistics.drive_count * 6,
        "{} of {}",
        run.statistics.drive_count,
        fresh_run.statistics.drive_count
    );
}

#[test]
fn resuming_after_a_door_change_matches_a_fresh_run() {
    let mut open = build_two_rooms(1.0);
    open.add_stairs("stairs", [1.0, 3.0], [0.0, 1.0], [2.0, 4.0], 5).add_stairs(
        "stairs",
        [-1.0, -3.0],
        [0.0, 1.0],
        [1.0, 3.0],
        5,
    );
    let mut closed = open.clone();
    closed.add_box("door", [-0.05, 0.05], [0.0, 6.0], [-0.5, 0.5]);
    let check_pose = |pose| {
        let [(open, scene), (closed, _)] = [&open, &closed]
            .map(|blocks| transform_level(blocks, make_scene_with_goal([4.0, 0.0, 0.0], Expect::Reachable), pose));
        for (before, after) in [(&closed, &open), (&open, &closed)] {
            let fresh_run = run_level(build_level(after), scene.clone());
            let run = resume_run(&run_level(build_level(before), scene.clone()), after, scene.clone());
            assert_close(run.coverages[0].area(), fresh_run.coverages[0].area(), 0.03);
            assert_eq!(
                warning_and_error_kinds(&run.report.runs[0]),
                warning_and_error_kinds(&fresh_run.report.runs[0])
            );
            assert!(run.statistics.drive_count * 10 < fresh_run.statistics.drive_count * 8);
        }
    };
    // The identity puts the door on the corner of four tiles.
    check_pose(glam::DAffine3::IDENTITY);
    for_random_poses(8, 20.0, check_pose);
}

#[test]
fn new_start_on_explored_ground_adds_no_polygons() {
    let (previous_run, mut two_start_scene) = (run_level(build_level(&build_room()), make_scene()), make_scene());
    two_start_scene.starts.push(LevelPoint([1.3, 0.0, 0.7]));
    assert_eq!(
        resume_run(&previous_run, &build_room(), two_start_scene).coverages[0].polygons.len(),
        previous_run.coverages[0].polygons.len()
    );
}

#[test]
fn resuming_with_another_agent_restarts_with_a_note() {
    let agents = vec![crate::scene::AgentSettings { radius: Some(0.5), ..Default::default() }];
    let run = resume_run(
        &run_level(build_level(&build_room()), make_scene()),
        &build_room(),
        Scene { agents, ..make_scene() },
    );
    assert_close(run.coverages[0].area(), 81.0, 0.15);
    assert_contains(&run.report.notes[0], "began afresh");
}

#[test]
fn refinement_adds_samples_only_in_its_box() {
    let blocks = build_room_with_holes(&[([2.0, 3.0], [2.0, 3.0])]);
    let coarse = run_level(build_level(&blocks), make_scene());
    let refine =
        vec![Refinement { min: LevelPoint([-1.99, -1.0, -1.99]), max: LevelPoint([-0.01, 1.0, -0.01]), spacing: 0.1 }];
    let fine = resume_run(&coarse, &blocks, Scene { refine, ..make_scene() });
    assert_eq!(fine.coverages[0].samples.len() - coarse.coverages[0].samples.len(), 20 * 20);
    assert_close(fine.coverages[0].area(), coarse.coverages[0].area(), 1e-3);
    assert_eq!(warning_and_error_kinds(&fine.report.runs[0]), [Kind::FallOut]);
}

const ROOM_CORNER: LevelPoint = LevelPoint([-4.1, 0.0, -3.9]);
const OUTSIDE_ROOM: LevelPoint = LevelPoint([7.0, 0.0, 0.0]);

/// A run of a room with a pit, after saving and loading.
static PIT_RUN: LazyLock<Run> = LazyLock::new(|| {
    let mut blocks = build_room_with_holes(&[([1.0, 3.0], [-1.0, 1.0])]);
    blocks.add_pit("pit", [1.0, 3.0], 1.5, [-1.0, 1.0]);
    save_and_load(&run_level(build_level(&blocks), make_scene()))
});

#[test]
fn route_on_open_ground_is_straight() {
    let route = PIT_RUN.queries(None).unwrap().find_route(Some(ROOM_CORNER), LevelPoint([-1.1, 0.0, 0.1])).unwrap();
    assert_eq!(route.unwrap().distance_m, Some(5.0));
}

#[test]
fn route_takes_a_drop_only_downward() {
    let queries = PIT_RUN.queries(None).unwrap();
    let pit_bottom = LevelPoint([2.0, -1.5, 0.0]);
    assert!(queries.find_route(Some(ROOM_CORNER), pit_bottom).unwrap().is_some());
    assert!(queries.find_route(Some(pit_bottom), ROOM_CORNER).unwrap().is_none());
}

#[test]
fn route_does_not_cross_a_wall() {
    assert!(PIT_RUN.queries(None).unwrap().find_route(None, OUTSIDE_ROOM).unwrap().is_none());
}

#[test]
fn route_from_unreached_ground_is_an_error() {
    let error = PIT_RUN.queries(None).unwrap().find_route(Some(OUTSIDE_ROOM), ROOM_CORNER).unwrap_err();
    assert_contains(&error.to_string(), "not on reached ground");
}

#[test]
fn distances_are_euclidean_on_open_ground() {
    let run = run_level(build_level(&build_room()), make_scene());
    let (distances, coverage) = (run.queries(None).unwrap().compute_distances(None).unwrap(), &run.coverages[0]);
    for (sample, position) in (0..).zip(&coverage.samples) {
        let straight_distance = position.distance([-4.0, 0.0, 0.0].into());
        assert_close(distances.distance_to(sample), straight_distance, 0.02 + straight_distance * 0.01);
    }
}

#[test]
fn distance_from_two_starts_is_that_to_the_nearer() {
    let starts = [[-4.0, 0.0, -3.0], [-4.0, 0.0, 3.5]];
    let run = run_level(build_level(&build_room()), Scene { starts: starts.map(LevelPoint).into(), ..make_scene() });
    let distances = run.queries(None).unwrap().compute_distances(None).unwrap();
    for (sample, position) in (0..).zip(&run.coverages[0].samples) {
        let straight_distance = starts
            .map(|start| position.distance(Y_UP_METERS.to_world(LevelPoint(start))))
            .into_iter()
            .fold(f64::MAX, f64::min);
        assert_close(distances.distance_to(sample), straight_distance, 0.02 + straight_distance * 0.02);
    }
}

#[test]
fn run_saved_in_format_1_loads() {
    let run = Run::load("tests/fixtures/format-1.wm").unwrap();
    assert_eq!((run.level.triangles().len(), run.level.objects().len()), (1560, 19));
    assert_close(run.coverages[0].area(), 568.4, 0.1);
    assert_eq!(
        warning_and_error_kinds(&run.report.runs[0]),
        [Kind::Forbidden, Kind::Unreachable, Kind::Trap, Kind::FallOut]
    );
    assert_eq!(run.queries(None).unwrap().replay(None).iter().filter(|route| route.missed.is_none()).count(), 6);
    let diff = crate::Diff::new(&run, &run).unwrap();
    assert!(diff.report.runs[0].regions.is_empty());
}

#[test]
fn run_saved_in_format_2_loads() {
    let run = Run::load("tests/fixtures/format-2.wm").unwrap();
    assert_close(run.coverages[0].area(), 602.2, 0.1);
    assert_eq!(warning_and_error_kinds(&run.report.runs[0]).len(), 3);
    assert!(run.coverages[0].traversals.iter().any(|traversal| traversal.kind.jump_difficulty().is_some()));
    assert!(run.queries(None).unwrap().replay(None).iter().all(|route| route.missed.is_none()));
}

#[test]
fn replay_detects_a_blocked_route() {
    let mut run =
        run_level(build_level(&build_two_rooms(1.0)), make_scene_with_goal([4.0, 0.0, 0.0], Expect::Reachable));
    run.level = build_level(&build_two_rooms(0.0));
    let (goal, end_position) = run.queries(None).unwrap().replay(Some("goal"))[0].missed.unwrap();
    assert_eq!(goal, LevelPoint([4.0, 0.0, 0.0]));
    assert_close(end_position.0[0], -0.4, 0.01);
}

#[test]
fn evicting_tiles_does_not_change_the_coverage() {
    // A long detour leads back over the first tiles, and drops into them.
    let mut blocks = Blocks::default();
    blocks.add_floor([-5.0, 120.0], [-5.0, 5.0], &[]).add_ramp("ramp", [100.0, 110.0], -1.0, [3.0, 0.0], [0.0, 3.0]);
    blocks.add_box("bridge", [-3.0, 100.0], [2.8, 3.0], [0.0, 3.0]);
    let (level, agent) = (build_level(&blocks), crate::scene::Agent::default());
    let factory = crate::controller::BuiltinMoverFactory::new(&level, &agent);
    let [without_eviction, with_eviction] = [usize::MAX, 0].map(|max_polygon_count| {
        let mut explorer = crate::explore::Explorer::new(&make_scene(), &agent, &factory, &factory);
        explorer.eviction_threshold = max_polygon_count;
        let (coverage, regions) = explorer.explore(&[glam::DVec3::new(-4.0, 0.0, 0.0)]).unwrap().finish();
        (coverage.polygons.len(), (coverage.area() * 100.0).round(), regions.region_count())
    });
    assert_eq!(with_eviction, without_eviction);
    assert!(without_eviction.1 > 160_000.0);
}
