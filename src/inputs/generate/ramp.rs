//! Inputs of one shape that grow from the smallest to the largest that a spec allows.
//!
//! What grows is each count and length, all by the same amount until it meets its bound. An input
//! can also grow by its values, which is the only way for one such as a single `n`.

use super::style::{Request, is_parent, leaves_less};
use crate::inputs::cover::Coverage;
use crate::inputs::expr::Interval;
use crate::inputs::format::{Field, Format};
use crate::inputs::lookahead::MAX_OPEN_REPEATS;
use crate::inputs::spec::VariableKind;
use crate::model::Shape;

/// Those that are most often a solution's worst come early, as does `equal` before its special cases.
#[rustfmt::skip]
const SHAPES: [Shape; Shape::ALL.len()] = [
    Shape::Random, Shape::Path, Shape::Star, Shape::Sorted, Shape::Reversed,
    Shape::Equal, Shape::Max, Shape::Min, Shape::Extremes, Shape::Mixed,
];
/// Where one count leaves less for another, a seed makes the first small, large, or in between.
const SEEDS: [u64; 3] = [3, 1, 2];

/// One way for an input to grow. Its steps count from 1.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub shape: Shape,
    /// Whether its values grow, while its counts stay as small as they can be.
    pub grows_values: bool,
    pub last_step: i128,
    seed: u64,
    is_lopsided: bool,
}

/// How large one of the things that grow is in an input.
#[derive(Clone, PartialEq)]
pub struct Size {
    pub name: String,
    pub value: i128,
    /// The most that the spec allows, if it is a count and has a bound.
    pub bound: Option<i128>,
}

impl Ramp {
    pub fn request(&self, step: i128) -> Request {
        let mut request = Request::largest(self.seed, self.shape);
        request.is_lopsided = self.is_lopsided;
        if self.grows_values {
            request.size = 0;
            request.magnitude = step - 1;
        } else {
            request.size = step - 1;
        }
        request
    }
}

impl Format {
    /// The ways in which its inputs can grow. The first is the most ordinary, and the last starts at
    /// the smallest input of all.
    pub fn ramps(&self) -> Vec<Ramp> {
        let counts = self.growing_fields(false);
        if counts.is_empty() {
            let shapes = [Shape::Max, Shape::Random, Shape::Extremes];
            return shapes.map(|shape| self.ramp(shape, true)).into();
        }
        let has_graph = self.structures.iter().any(|it| it.kind.is_graph())
            || self.fields().iter().any(|field| is_parent(self, field));
        let mut ramps = Vec::new();
        for shape in SHAPES {
            if has_graph || !matches!(shape, Shape::Path | Shape::Star) {
                ramps.push(self.ramp(shape, false));
            }
        }
        // Sliding one thing along another of the same length takes only one step. With the least
        // values, the two also match all the way.
        if counts.len() > 1 {
            ramps.push(Ramp {
                is_lopsided: true,
                ..self.ramp(Shape::Min, false)
            });
        }
        if counts.iter().any(|field| leaves_less(self, field)) {
            for &seed in &SEEDS[1..] {
                for shape in [Shape::Random, Shape::Equal] {
                    let ramp = self.ramp(shape, false);
                    ramps.push(Ramp { seed, ..ramp });
                }
            }
        }
        if !self.growing_fields(true).is_empty() {
            ramps.push(self.ramp(Shape::Max, true));
        }
        ramps
    }

    fn ramp(&self, shape: Shape, grows_values: bool) -> Ramp {
        let mut widest = 0;
        for field in self.growing_fields(grows_values) {
            let mut range = field.range;
            if self.is_unbounded(field) {
                range.high = range.clamp(super::USUAL_OPEN_REPEATS);
            }
            let range = match &field.size {
                Some(size) => size.range(&|_| range),
                None => Interval::new(range.low / self.unit(field), range.high / self.unit(field)),
            };
            widest = widest.max(range.high.saturating_sub(range.clamp(0)));
        }
        Ramp {
            shape,
            grows_values,
            last_step: widest.saturating_add(1),
            seed: SEEDS[0],
            is_lopsided: false,
        }
    }

    /// The greatest value of each thing that grows on `ramp`, in an input that covers `coverage`.
    pub fn sizes(&self, ramp: &Ramp, coverage: &Coverage) -> Vec<Size> {
        let mut sizes: Vec<Size> = Vec::new();
        for field in self.growing_fields(ramp.grows_values) {
            let name = self.spec.variables[field.variable].quantity();
            let reached = coverage.ranges[field.variable];
            if !reached.is_empty() && sizes.iter().all(|size| size.name != name) {
                let value = reached.high / self.unit(field);
                let is_bounded = !ramp.grows_values && !self.is_unbounded(field);
                let bound = is_bounded.then_some(field.range.high);
                sizes.push(Size { name, value, bound });
            }
        }
        sizes
    }

    /// The counts, or else the other numbers. One that has a single value does not grow.
    fn growing_fields(&self, grows_values: bool) -> Vec<&Field> {
        let mut fields = self.fields();
        fields.retain(|field| {
            field.size.is_none() == grows_values && field.range.low < field.range.high
        });
        fields
    }

    /// Whether it counts the rounds of a `repeat until` that no constraint limits.
    fn is_unbounded(&self, field: &Field) -> bool {
        let is_count = self.spec.variables[field.variable].kind == VariableKind::Internal;
        is_count && field.range.high == MAX_OPEN_REPEATS
    }

    fn unit(&self, field: &Field) -> i128 {
        10_i128.pow(self.spec.variables[field.variable].decimals)
    }
}
