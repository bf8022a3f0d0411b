//! The contents of map images and of the HTML page.

use glam::DVec2;
use serde_json::Value;

use crate::external::AbortReason;
use crate::output::{FileGroup, OutputDirectory};
use crate::report::image::{MapRenderer, render_coverage_map, render_graph_map};
use crate::report::{Outputs, write_folder};
use crate::results::FindingReport;
use crate::scene::{Expect, Gate};
use crate::test_support::common::*;
use crate::test_support::images::decode_png;
use crate::{LevelPoint, Run, Scene};

const OTHER_LAYER_COLOR: [u8; 3] = [214, 228, 237];

fn render_coverage_svg(run: &Run, run_index: usize) -> String {
    render_coverage_map(&MapRenderer::new(&run.queries_at(run_index))).to_svg()
}

/// Returns the HTML page of a run that stopped early for a reason that contains markup.
fn render_incomplete_page() -> String {
    let directory = tempfile::tempdir().unwrap();
    let mut run = run_level(build_level(&build_room()), make_scene());
    run.report.incomplete = Some(AbortReason { reason: "<time> ran out".into(), is_failure: false });
    write_folder(&run, directory.path(), Outputs::default()).unwrap();
    std::fs::read_to_string(directory.path().join("report.html")).unwrap()
}

#[test]
fn incomplete_run_has_an_alert_without_scripts() {
    let html = render_incomplete_page();
    let alert = extract_between(&html, "<p class=\"alert\">", "</p>");
    assert_contains(alert, "incomplete: it stopped because &lt;time&gt; ran out");
}

#[test]
fn incomplete_run_has_an_alert_in_the_page_data() {
    let html = render_incomplete_page();
    let data: Value = serde_json::from_str(extract_between(&html, "id=\"page\">", "</script>")).unwrap();
    assert_eq!(data["verdict"], "incomplete");
    assert_contains(data["alerts"][0].as_str().unwrap(), "because <time> ran out");
}

#[test]
fn coverage_map_names_the_held_keys() {
    let mut blocks = build_two_rooms(1.0);
    blocks.add_box("door", [-0.05, 0.05], [0.0, 6.0], [-0.5, 0.5]);
    let gate = Gate { name: "door".into(), opened_by: "key".into(), without: vec!["door".into()], ..Gate::default() };
    let targets = vec![make_target("key", [-3.0, 0.0, 3.0], Expect::Reachable)];
    let run = run_level(build_level(&blocks), Scene { targets, gates: vec![gate], ..make_scene() });
    assert_contains(&render_coverage_svg(&run, 0), "player before any key reaches 4");
    assert_contains(&render_coverage_svg(&run, 1), "player (with key) reaches 8");
}

#[test]
fn badges_near_the_map_edge_stay_inside_the_map() {
    const FINDING_COUNT: u32 = 48;
    /// In the SVG's units, which are half pixels.
    const BADGE_RADIUS: f64 = 25.0;
    let mut run = run_level(build_level(&build_room_with_holes(&[([1.0, 2.0], [1.0, 2.0])])), make_scene());
    let findings = &mut run.report.runs[0].findings;
    let template = findings.remove(0);
    // Three rings of 16 findings each, from just inside the map to outside it.
    *findings = (0..FINDING_COUNT)
        .map(|index| (index, DVec2::from_angle(f64::from(index % 16) * 0.4) * (5.8 + f64::from(index / 16))))
        .map(|(index, position)| FindingReport {
            group: index.to_string(),
            at: LevelPoint([position.x, 0.0, position.y]),
            ..template.clone()
        })
        .collect();

    let svg = render_coverage_svg(&run, 0);
    let read_attribute =
        |tag: &str, name: &str| extract_between(tag, &format!(" {name}=\""), "\"").parse::<f64>().unwrap();
    let map = extract_between(&svg, "<image", "href");
    let circles = svg.split("<circle").skip(1);
    let badges: Vec<&str> =
        circles.filter(|tag| read_attribute(tag, "r") == BADGE_RADIUS).take(FINDING_COUNT as usize).collect();
    assert_eq!(badges.len(), FINDING_COUNT as usize);
    for badge in badges {
        for [center, start, size] in [["cx", "x", "width"], ["cy", "y", "height"]] {
            let offset = read_attribute(badge, center) - read_attribute(map, start);
            let allowed_offsets = BADGE_RADIUS..=read_attribute(map, size) - BADGE_RADIUS;
            assert!(allowed_offsets.contains(&offset), "{center} has offset {offset} in <image{map}>");
        }
    }
}

#[test]
fn graph_map_of_a_large_level_omits_interior_edges() {
    let mut blocks = Blocks::default();
    blocks.add_floor([-50.0, 50.0], [-50.0, 50.0], &[]).add_walls("wall", [-50.0, 50.0], [0.0, 3.0], [-50.0, 50.0]);
    let run = run_level(build_level(&blocks), make_scene());
    let svg = render_graph_map(&MapRenderer::new(&run.queries_at(0))).to_svg();
    assert_contains(&svg, "edges are too many");
    assert_contains(&svg, "two-way edge on an outline");
    assert!(svg.len() < 1_000_000, "the SVG has {} bytes", svg.len());
}

#[test]
fn upper_layer_visible_in_the_lower_panel_is_not_drawn_as_unreached() {
    let mut blocks = build_room();
    blocks.add_stairs("stairs", [-3.0, 0.0], [0.0, 2.4], [-5.0, -3.0], 12);
    blocks.add_box("deck", [0.0, 5.0], [0.0, 2.4], [-5.0, -1.0]);
    blocks.add_box("bridge", [0.0, 5.0], [2.2, 2.4], [-1.0, 5.0]);
    let run = run_level(build_level(&blocks), make_scene());
    let rows = decode_png(render_coverage_map(&MapRenderer::new(&run.queries_at(0))).to_png());
    let lower_panel_pixels = rows.iter().flat_map(|row| &row[..row.len() / 2]);
    // The deck is a fifth of the room, and the room fills most of a panel that is 600 pixels wide.
    assert!(lower_panel_pixels.filter(|&&pixel| pixel == OTHER_LAYER_COLOR).count() > 30_000);
}

#[test]
fn copying_a_report_copies_its_tiles() {
    let directory = tempfile::tempdir().unwrap();
    let (output_directory, copy_directory) = (directory.path().join("out"), directory.path().join("copy"));
    let outputs = Outputs { pictures: false, tiles: true, ..Outputs::default() };
    write_folder(&run_level(build_level(&build_room()), make_scene()), &output_directory, outputs).unwrap();
    OutputDirectory::open(&output_directory).unwrap().copy_group(FileGroup::Run, &copy_directory).unwrap();
    assert!(read_directory_files(&copy_directory) == read_directory_files(&output_directory));
    assert!(copy_directory.join("map-tiles/top/0/0/0.png").exists());
}
