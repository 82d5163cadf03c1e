//! What the charts need of a run, in memory that does not grow with its length.

/// One frame. Each pair is with interpolation, then without.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    pub time: f64,
    pub frame_time: f64,
    pub positions: [Option<[f64; 3]>; 2],
    pub speeds: [Option<f64>; 2],
    pub cut: bool,
}

/// The least and the most of some values.
pub type Span = Option<[f64; 2]>;

pub fn join(a: Span, b: Span) -> Span {
    a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).or(a).or(b)
}

/// A run of frames.
#[derive(Clone, Copy, Debug)]
pub struct Bucket {
    pub time: f64,
    pub frame_time: Span,
    pub positions: [[Span; 3]; 2],
    pub speeds: [Span; 2],
    pub cut: bool,
}

impl Bucket {
    fn of(point: &Point) -> Self {
        let span = |value: Option<f64>| value.map(|value| [value; 2]);
        Self {
            time: point.time,
            frame_time: span(Some(point.frame_time)),
            positions: point
                .positions
                .map(|position| [0, 1, 2].map(|axis| span(position.map(|position| position[axis])))),
            speeds: point.speeds.map(span),
            cut: point.cut,
        }
    }

    fn and(self, later: Self) -> Self {
        Self {
            time: self.time,
            frame_time: join(self.frame_time, later.frame_time),
            positions: [0, 1]
                .map(|way| [0, 1, 2].map(|axis| join(self.positions[way][axis], later.positions[way][axis]))),
            speeds: [0, 1].map(|way| join(self.speeds[way], later.speeds[way])),
            cut: self.cut || later.cut,
        }
    }
}

#[derive(Debug, Default)]
pub struct Series {
    /// The whole run. Each bucket has `2^doublings` frames.
    pub buckets: Vec<Bucket>,
    doublings: u32,
    pub frames: u64,
    pub cuts: u64,
    /// The stretch of frames in which the node went furthest, and the stretch being filled.
    busiest: Vec<Point>,
    filling: Vec<Point>,
}

fn distance(points: &[Point]) -> f64 {
    points.iter().filter_map(|point| Some(point.speeds[0]? * point.frame_time)).sum()
}

impl Series {
    const MOST_BUCKETS: usize = 1600;
    const CLOSE_UP: usize = 48;

    pub fn add(&mut self, point: Point) {
        if self.frames == (Self::MOST_BUCKETS as u64) << self.doublings {
            self.buckets = self.buckets.chunks_exact(2).map(|pair| pair[0].and(pair[1])).collect();
            self.doublings += 1;
        }
        match self.buckets.last_mut().filter(|_| !self.frames.is_multiple_of(1 << self.doublings)) {
            Some(last) => *last = last.and(Bucket::of(&point)),
            None => self.buckets.push(Bucket::of(&point)),
        }
        self.frames += 1;
        self.cuts += u64::from(point.cut);
        if point.speeds[0].is_none() || self.filling.len() == Self::CLOSE_UP {
            if distance(&self.filling) > distance(&self.busiest) {
                std::mem::swap(&mut self.filling, &mut self.busiest);
            }
            self.filling.clear();
        }
        self.filling.extend(point.speeds[0].map(|_| point));
    }

    /// The close-up, a frame to a bucket.
    pub fn close_up(&self) -> Vec<Bucket> {
        if distance(&self.filling) > distance(&self.busiest) { &self.filling } else { &self.busiest }
            .iter()
            .map(Bucket::of)
            .collect()
    }
}
