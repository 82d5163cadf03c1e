//! One reader's side of the picture: its matrices, its last frame, and the last cut that it has been told of.

use super::Matrix;
use super::captured::Captured;
use super::kernel::Canvas;
use super::motion_vectors::LastFrame;
use crate::scene::{Bits, NodeId};
use crate::state::clone_in_place;

#[derive(Debug, Default)]
pub(super) struct Painter {
    canvas: Canvas,
    last_frame: Option<LastFrame>,
    /// The number of the latest jump that a frame has shown.
    seen: u64,
    /// The cuts that the frame is the first to show, in order.
    cuts: Vec<NodeId>,
    /// The blocks that the frame has drawn, and whether every node in them may have changed.
    due: Bits,
    has_redrawn_all: bool,
    /// Whether the canvas was last drawn from other captured poses, whose changes since then are not known.
    is_out_of_touch: bool,
}
clone_in_place!(Painter { canvas, last_frame, seen, cuts, due, has_redrawn_all, is_out_of_touch });

impl Painter {
    /// Prepares to draw the captured poses that `other` has been drawing.
    pub fn take_over(&mut self, other: &Self) {
        self.is_out_of_touch = true;
        if other.last_frame.is_some() {
            self.set_motion_vectors(true);
        }
    }

    pub fn set_motion_vectors(&mut self, keep: bool) {
        self.last_frame = keep.then(|| self.last_frame.take().unwrap_or_default());
    }

    pub fn paint(&mut self, captured: &mut Captured) {
        captured.prepare_to_draw();
        self.has_redrawn_all = captured.changes.take_due(&mut self.due, std::mem::take(&mut self.is_out_of_touch));
        self.canvas.resize(captured.terms.len());
        self.list_cuts(captured);
        if let Some(last_frame) = &mut self.last_frame {
            last_frame.keep(self.canvas.matrices(), captured, self.seen);
        }
        captured.batch(&self.due).draw(&mut self.canvas);
        if let Some(last_frame) = &mut self.last_frame {
            last_frame.finish(self.canvas.matrices(), captured, &self.due, &self.cuts);
        }
        self.seen = self.seen.max(captured.jumps.latest());
    }

    fn list_cuts(&mut self, captured: &Captured) {
        let id = |slot| captured.pairs.id(slot);
        self.cuts.clear();
        if captured.jumps.is_all_cut_since(self.seen) {
            self.cuts.extend((0..captured.source.slots).filter_map(id));
        } else {
            self.cuts.extend(captured.jumps.cut_since(self.seen).filter_map(id));
            self.cuts.sort_unstable();
        }
    }

    pub fn matrices(&self) -> &[Matrix] {
        self.canvas.matrices()
    }

    pub fn previous_matrices(&self) -> Option<&[Matrix]> {
        self.last_frame.as_ref().map(LastFrame::matrices)
    }

    pub fn cuts(&self) -> &[NodeId] {
        &self.cuts
    }

    pub fn due(&self) -> &Bits {
        &self.due
    }

    pub fn has_redrawn_all(&self) -> bool {
        self.has_redrawn_all
    }
}
