//! What `--check` does in the `action` and `platformer` examples: a bot plays with no window, and the run is proved.

use evenstep::{Error, Game, Input, JudderMeter, Result, Scene, Simulation, Verify};
use std::time::Duration;

/// A game with a node called "hero" and one called "camera", and a bot that wins it.
pub struct Check<I> {
    pub build: fn() -> Result<Simulation<I>>,
    /// Sets the input for the next step. It reads only the state, so it does the same at any frame rate.
    pub bot: fn(&Simulation<I>) -> Result<I>,
    pub steps: u64,
    pub goal: &'static str,
    pub is_reached: fn(&Scene) -> bool,
}

impl<I: Input> Game<I> for &Check<I> {
    fn before_step(&mut self, sim: &mut Simulation<I>) -> Result {
        *sim.input_mut() = (self.bot)(sim)?;
        Ok(())
    }
}

fn report(holds: bool, claim: &str) -> Result {
    println!("{}: {claim}", if holds { "ok" } else { "FAILED" });
    if holds { Ok(()) } else { Err(Error::Other("the check failed.".to_owned())) }
}

impl<I: Input> Check<I> {
    /// Each proof comes with a twin, which shows that it can fail.
    pub fn run(&self) -> Result {
        let (smooth, is_reached) = self.film(true)?;
        report(is_reached, self.goal)?;
        report(smooth == 0.0, &format!("{:.1}% of the hero's and the camera's frames are held", 100.0 * smooth))?;
        let (stepped, _) = self.film(false)?;
        report(stepped > 0.5, &format!("without interpolation, {:.0}% are", 100.0 * stepped))?;

        let verify = |verify: Verify| verify.run_game(|| (self.build)().map(|sim| (sim, self)));
        let verdict = verify(Verify::steps(self.steps))?;
        report(verdict.is_identical(), &verdict.to_string())?;
        report(!verify(Verify::steps(20).nudge(10, "hero"))?.is_identical(), "a nudge of the hero is caught")
    }

    /// Plays at 240 fps. Gives the largest share of held frames, and whether the goal was reached.
    fn film(mut self: &Self, interpolate: bool) -> Result<(f64, bool)> {
        const FRAME: Duration = Duration::from_nanos(4_166_667);
        let mut sim = (self.build)()?;
        sim.set_interpolation(interpolate);
        let watched = ["hero", "camera"].into_iter().filter_map(|name| sim.find(name));
        let mut meters: Vec<_> = watched.map(|node| (node, JudderMeter::new())).collect();
        let (mut wall_time, mut is_reached) = (0.0, false);
        while sim.steps() < self.steps {
            sim.begin_frame(FRAME);
            wall_time += FRAME.as_secs_f64();
            // Frames are shorter than steps, so none has two.
            let has_stepped = sim.take_due_step();
            if has_stepped {
                self.before_step(&mut sim)?;
                sim.step();
                is_reached |= (self.is_reached)(&sim);
            }
            sim.draw().errors().first().cloned().map_or(Ok(()), Err)?;
            let frame = sim.frame();
            let smooth_time = sim.time() - (1.0 - sim.clock().alpha().get()) * sim.rate().dt();
            for (node, meter) in &mut meters {
                if let Some(pose) = sim.world_transform(*node).filter(|_| has_stepped) {
                    meter.step(sim.time(), pose.position(), frame.is_cut(*node))?;
                }
                meter.frame(wall_time, smooth_time, frame.pose(*node).ok_or(Error::StaleNode(*node))?.position())?;
            }
        }
        let judders: Vec<_> = meters.iter().map(|(_, meter)| meter.judder()).collect();
        let have_moved = judders.len() == 2 && judders.iter().all(|judder| judder.moving_frames > 0);
        Ok((judders.iter().map(|judder| judder.held_share).fold(0.0, f64::max), is_reached && have_moved))
    }
}
