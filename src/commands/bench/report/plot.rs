//! Draws time against size as SVG, on logarithmic axes, where any power of the size is a line.
//!
//! A solution's worst shape is a line, and its other shapes are faint dots.

use quick_xml::escape::escape;

use super::terminal::label;
use super::{GrowthReport, PointReport, ProblemBench};
use crate::commands::bench::curve::Ending;
use crate::model::units::show_millis;
use crate::report::style::{memory, short_number};

const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 320.0;
/// The room for the labels of the axes, and at the other two edges.
const LEFT: f64 = 66.0;
const BOTTOM: f64 = 42.0;
const EDGE: f64 = 26.0;
const MOST_TICKS: usize = 7;
const LEAST_MS: f64 = 0.1;
/// `page.css` has this many colours for solutions.
const COLOURS: usize = 6;

/// The powers of ten at its two ends, and where those lie in the picture.
struct Axis {
    powers: [i32; 2],
    ends: [f64; 2],
}

impl Axis {
    fn around(values: &[f64], ends: [f64; 2]) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let greatest = values.iter().copied().fold(least, f64::max);
        let low = least.log10().floor() as i32;
        let high = (greatest.log10().ceil() as i32).max(low + 1);
        Self {
            powers: [low, high],
            ends,
        }
    }

    fn place(&self, value: f64) -> f64 {
        let [low, high] = self.powers.map(f64::from);
        let share = (value.log10() - low) / (high - low);
        let [start, end] = self.ends;
        ((start + share * (end - start)) * 10.0).round() / 10.0
    }

    fn ticks(&self) -> impl Iterator<Item = i32> {
        let [low, high] = self.powers;
        (low..=high).step_by(((high - low) as usize).div_ceil(MOST_TICKS))
    }
}

/// There is none unless some solution was run on growing inputs.
pub fn figure(problem: &ProblemBench) -> Option<String> {
    let mut series = Vec::new();
    let mut limits = Vec::new();
    for solution in &problem.solutions {
        if let Some(growth) = solution.growth.as_ref().filter(|it| !it.points.is_empty()) {
            series.push((label(problem, &solution.name), growth));
            limits.push(problem.time_limit_ms * solution.time_factor.unwrap_or(1.0));
        }
    }
    if series.is_empty() {
        return None;
    }
    limits.sort_by(f64::total_cmp);
    limits.dedup();
    let points = || series.iter().flat_map(|(_, growth)| &growth.points);
    let sizes = Vec::from_iter(points().map(|point| point.size));
    let times = points()
        .map(|point| point.cpu_ms)
        .chain(limits.iter().copied());
    let times = Vec::from_iter(times.map(|ms| ms.max(LEAST_MS)));
    let x = Axis::around(&sizes, [LEFT, WIDTH - EDGE]);
    let y = Axis::around(&times, [HEIGHT - BOTTOM, EDGE]);

    let mut svg = grid(&x, &y);
    for limit in limits {
        let (at, shown) = (y.place(limit.max(LEAST_MS)), show_millis(limit));
        svg += &format!(
            "<g class=\"limit\"><path d=\"M{LEFT} {at}H{}\"/><text x=\"{LEFT}\" y=\"{at}\" dx=\"6\" dy=\"-9\">limit {shown}</text></g>\n",
            x.ends[1]
        );
    }
    let mut legend = String::new();
    for (index, (name, growth)) in series.iter().enumerate() {
        let colour = format!("colour{}", index % COLOURS);
        svg += &format!(
            "<g class=\"{colour}\">\n{}</g>\n",
            curve(name, growth, &x, &y)
        );
        legend += &format!("<span><b class=\"{colour}\">●</b> {}</span>", escape(*name));
    }
    Some(format!(
        "<figure><svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"Time against size\">\n{svg}</svg>\n\
         <figcaption class=\"title\">{legend}</figcaption>\n\
         <p class=\"faint\">Lines are the worst shapes, faint dots the others. ○ stopped early, ✕ failed.</p></figure>\n"
    ))
}

fn grid(x: &Axis, y: &Axis) -> String {
    let ([left, right], [bottom, top]) = (x.ends, y.ends);
    let mut svg = String::from("<g class=\"grid\">\n");
    for power in x.ticks() {
        let at = x.place(10_f64.powi(power));
        let number = short_number(&format!("1{}", "0".repeat(power as usize)));
        svg += &format!(
            "<path d=\"M{at} {top}V{bottom}\"/><text x=\"{at}\" y=\"{bottom}\" dy=\"16\" text-anchor=\"middle\">{number}</text>\n"
        );
    }
    for ms in y.ticks().map(|power| 10_f64.powi(power)) {
        let (at, time) = (y.place(ms), show_millis(ms));
        svg += &format!(
            "<path d=\"M{left} {at}H{right}\"/><text x=\"{left}\" y=\"{at}\" dx=\"-6\" dy=\"4\" text-anchor=\"end\">{time}</text>\n"
        );
    }
    let middle = (left + right) / 2.0;
    svg + &format!(
        "<text x=\"{middle}\" y=\"{HEIGHT}\" dy=\"-6\" text-anchor=\"middle\">size of the input</text></g>\n"
    )
}

fn curve(name: &str, growth: &GrowthReport, x: &Axis, y: &Axis) -> String {
    let mut line = String::new();
    let mut marks = String::new();
    for point in &growth.points {
        let (across, up) = (x.place(point.size), y.place(point.cpu_ms.max(LEAST_MS)));
        if point.worst && point.ending == Ending::Passed {
            line += &format!("{across},{up} ");
        }
        let mark = match point.ending {
            Ending::Passed => "<circle r=\"3.5\"/>",
            Ending::Stopped => "<circle r=\"3.5\" class=\"open\"/>",
            _ => "<path d=\"M-5-5L5 5M-5 5L5-5\"/>",
        };
        let title = escape(tooltip(name, point));
        let class = if point.worst { "worst" } else { "other" };
        marks += &format!(
            "<g class=\"{class}\" transform=\"translate({across} {up})\"><title>{title}</title>{mark}</g>\n"
        );
    }
    format!("<polyline points=\"{line}\"/>\n{marks}")
}

fn tooltip(name: &str, point: &PointReport) -> String {
    let ending = match point.ending {
        Ending::Passed => "took",
        Ending::Stopped => "was stopped after",
        _ => "failed after",
    };
    let (shape, sizes) = (point.shape, &point.sizes);
    let (time, memory) = (show_millis(point.cpu_ms), memory(point.memory_kib));
    format!("{name} on {sizes} ({shape}) {ending} {time}, in {memory}")
}
