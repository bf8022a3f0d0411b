//! The geometry that a run explores.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::bvh::{RangeBvh, TriangleBvh};
use super::components::Components;
use super::containment::find_enclosing_solid;
use super::mesh::Mesh;
use super::object::{Object, ObjectPart};
use super::role::Role;
use super::triangle_store::{TriangleId, TriangleStore};
use super::welding::weld_meshes;
use crate::geometry::{Aabb3, CoordinateSystem, Point};

/// Triangles in world coordinates (metres, z up), grouped into objects.
///
/// Equal positions are one vertex, and every triangle has an area. A method that takes a [`TriangleId`] panics if it is
/// not an index into [`Self::triangles`].
pub struct Level {
    store: Arc<TriangleStore>,
    objects: Vec<Object>,
    has_one_sided_objects: bool,
    // These are built on first use, because many commands need only some of them.
    solid_bvh: OnceLock<RangeBvh>,
    drawn_bvh: OnceLock<RangeBvh>,
    components: OnceLock<Components>,
}

impl Level {
    /// Merges meshes whose coordinates are in `coordinate_system`. All objects of a mesh get the role that is paired with it.
    pub fn new(meshes: &[(Mesh, Role)], coordinate_system: &CoordinateSystem) -> Self {
        let mut meshes_with_roles = Vec::new();
        for (mesh, role) in meshes {
            let mut mesh = mesh.clone();
            for object in &mut mesh.objects {
                object.role = *role;
            }
            meshes_with_roles.push(mesh);
        }
        Self::from_meshes(&meshes_with_roles, coordinate_system)
    }

    /// Merges meshes whose coordinates are in `coordinate_system`. Objects with the role [`Role::Ignore`] are omitted.
    pub fn from_meshes(meshes: &[Mesh], coordinate_system: &CoordinateSystem) -> Self {
        let (store, objects) = weld_meshes(meshes, coordinate_system);
        Self::from_store(Arc::new(store), objects)
    }

    /// Rebuilds a level from its [`Self::vertices`], [`Self::triangles`] and [`Self::objects`].
    pub(crate) fn from_parts(vertices: Vec<Point>, triangles: Vec<[u32; 3]>, objects: Vec<Object>) -> Self {
        Self::from_store(Arc::new(TriangleStore::new(vertices, triangles)), objects)
    }

    fn from_store(store: Arc<TriangleStore>, objects: Vec<Object>) -> Self {
        Self {
            store,
            has_one_sided_objects: objects.iter().any(|object| object.one_sided),
            objects,
            solid_bvh: OnceLock::new(),
            drawn_bvh: OnceLock::new(),
            components: OnceLock::new(),
        }
    }

    /// Returns a copy in which the objects called `names` are neither solid nor drawn. Triangle ids stay the same.
    pub fn without(&self, names: &[String]) -> Self {
        let names: FxHashSet<&String> = names.iter().collect();
        let mut objects = self.objects.clone();
        for object in objects.iter_mut().filter(|object| names.contains(&object.name)) {
            object.role = Role::Ignore;
        }
        Self::from_store(Arc::clone(&self.store), objects)
    }

    /// The vertex positions.
    pub fn vertices(&self) -> &[Point] {
        &self.store.vertices
    }

    /// The triangles, as indices into [`Self::vertices`], counterclockwise as seen from the front.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.store.triangles
    }

    /// The objects, in the order of their triangles.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The bounding box of all triangles, whatever their role.
    pub fn bounds(&self) -> Aabb3 {
        self.store.bounds
    }

    /// The positions of a triangle's vertices, counterclockwise as seen from the front.
    pub fn triangle_positions(&self, triangle: TriangleId) -> [Point; 3] {
        self.store.positions(triangle)
    }

    /// A triangle's vertex ids in ascending order. Ids depend only on positions, so code that uses this order gives the
    /// same result however a file orders its vertices and triangles.
    pub(crate) fn sorted_vertex_ids(&self, triangle: TriangleId) -> [u32; 3] {
        let [a, b, c] = self.store.triangles[triangle as usize];
        let median = a.min(b).max(a.max(b).min(c));
        [a.min(b).min(c), median, a.max(b).max(c)]
    }

    /// The positions of a triangle's vertices, in the order of [`Self::sorted_vertex_ids`].
    pub(crate) fn sorted_positions(&self, triangle: TriangleId) -> [Point; 3] {
        self.sorted_vertex_ids(triangle).map(|vertex_id| self.store.vertices[vertex_id as usize])
    }

    /// The normal of a triangle's front face, scaled to the triangle's area.
    pub(crate) fn area_normal(&self, triangle: TriangleId) -> Point {
        self.store.compute_area_normal(triangle)
    }

    /// Returns the point of a triangle that is closest to `point`.
    pub(crate) fn find_closest_point(&self, triangle: TriangleId, point: Point) -> Point {
        self.store.find_closest_point(triangle, point)
    }

    /// The index in [`Self::objects`] of the object that contains `triangle`.
    pub fn object_index(&self, triangle: TriangleId) -> usize {
        self.objects.partition_point(|object| object.triangles.end <= triangle)
    }

    fn find_object(&self, triangle: TriangleId) -> &Object {
        &self.objects[self.object_index(triangle)]
    }

    /// The role of the object that contains `triangle`.
    pub fn role(&self, triangle: TriangleId) -> Role {
        self.find_object(triangle).role
    }

    /// Whether any object has `role`.
    pub(crate) fn has_role(&self, role: Role) -> bool {
        self.objects.iter().any(|object| object.role == role)
    }

    /// The area-scaled normal of a triangle that blocks only from the front, or `None` if it blocks from both sides.
    pub(crate) fn one_sided_normal(&self, triangle: TriangleId) -> Option<Point> {
        (self.has_one_sided_objects && self.find_object(triangle).one_sided).then(|| self.area_normal(triangle))
    }

    /// Whether any triangle blocks only from the front.
    pub(crate) fn has_one_sided_triangles(&self) -> bool {
        self.has_one_sided_objects
    }

    fn filter_triangles(&self, role_filter: fn(Role) -> bool) -> impl Iterator<Item = TriangleId> + '_ {
        self.objects.iter().filter(move |object| role_filter(object.role)).flat_map(|object| object.triangles.clone())
    }

    /// The ids of the triangles that block the agent, in ascending order.
    pub fn solid_triangles(&self) -> impl Iterator<Item = TriangleId> + '_ {
        self.filter_triangles(Role::is_solid)
    }

    /// Spatial queries on the triangles that block the agent.
    pub fn solid(&self) -> TriangleBvh<'_> {
        let build = || RangeBvh::new(&self.store, self.solid_triangles());
        TriangleBvh::new(&self.store, self.solid_bvh.get_or_init(build))
    }

    /// Spatial queries on the triangles that a player sees.
    pub fn drawn(&self) -> TriangleBvh<'_> {
        let build = || RangeBvh::new(&self.store, self.filter_triangles(Role::is_drawn));
        TriangleBvh::new(&self.store, self.drawn_bvh.get_or_init(build))
    }

    /// Returns a triangle of the solid that encloses `point`, if there is one. A room or sky box that spans most of the
    /// level does not count as a solid.
    pub(crate) fn find_enclosing_solid(&self, point: Point) -> Option<TriangleId> {
        find_enclosing_solid(self.solid(), self.components(), self.bounds(), point)
    }

    fn components(&self) -> &Components {
        self.components.get_or_init(|| Components::new(&self.store, &self.objects))
    }

    /// An id that the triangles of one connected component of one object share.
    pub(crate) fn component_id(&self, triangle: TriangleId) -> u32 {
        self.components().id(triangle)
    }

    /// The bounding box of the connected component that contains `triangle`.
    pub(crate) fn component_bounds(&self, triangle: TriangleId) -> Aabb3 {
        self.components().bounds(triangle)
    }

    /// The name of the object that contains `triangle`, with the number of its component if the object has several.
    pub(crate) fn format_part_name(&self, triangle: TriangleId) -> String {
        self.components().format_name(self.find_object(triangle), triangle)
    }

    /// Groups `triangles` by connected component. The component with the most entries in `triangles` comes first.
    pub(crate) fn group_into_parts(&self, triangles: impl IntoIterator<Item = TriangleId>) -> Vec<ObjectPart> {
        let mut counted_parts: BTreeMap<u32, (usize, ObjectPart)> = BTreeMap::new();
        for triangle in triangles {
            let new_entry = || (0, ObjectPart { name: self.format_part_name(triangle), bounds: Aabb3::EMPTY });
            let (count, part) = counted_parts.entry(self.component_id(triangle)).or_insert_with(new_entry);
            *count += 1;
            part.bounds = part.bounds.union(&self.store.compute_bounds(triangle));
        }
        let mut sorted_parts: Vec<(usize, ObjectPart)> = counted_parts.into_values().collect();
        sorted_parts.sort_by_key(|&(count, _)| Reverse(count));
        sorted_parts.into_iter().map(|(_, part)| part).collect()
    }
}
