use super::series::{Bucket, Series, Span, join};
use crate::failure::{Failure, Result};
use plotters::coord::Shift;
use plotters::prelude::*;

/// Blue and orange, which differ for every kind of colour vision.
const WAYS: [(&str, RGBColor); 2] =
    [("with interpolation", RGBColor(0, 102, 204)), ("without", RGBColor(230, 120, 20))];
const INK: RGBColor = RGBColor(60, 60, 60);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

struct Chart<'a> {
    title: &'a str,
    unit: &'a str,
    buckets: &'a [Bucket],
    /// A bucket's values, with interpolation or without.
    value: &'a dyn Fn(&Bucket, usize) -> Span,
    /// Whether there is a line for each way of drawing, and not one for both.
    both_ways: bool,
    dots: bool,
}

fn extent(spans: impl Iterator<Item = Span>) -> [f64; 2] {
    spans.fold(None, join).unwrap_or_default()
}

fn padded([least, most]: [f64; 2], below: f64, above: f64) -> std::ops::Range<f64> {
    let size = (most - least).max(1e-3).max(1e-6 * most.abs());
    least - below * size..most + above * size
}

impl Chart<'_> {
    fn draw(&self, area: &Area<'_>) -> Drawn {
        let times = padded(extent(self.buckets.iter().map(|bucket| Some([bucket.time; 2]))), 0.01, 0.01);
        let spans = self.buckets.iter().flat_map(|bucket| [0, 1].map(|way| (self.value)(bucket, way)));
        // Frame times are shown from zero, or a nanosecond of rounding would fill the chart.
        let values = padded(extent(spans.chain([(!self.both_ways).then_some([0.0; 2])])), 0.05, 0.6);
        let mut chart = ChartBuilder::on(area)
            .caption(self.title, ("sans-serif", 20).into_font().color(&INK))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(64)
            .build_cartesian_2d(times, values.clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("seconds")
            .y_desc(self.unit)
            .x_labels(6)
            .y_labels(6)
            .max_light_lines(0)
            .bold_line_style(INK.mix(0.1));
        mesh.label_style(("sans-serif", 15).into_font().color(&INK)).draw()?;
        for way in (0..1 + usize::from(self.both_ways)).rev() {
            let (label, colour) = if self.both_ways { WAYS[way] } else { ("", INK) };
            let style = colour.stroke_width(if way == 0 { 2 } else { 1 });
            // A line stops at a frame that is left out, and is not drawn across a cut.
            let joined = |a: &Bucket, b: &Bucket| !a.cut && !b.cut && (self.value)(a, way).is_some();
            for stretch in self.buckets.chunk_by(joined).filter(|stretch| !stretch[0].cut || !self.both_ways) {
                let points = stretch.iter().flat_map(|bucket| {
                    (self.value)(bucket, way).into_iter().flatten().map(|value| (bucket.time, value))
                });
                chart.draw_series(LineSeries::new(points, style.filled()).point_size(if self.dots { 2 } else { 0 }))?;
            }
            if self.both_ways {
                let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(3));
                chart.draw_series(LineSeries::new([], style))?.label(label).legend(key);
            }
        }
        let cuts = self.buckets.iter().filter(|bucket| bucket.cut);
        if cuts.clone().next().is_some() {
            let marks = cuts
                .map(|bucket| PathElement::new([(bucket.time, values.start), (bucket.time, values.end)], RED.mix(0.8)));
            chart
                .draw_series(marks)?
                .label("cut")
                .legend(|(x, y)| PathElement::new([(x + 9, y - 6), (x + 9, y + 6)], RED));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE.mix(0.8))
            .label_font(("sans-serif", 15))
            .draw()
    }
}

/// Position along the axis that it changes most on, and speed.
fn motion(buckets: &[Bucket], dots: bool, areas: &[Area<'_>]) -> Drawn {
    let reach = |axis: usize| extent(buckets.iter().map(|bucket| bucket.positions[0][axis]));
    let axis = (0..3).max_by(|&a, &b| (reach(a)[1] - reach(a)[0]).total_cmp(&(reach(b)[1] - reach(b)[0]))).unwrap_or(0);
    let unit = format!("{}, metres", ["x", "y", "z"][axis]);
    let position = Chart {
        title: "Drawn position",
        unit: &unit,
        buckets,
        value: &|bucket, way| bucket.positions[way][axis],
        both_ways: true,
        dots,
    };
    position.draw(&areas[0])?;
    Chart { title: "Drawn speed", unit: "metres a second", value: &|bucket, way| bucket.speeds[way], ..position }
        .draw(&areas[1])
}

fn svg(height: u32, draw: impl FnOnce(&Area<'_>) -> Drawn) -> Result<String> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, (960, height)).into_drawing_area();
    let drawn = area.fill(&WHITE).and_then(|()| draw(&area)).and_then(|()| area.present());
    drop(area);
    drawn.map(|()| text).map_err(|error| Failure::Arguments(format!("the chart could not be drawn: {error}.")))
}

/// A few dozen frames, one dot each.
pub fn close_up(series: &Series) -> Result<String> {
    svg(340, |area| motion(&series.close_up(), true, &area.split_evenly((1, 2))))
}

pub(super) fn whole_run(series: &Series) -> Result<String> {
    svg(840, |area| {
        let areas = area.split_evenly((3, 1));
        motion(&series.buckets, false, &areas)?;
        let value = |bucket: &Bucket, _| bucket.frame_time.map(|span| span.map(|seconds| 1000.0 * seconds));
        Chart {
            title: "Frame time",
            unit: "milliseconds",
            buckets: &series.buckets,
            value: &value,
            both_ways: false,
            dots: false,
        }
        .draw(&areas[2])
    })
}
