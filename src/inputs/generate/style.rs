//! Decides where in its range each value of one input is to lie.
//!
//! A [`Request`] names a shape for the whole input, and a [`Style`] spells that out for each
//! variable. It is only ever a wish: where a constraint refuses it, the value is drawn at random.

use crate::inputs::expr::{Interval, LIMIT, Slot};
use crate::inputs::format::{Field, Format, Step, Test, fields_in, flatten};
use crate::inputs::random::{Random, at_fraction};
use crate::inputs::spec::VariableKind;
use crate::model::Shape;
use crate::model::units::MIB;

/// After this many dead ends, the shape itself is taken to be in the way.
const STARTS_IN_SHAPE: u64 = 6;

/// Which input to make.
#[derive(Clone)]
pub struct Request {
    pub seed: u64,
    pub shape: Shape,
    /// By how much a count may exceed the least that is allowed.
    pub size: i128,
    /// How far any other value may be from the simplest that is allowed.
    pub magnitude: i128,
    /// Whether counts are as large as they may be, and not random.
    pub is_full: bool,
    /// Whether every count but the first may exceed the least by only half of `size`.
    pub is_lopsided: bool,
    /// Counts are lowered until the input fits in this.
    pub max_bytes: u64,
    pub(in crate::inputs) aim: Option<Aim>,
}

/// Variables that are to be at one end of their whole range, whatever else is asked.
#[derive(Clone)]
pub(in crate::inputs) struct Aim {
    pub variables: Vec<Slot>,
    pub pick: Pick,
}

impl Request {
    /// No limit is set on the input but the spec's own.
    pub fn new(seed: u64, shape: Shape) -> Self {
        Self {
            seed,
            shape,
            size: LIMIT,
            magnitude: LIMIT,
            is_full: false,
            is_lopsided: false,
            max_bytes: 256 * MIB,
            aim: None,
        }
    }

    /// As large as the spec allows, unless that is more than any statement would mean. One that
    /// bounds `t` and `q`, but not the sum of `q`, allows gigabytes.
    pub fn largest(seed: u64, shape: Shape) -> Self {
        Self {
            is_full: true,
            max_bytes: 32 * MIB,
            ..Self::new(seed, shape)
        }
    }

    /// After many dead ends, allows a little more, since no input may be as small as was asked.
    pub(super) fn loosen(&mut self, start: u64) {
        if start >= 2 * STARTS_IN_SHAPE {
            self.size = LIMIT.min(self.size + 1);
            self.magnitude = LIMIT.min(2 * self.magnitude + 1);
        }
    }

    /// The input that a search for a failure tries at `seed`.
    ///
    /// In each thousand seeds, the first hundred grow quickly, for a short search. Most of the rest
    /// grow again, slowly, and the last are one input of each shape at full size.
    pub fn for_search(seed: u64) -> Self {
        const QUICK: usize = 100;
        const SLOW: usize = 1000 - QUICK - Shape::ALL.len();

        let step = (seed.saturating_sub(1) % 1000) as usize;
        match step.checked_sub(QUICK) {
            None => Self::growing(seed, step, QUICK),
            Some(later @ ..SLOW) => Self::growing(seed, later, SLOW),
            Some(later) => Self::largest(seed, Shape::ALL[later - SLOW]),
        }
    }

    /// One of `count` inputs that go from the smallest to a hundred elements, in any shape.
    pub fn growing(seed: u64, step: usize, count: usize) -> Self {
        const SIZES: [i128; 12] = [1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 30, 100];

        let size = SIZES[step * SIZES.len() / count];
        let mut random = Random::new(!seed);
        let between = 10_i128.pow(random.pick(&[2, 3, 5, 7]));
        let magnitudes = [size + 1, 2 * size + 3, between, LIMIT];
        let shapes = [Shape::Random, Shape::Mixed, random.pick(&Shape::ALL)];
        Self {
            size,
            magnitude: random.pick(&magnitudes[..if size == 1 { 2 } else { 4 }]),
            ..Self::new(seed, random.pick(&shapes))
        }
    }
}

/// How the values of one variable lie in their range.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::inputs) enum Pick {
    #[default]
    Random,
    Low,
    High,
    /// Each is at one end or the other.
    Ends,
    Equal,
    Rising,
    Falling,
}

const PICKS: [Pick; 7] = [
    Pick::Random,
    Pick::Low,
    Pick::High,
    Pick::Ends,
    Pick::Equal,
    Pick::Rising,
    Pick::Falling,
];

pub struct Style {
    pub shape: Shape,
    pub max_bytes: u64,
    pub(super) variables: Vec<VariableStyle>,
    /// How many times its even share of a sum one round may take. Random values take half on average.
    pub share_factor: i128,
    /// A fraction that chooses the alternative of an `either` that is taken most often, if any is.
    favourite: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct VariableStyle {
    pub pick: Pick,
    /// As [`Request::size`] or [`Request::magnitude`].
    pub reach: i128,
    /// How far above the low end it stays, in case that end is what led to a dead end.
    pub margin: i128,
    /// How far along its range its latest value was.
    pub fraction: u64,
    /// For a text, how its letters lie in their class, and how many of those are used.
    letters: Pick,
    alphabet: usize,
}

impl Style {
    /// `start` counts the dead ends so far.
    pub fn choose(format: &Format, request: &Request, start: u64, random: &mut Random) -> Self {
        let shape = if start < STARTS_IN_SHAPE {
            request.shape
        } else {
            Shape::Mixed
        };
        let is_full = request.is_full && start < 2 * STARTS_IN_SHAPE;
        let mut variables = vec![VariableStyle::default(); format.spec.variables.len()];
        let fields = format.fields();
        let first_count = fields
            .iter()
            .find(|it| it.size.is_some())
            .map(|it| it.variable);
        for field in &fields {
            let slot = field.variable;
            let letters = pick_for(format, field, shape, random);
            let unit = 10_i128.pow(format.spec.variables[slot].decimals);
            let mut own = VariableStyle {
                pick: letters,
                reach: request.magnitude.saturating_mul(unit),
                margin: 0,
                fraction: random.fraction(),
                letters,
                alphabet: request.magnitude.clamp(1, 256) as usize,
            };
            if field.size.is_some() {
                let is_halved = request.is_lopsided && first_count != Some(slot);
                own.reach = request.size / if is_halved { 2 } else { 1 };
                own.pick = match shape {
                    _ if is_full => Pick::High,
                    Shape::Min | Shape::Max => letters,
                    Shape::Mixed => {
                        random.pick(&[Pick::Random, Pick::Random, Pick::Low, Pick::High])
                    }
                    _ => Pick::Random,
                };
                // One row, one column and a square are all as large as a grid gets.
                if is_full && leaves_less(format, field) {
                    let share = [0, LIMIT, field.range.high.max(0).isqrt()];
                    own.reach = own.reach.min(share[(request.seed % 3) as usize]);
                }
            }
            if let Some(aim) = &request.aim
                && aim.variables.contains(&slot)
            {
                own.pick = aim.pick;
                own.reach = if start < STARTS_IN_SHAPE {
                    LIMIT
                } else {
                    own.reach
                };
            }
            // No look-ahead finds that `u != v` needs two vertices.
            if start > 0 && fields.iter().any(|other| other.is_bounded_by(slot)) {
                own.margin = random.below(start as usize + 1) as i128;
            }
            variables[slot] = own;
        }
        let fills_sums = is_full || shape == Shape::Max || request.aim.is_some();
        let has_favourite = shape == Shape::Mixed && random.one_in(2);
        Self {
            shape,
            max_bytes: request.max_bytes,
            variables,
            share_factor: if fills_sums { 1 } else { 2 },
            favourite: has_favourite.then(|| random.fraction()),
        }
    }

    pub fn branch(&self, count: usize, random: &mut Random) -> usize {
        match self.favourite {
            Some(fraction) if !random.one_in(4) => {
                at_fraction(Interval::new(0, count as i128 - 1), fraction) as usize
            }
            _ => random.below(count),
        }
    }
}

impl VariableStyle {
    /// A text that has been refused is drawn at random, from more and more letters.
    pub fn after(mut self, tries: u32) -> Self {
        if tries > 0 {
            self.letters = Pick::Random;
            self.alphabet += tries as usize / 4;
        }
        self
    }

    /// Which of a pattern's alternatives to take. Only some of them may be long.
    pub fn alternative(mut self, count: usize, random: &mut Random) -> usize {
        let is_steady = matches!(self.letters, Pick::Low | Pick::High | Pick::Equal);
        let pick = if is_steady && self.pick != Pick::High {
            self.letters
        } else {
            Pick::Random
        };
        let all = Interval::new(0, count as i128 - 1);
        pick.choose(all, &mut self.fraction, Place::default(), random) as usize
    }

    pub fn add_letters(
        mut self,
        text: &mut Vec<u8>,
        class: &[u8],
        count: usize,
        random: &mut Random,
    ) {
        let used = &class[..class.len().min(self.alphabet)];
        if self.letters == Pick::Random {
            return text.extend((0..count).map(|_| random.pick(used)));
        }
        let all = Interval::new(0, used.len() as i128 - 1);
        for at in 0..count {
            let place = Place::of(at as u64, count as u64);
            let chosen = self.letters.choose(all, &mut self.fraction, place, random);
            text.push(used[chosen as usize]);
        }
    }
}

/// A round of a repeat, or a letter of a text: its index from 0, and how many come after it.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub index: usize,
    pub later: u64,
}

impl Place {
    pub fn of(index: u64, count: u64) -> Self {
        Self {
            index: index as usize,
            later: count - index - 1,
        }
    }
}

impl Pick {
    /// `fraction` is how far along the range the value before was.
    #[inline(always)]
    pub(super) fn choose(
        self,
        range: Interval,
        fraction: &mut u64,
        place: Place,
        random: &mut Random,
    ) -> i128 {
        match self {
            Self::Random => random.within(range),
            Self::Low => range.low,
            Self::High => range.high,
            Self::Ends => random.pick(&[range.low, range.high]),
            Self::Equal => at_fraction(range, *fraction),
            Self::Rising | Self::Falling => {
                // Each step is as long on average as the gap between sorted random values would be.
                let before = if place.index == 0 { 0 } else { *fraction };
                let longest = (u64::MAX - before) / (place.later + 2) * 2;
                *fraction = before + random.within(Interval::new(0, longest.into())) as u64;
                let is_rising = self == Self::Rising;
                at_fraction(range, if is_rising { *fraction } else { !*fraction })
            }
        }
    }
}

fn pick_for(format: &Format, field: &Field, shape: Shape, random: &mut Random) -> Pick {
    match shape {
        Shape::Min => Pick::Low,
        Shape::Max => Pick::High,
        Shape::Extremes => Pick::Ends,
        Shape::Equal => Pick::Equal,
        Shape::Sorted => Pick::Rising,
        Shape::Reversed => Pick::Falling,
        Shape::Path if is_parent(format, field) => Pick::High,
        Shape::Star if is_parent(format, field) => Pick::Low,
        Shape::Mixed if random.one_in(2) => random.pick(&PICKS),
        Shape::Random | Shape::Path | Shape::Star | Shape::Mixed => Pick::Random,
    }
}

/// A list in which each value is at most its own position gives the parents in a tree.
pub(super) fn is_parent(format: &Format, field: &Field) -> bool {
    let mut variables = format.spec.variables.iter().enumerate();
    variables.any(|(slot, it)| it.kind == VariableKind::Index && field.is_bounded_by(slot))
}

/// Whether a later size must be smaller the larger this one is, as under `n * m <= 10^6`, or as the
/// size of each test must be under a sum.
pub(super) fn leaves_less(format: &Format, field: &Field) -> bool {
    let slot = field.variable;
    let has_size = |steps: &[Step]| fields_in(steps).iter().any(|it| it.size.is_some());
    let shares_a_sum = flatten(&format.steps).into_iter().any(|step| {
        matches!(step, Step::Repeat(it) if it.count.mentions(slot) && !it.shares.is_empty() && has_size(&it.body))
    });
    let falls = |test: &Test| {
        let with = |own: i128| {
            test.expr()
                .range(&|it| Interval::point(if it == slot { own } else { 1 }))
        };
        !matches!(test, Test::AtLeast(_))
            && with(field.range.high).high < with(field.range.low).high
    };
    let mut others = format.fields();
    others.retain(|other| other.variable != slot && other.size.is_some());
    shares_a_sum || others.iter().any(|other| other.limits.iter().any(falls))
}
