//! The mesh that causes a finding, identified so that its instances compare equal in every build.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::checks::Finding;
use crate::geometry::{Aabb3, Point};
use crate::level::{Level, Object, TriangleId};
use crate::scene::Kind;

/// A mesh or a finding that is this wide or more, in meters, belongs to a building or to terrain.
const MAX_PROP_WIDTH: f64 = 10.0;

/// A prop causes a finding if its footprint, plus this margin in meters, spans half of the finding's on each axis.
const PROP_MARGIN: f64 = 0.5;

/// Measures of a mesh are compared in classes that differ by this factor.
const MEASURE_CLASS_RATIO: f64 = 1.02;

/// Added before a measure is quantized, so that round numbers do not lie on a threshold.
const MEASURE_CLASS_OFFSET: f64 = 0.37;

/// Sums over a mesh's triangles that do not depend on its position, its rotation or the order of its triangles.
#[derive(Clone, Copy, Default)]
struct MeshMeasures {
    triangle_count: usize,
    area: f64,
    squared_edge_lengths: f64,
}

impl MeshMeasures {
    fn add_triangle(&mut self, [a, b, c]: [Point; 3]) {
        self.triangle_count += 1;
        self.area += (b - a).cross(c - a).length() / 2.0;
        self.squared_edge_lengths += a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
    }

    /// Formats a key that uniform scaling does not change either.
    fn format_shape_key(&self) -> String {
        format!("{} {}", self.triangle_count, quantize_measure(self.area / self.squared_edge_lengths))
    }
}

struct ObjectMeasures {
    bounds: Aabb3,
    total: MeshMeasures,
    by_component: FxHashMap<u32, MeshMeasures>,
}

impl ObjectMeasures {
    fn new(level: &Level, object: &Object) -> Self {
        let mut measures =
            Self { bounds: Aabb3::EMPTY, total: MeshMeasures::default(), by_component: FxHashMap::default() };
        for triangle in object.triangles.clone() {
            let positions = level.triangle_positions(triangle);
            measures.bounds = measures.bounds.union(&Aabb3::from_points(positions));
            measures.total.add_triangle(positions);
            measures.by_component.entry(level.component_id(triangle)).or_default().add_triangle(positions);
        }
        measures
    }
}

fn quantize_measure(value: f64) -> i64 {
    (value.log(MEASURE_CLASS_RATIO) + MEASURE_CLASS_OFFSET).floor() as i64
}

fn is_prop_sized(bounds: &Aabb3) -> bool {
    bounds.footprint().size().max_element() < MAX_PROP_WIDTH
}

/// Returns the name that `object` has in its file, which its instances may share.
fn get_node_name(object: &Object) -> &str {
    object.path.rsplit('/').next().unwrap_or_default()
}

fn spans_level(level: &Level, bounds: &Aabb3) -> bool {
    bounds.footprint().size().cmpge(level.bounds().footprint().size() / 2.0).all()
}

/// Formats a key that has no measures, so that editing a part of a large `object` does not change it.
fn format_object_key(object: &Object) -> String {
    format!("object\n{}", get_node_name(object))
}

/// Finds the meshes that cause the findings in one level.
pub(super) struct MeshCauseFinder<'a> {
    level: &'a Level,
    measures_by_object: FxHashMap<usize, ObjectMeasures>,
}

impl<'a> MeshCauseFinder<'a> {
    pub fn new(level: &'a Level) -> Self {
        Self { level, measures_by_object: FxHashMap::default() }
    }

    /// Returns a value for [`Finding::cause`], or `None` if no mesh explains `finding`.
    pub fn find_cause(&mut self, finding: &Finding) -> Option<String> {
        // The objects of a `fall_out` are the floor beside the fault, not the fault.
        let is_about_objects =
            finding.subject.is_none() && !finding.kind.is_scene_expectation() && finding.kind != Kind::FallOut;
        if !is_about_objects {
            return None;
        }
        if let Some(triangle) = self.find_prop(finding) {
            return Some(self.format_prop_key(triangle));
        }
        self.find_trapping_object(finding).map(format_object_key)
    }

    /// Finds the large object, such as a rock formation, that forms a small trap. An object that spans the level counts
    /// only for a trap with no room to stand, which is a crease in it.
    fn find_trapping_object(&mut self, finding: &Finding) -> Option<&'a Object> {
        if finding.kind != Kind::Trap || !is_prop_sized(&finding.bounds) {
            return None;
        }
        let level = self.level;
        let mut count_by_object: BTreeMap<usize, usize> = BTreeMap::new();
        for &triangle in &finding.triangles {
            *count_by_object.entry(level.object_index(triangle)).or_default() += 1;
        }
        let candidates = count_by_object.into_iter().filter_map(|(index, count)| {
            let bounds = self.get_measures(index).bounds;
            let is_terrain = spans_level(level, &bounds);
            let is_candidate = if is_terrain { finding.area == Some(0.0) } else { !is_prop_sized(&bounds) };
            is_candidate.then_some((is_terrain, Reverse(count), index))
        });
        candidates.min().map(|(_, _, index)| &level.objects()[index])
    }

    fn get_measures(&mut self, object_index: usize) -> &ObjectMeasures {
        let level = self.level;
        let entry = self.measures_by_object.entry(object_index);
        entry.or_insert_with(|| ObjectMeasures::new(level, &level.objects()[object_index]))
    }

    /// Finds a triangle of the most involved prop-sized component, among the objects that span `finding`.
    fn find_prop(&self, finding: &Finding) -> Option<TriangleId> {
        if !is_prop_sized(&finding.bounds) {
            return None;
        }
        let level = self.level;
        let mut counts_by_component: BTreeMap<u32, (usize, TriangleId)> = BTreeMap::new();
        let mut bounds_by_object: FxHashMap<usize, Aabb3> = FxHashMap::default();
        for &triangle in &finding.triangles {
            let component_bounds = level.component_bounds(triangle);
            if is_prop_sized(&component_bounds) {
                counts_by_component.entry(level.component_id(triangle)).or_insert((0, triangle)).0 += 1;
                let bounds = bounds_by_object.entry(level.object_index(triangle)).or_insert(Aabb3::EMPTY);
                *bounds = bounds.union(&component_bounds);
            }
        }
        let footprint = finding.bounds.footprint();
        let spans_finding = |&(_, triangle): &(usize, TriangleId)| {
            let prop = bounds_by_object[&level.object_index(triangle)].footprint().expanded(PROP_MARGIN);
            (prop.max.min(footprint.max) - prop.min.max(footprint.min)).cmpge(footprint.size() / 2.0).all()
        };
        let candidates = counts_by_component.into_values().filter(spans_finding);
        candidates.min_by_key(|&(count, _)| Reverse(count)).map(|(_, triangle)| triangle)
    }

    fn format_prop_key(&mut self, triangle: TriangleId) -> String {
        let level = self.level;
        let object_index = level.object_index(triangle);
        let object = &level.objects()[object_index];
        let measures = self.get_measures(object_index);
        let name = get_node_name(object);
        if spans_level(level, &measures.bounds) {
            // The object may be the whole level, so only equal components of it are related.
            let component = measures.by_component[&level.component_id(triangle)];
            format!("component\n{name}\n{} {}", component.format_shape_key(), quantize_measure(component.area))
        } else if is_prop_sized(&measures.bounds) {
            // Editors number the copies of a prop, as in `tree.001` and `Tree (2)`.
            let letters: String = name.chars().filter(|character| character.is_alphabetic()).collect();
            format!("instance\n{letters}\n{}", measures.total.format_shape_key())
        } else {
            // Props that are merged into one object, such as scattered rocks.
            format_object_key(object)
        }
    }
}
