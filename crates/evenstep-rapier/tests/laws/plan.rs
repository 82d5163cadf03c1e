//! A random game as plain data, which proptest makes and shrinks.

use proptest::prelude::*;
use proptest::{collection::vec, option, sample::select};

/// An enum of features, with the list of them all.
macro_rules! features {
    ($(#[$doc:meta])* $name:ident: $($variant:ident)+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }
    };
}

features! {
    /// What moves a node.
    Role: Still Motion MoveTo Path Trajectory Remote Wall
        Follow Orbit LookAt FirstPerson Framing Group Rail Director
        Ball FastBall Platform Jointed Multibody Vehicle Walker Sensor
}

features! {
    /// What else a node has, or is.
    Trait: Local Child Shake Channel Lens Zoom Shot Avoid Confiner Listener
        Cubic Unblended Untracked FreeCamera Launched Scaled Stretched Mirrored
}

features! {
    /// Something that is done, in a step or between two.
    Verb: Teleport Warp WarpMany WarpAll Correct Reparent Despawn Linger Respawn
        Toggle Handover Write Retarget Promote Trauma Impulse Refocus Rate
        Packet Kick Tie Untie Cloth Reblend WriteMany Rebuild
        Hold Release Stop Order Aim LockOn Room HitStop SlowMotion NewLevel
}

features! {
    /// What only the host can do, between steps.
    HostVerb: Look Override Track Pause
}

/// Three small numbers, which each role and verb reads in its own way.
pub type Numbers = [i8; 3];

/// Actors refer to each other by number, which wraps round the cast.
#[derive(Clone, Debug)]
pub struct Actor {
    pub role: Role,
    pub traits: Vec<Trait>,
    pub parent: usize,
    pub target: usize,
    pub place: Numbers,
    pub numbers: Numbers,
    /// Each bit switches on one option of the role.
    pub options: u8,
}

impl Actor {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn option(&self, bit: u8) -> bool {
        self.options >> bit & 1 == 1
    }

    pub fn set_option(&mut self, bit: u8, is_on: bool) {
        self.options = self.options & !(1 << bit) | u8::from(is_on) << bit;
    }

    pub fn is_body(&self) -> bool {
        use Role::*;
        matches!(self.role, Ball | FastBall | Platform | Jointed | Multibody | Vehicle | Walker | Sensor)
    }

    /// A body is part of the shared world, so its node is never local.
    pub fn is_local(&self) -> bool {
        !self.is_body() && (self.has(Trait::Local) || self.has(Trait::FreeCamera))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Act<V = Verb> {
    pub verb: V,
    pub who: usize,
    pub other: usize,
    pub numbers: Numbers,
}

/// An act with its moment: between steps, or at one of the ten named priorities.
#[derive(Clone, Copy, Debug)]
pub struct Cue {
    pub priority: Option<usize>,
    pub act: Act,
}

/// One step, with what leads up to it.
#[derive(Clone, Debug, Default)]
pub struct Beat {
    /// The frames that are drawn before anything is done.
    pub wait: u8,
    pub host: Vec<Act<HostVerb>>,
    pub cues: Vec<Cue>,
    /// What a run that guesses wrong does in place of `cues`.
    pub guesses: Vec<Cue>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub cast: Vec<Actor>,
    pub beats: Vec<Beat>,
    /// The beat at which a law does what is special to it.
    pub when: usize,
    /// How many steps it goes back, if it does.
    pub depth: usize,
    /// Whom it does that to, and how.
    pub special: Cue,
}

impl Plan {
    /// The beats that a law goes back over.
    pub fn window(&self) -> std::ops::Range<usize> {
        let end = 1 + self.when % self.beats.len();
        end.saturating_sub(self.depth)..end
    }

    /// Whether a cue of either script, from beat `from` on, has this verb.
    pub fn has(&self, verb: Verb, from: usize) -> bool {
        self.beats[from..].iter().flat_map(|beat| beat.cues.iter().chain(&beat.guesses)).any(|cue| cue.act.verb == verb)
    }

    /// Whom an act is done to. One that needs a rare part goes to the next actor that has it.
    pub fn first_fit(&self, act: &Act) -> usize {
        let fits = |actor: &Actor| match act.verb {
            Verb::Order => actor.role == Role::Walker,
            Verb::Aim | Verb::LockOn => actor.role == Role::Orbit,
            Verb::Room => actor.has(Trait::Confiner),
            _ => true,
        };
        (act.who..act.who + self.cast.len()).find(|&number| fits(self.actor(number))).unwrap_or(act.who)
    }

    pub fn actor(&self, number: usize) -> &Actor {
        &self.cast[number % self.cast.len()]
    }

    /// The name of an actor's node.
    pub fn name(&self, number: usize) -> String {
        format!("n{}", number % self.cast.len())
    }

    pub fn without_look_in(&self, beats: std::ops::Range<usize>) -> Self {
        let mut plan = self.clone();
        plan.beats[beats].iter_mut().for_each(|beat| beat.host.retain(|act| act.verb != HostVerb::Look));
        plan
    }
}

fn numbers() -> impl Strategy<Value = Numbers> {
    [-6..=6_i8, -6..=6_i8, -6..=6_i8]
}

fn act<V: Copy + std::fmt::Debug>(verbs: &'static [V]) -> impl Strategy<Value = Act<V>> {
    let parts = (select(verbs), 0..8_usize, 0..8_usize, numbers());
    parts.prop_map(|(verb, who, other, numbers)| Act { verb, who, other, numbers })
}

fn cue() -> impl Strategy<Value = Cue> {
    (option::weighted(0.6, 0..10_usize), act(Verb::ALL)).prop_map(|(priority, act)| Cue { priority, act })
}

fn actor() -> impl Strategy<Value = Actor> {
    // These three only matter in company, so they come more often.
    let common = select(&[Trait::Local, Trait::Child, Trait::Shot][..]);
    let traits = vec(prop_oneof![2 => select(Trait::ALL), 1 => common], 0..4);
    let parts = (select(Role::ALL), traits, 0..8_usize, 0..8_usize, numbers(), numbers(), 0..64_u8);
    parts.prop_map(|(role, traits, parent, target, place, numbers, options)| Actor {
        role,
        traits,
        parent,
        target,
        place,
        numbers,
        options,
    })
}

fn beat() -> impl Strategy<Value = Beat> {
    let parts = (0..3_u8, vec(act(HostVerb::ALL), 0..3), vec(cue(), 0..3), vec(cue(), 0..3));
    parts.prop_map(|(wait, host, cues, guesses)| Beat { wait, host, cues, guesses })
}

pub fn plan() -> impl Strategy<Value = Plan> {
    let parts = (vec(actor(), 1..=8), vec(beat(), 1..=16), 0..16_usize, 1..6_usize, cue());
    parts.prop_map(|(cast, beats, when, depth, special)| Plan { cast, beats, when, depth, special })
}

/// One line for each actor and each act, since a shrunk plan is mostly empty lists.
impl std::fmt::Display for Plan {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (number, actor) in self.cast.iter().enumerate() {
            writeln!(out, "n{number}: {actor:?}")?;
        }
        for (number, beat) in self.beats.iter().enumerate() {
            let lines = beat.host.iter().map(|act| format!("host {act:?}"));
            let lines = lines.chain(beat.cues.iter().map(|cue| format!("true {cue:?}")));
            for line in lines.chain(beat.guesses.iter().map(|cue| format!("guess {cue:?}"))) {
                writeln!(out, "beat {number}, after {} frames: {line}", beat.wait)?;
            }
        }
        write!(out, "{} beats, window {:?}, special {:?}", self.beats.len(), self.window(), self.special)
    }
}
