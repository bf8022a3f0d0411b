//! The faces, edges and vertices of the convex hull of a few points, in double precision.

use super::vector::Point;

/// A set of input points, with bit `i` for the point at index `i`.
type PointMask = u128;

/// A point within this distance of a plane is on it.
const PLANE_TOLERANCE: f64 = 1e-7;

struct Face {
    /// The unit normal, which points outward.
    normal: Point,
    points: PointMask,
}

/// An edge of a hull, with the normals of the two faces that meet there.
pub(crate) struct HullEdge {
    pub ends: [Point; 2],
    pub normals: [Point; 2],
}

/// A convex polyhedron that has volume.
pub(crate) struct ConvexHull {
    pub vertices: Vec<Point>,
    pub edges: Vec<HullEdge>,
    pub face_normals: Vec<Point>,
}

impl ConvexHull {
    /// The largest number of input points. Every triple of them is tested, which is exact for thin hulls too.
    pub const MAX_POINT_COUNT: usize = PointMask::BITS as usize;

    /// Returns `None` if `points` are coplanar, not finite, or more than [`Self::MAX_POINT_COUNT`].
    pub fn new(points: &[Point]) -> Option<Self> {
        if points.len() > Self::MAX_POINT_COUNT || !points.iter().all(|point| point.is_finite()) {
            return None;
        }
        let faces = find_faces(points);
        let mut edges = Vec::new();
        let mut vertices = Vec::new();
        for (index, face) in faces.iter().enumerate() {
            for other in &faces[..index] {
                let Some(ends) = find_shared_edge(points, face, other) else { continue };
                edges.push(HullEdge { ends, normals: [face.normal, other.normal] });
                for end in ends {
                    if !vertices.contains(&end) {
                        vertices.push(end);
                    }
                }
            }
        }
        // Coplanar points give one face, and so no edge.
        let face_normals = faces.iter().map(|face| face.normal).collect();
        (!edges.is_empty()).then_some(Self { vertices, edges, face_normals })
    }

    /// Iterates over the edges that form the outline as seen from above.
    pub fn iter_outline(&self) -> impl Iterator<Item = [Point; 2]> {
        let faces_up = |normal: Point| normal.z > PLANE_TOLERANCE;
        let outline = self.edges.iter().filter(move |edge| faces_up(edge.normals[0]) != faces_up(edge.normals[1]));
        outline.map(|edge| edge.ends)
    }
}

fn find_faces(points: &[Point]) -> Vec<Face> {
    let mut faces: Vec<Face> = Vec::new();
    for third in 0..points.len() {
        for second in 0..third {
            for first in 0..second {
                let triple: PointMask = 1 << first | 1 << second | 1 << third;
                if let Some(face) = find_supporting_face(points, [first, second, third].map(|index| points[index]))
                    && faces.iter().all(|known| known.points & triple != triple)
                {
                    faces.push(face);
                }
            }
        }
    }
    faces
}

/// Returns the face through three points, unless they are collinear or have points on both sides.
fn find_supporting_face(points: &[Point], [a, b, c]: [Point; 3]) -> Option<Face> {
    let area_normal = (b - a).cross(c - a);
    if area_normal.length() <= PLANE_TOLERANCE * a.distance(b).max(a.distance(c)) {
        return None;
    }
    let normal = area_normal.try_normalize()?;
    let mut mask: PointMask = 0;
    let mut inner_side = None;
    for (index, &point) in points.iter().enumerate() {
        let distance = normal.dot(point - a);
        if distance.abs() <= PLANE_TOLERANCE {
            mask |= 1 << index;
        } else if *inner_side.get_or_insert(distance.signum()) != distance.signum() {
            return None;
        }
    }
    Some(Face { normal: normal * -inner_side.unwrap_or(1.0), points: mask })
}

fn find_shared_edge(points: &[Point], a: &Face, b: &Face) -> Option<[Point; 2]> {
    let mask = a.points & b.points;
    if mask.count_ones() < 2 {
        return None;
    }
    let direction = a.normal.cross(b.normal);
    let shared = (0..points.len()).filter(|index| mask >> index & 1 == 1).map(|index| points[index]);
    let compare = |a: &Point, b: &Point| direction.dot(*a - *b).total_cmp(&0.0);
    let ends = [shared.clone().min_by(compare)?, shared.max_by(compare)?];
    (ends[0].distance(ends[1]) > PLANE_TOLERANCE).then_some(ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pyramid_ignores_interior_collinear_and_repeated_points() {
        let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0], [1.0, 1.0, 1.0]];
        let redundant = [[1.0, 0.0, 0.0], [1.0, 1.0, 0.5], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]];
        let hull = ConvexHull::new(&Vec::from_iter(redundant.into_iter().chain(corners).map(Point::from))).unwrap();
        assert_eq!([hull.vertices.len(), hull.edges.len(), hull.face_normals.len()], [5, 8, 5]);
        assert_eq!(hull.iter_outline().map(|[start, end]| start.distance(end)).sum::<f64>(), 8.0);
    }

    #[test]
    fn coplanar_points_have_no_hull() {
        assert!(ConvexHull::new(&[Point::X, Point::Y, Point::Z, Point::X + Point::Y - Point::Z]).is_none());
        assert!(ConvexHull::new(&[]).is_none());
    }
}
