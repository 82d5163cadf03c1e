//! An authoritative server and two clients, in three processes, on renet over loopback UDP with seeded delay, jitter
//! and loss. Each client predicts its own player, plays the rest by the server's clock, and shoots at a moving target.
//!
//! It prints what it has measured, and fails if that misses a goal. Its one argument is the network's seed.
//!
//! Time is virtual: the server lets each client draw one frame at a time, so a minute of play takes a few seconds.

mod client;
mod game;
mod relay;
mod server;

use client::Experience;
use game::{FRAME, SECONDS};
use relay::Relay;
use server::Server;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A client's process, which draws a frame for each byte that it is sent, and answers with one.
struct ClientProcess(Child);

impl ClientProcess {
    fn start(player: usize, relay: &Relay) -> Outcome<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["client", &player.to_string(), &relay.address()?.to_string()]);
        Ok(Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?))
    }

    fn run_frame(&mut self) -> Outcome {
        self.0.stdin.as_mut().ok_or("a client has no input")?.write_all(&[0])?;
        Ok(self.0.stdout.as_mut().ok_or("a client has no output")?.read_exact(&mut [0])?)
    }

    /// Closes its input, which ends it.
    fn finish(self) -> Outcome<Experience> {
        Ok(postcard::from_bytes(&self.0.wait_with_output()?.stdout)?)
    }
}

fn run_client(player: usize, server: std::net::SocketAddr) -> Outcome {
    let (mut client, mut out) = (client::Client::connect(player, server)?, std::io::stdout());
    while std::io::stdin().read(&mut [0])? == 1 {
        client.frame()?;
        out.write_all(&[0]).and_then(|()| out.flush())?;
    }
    Ok(out.write_all(&postcard::to_allocvec(&client.experience)?)?)
}

fn run_all(seed: u64) -> Outcome {
    let socket = game::bind()?;
    let mut relays = [Relay::new(socket.local_addr()?, 2 * seed)?, Relay::new(socket.local_addr()?, 2 * seed + 1)?];
    let mut server = Server::new(socket, vec![relays[0].address()?, relays[1].address()?])?;
    let mut clients = [ClientProcess::start(0, &relays[0])?, ClientProcess::start(1, &relays[1])?];
    for _ in 0..(SECONDS / FRAME.as_secs_f64()) as u32 {
        server.frame()?;
        clients.iter_mut().try_for_each(ClientProcess::run_frame)?;
        relays.iter_mut().try_for_each(Relay::frame)?;
    }

    let (lost, sent) = (relays[0].lost + relays[1].lost, relays[0].sent + relays[1].sent);
    println!("network   100 ms each way, 30 ms of jitter; {lost} of {sent} packets lost in {SECONDS} s");
    let mut missed_goals = Vec::new();
    let mut require = |holds: bool, goal: &'static str| missed_goals.extend((!holds).then_some(goal));
    for (player, client) in clients.into_iter().enumerate() {
        let seen = client.finish()?;
        let held = 100.0 * f64::from(seen.held_frames) / f64::from(seen.rival_frames);
        println!(
            "player {player}  input shows after at most {} step ({:.1} ms); {held:.2}% of the rival's frames held; \
             {} rollbacks in {} confirmations",
            seen.most_steps_to_show,
            1000.0 * seen.most_seconds_to_show,
            seen.rollbacks,
            seen.confirmations,
        );
        require(seen.inputs_timed > 10 && seen.most_steps_to_show <= 1, "own input shows within one step");
        require(held < 1.0, "under 1% of a rival's frames are held");
        require((1..=server.gusts).contains(&seen.rollbacks), "only a gust makes a client roll back");
    }
    let shots = &server.shots;
    let worst = shots.iter().map(|shot| shot.off_in_history).fold(0.0, f64::max);
    let misses = shots.iter().filter(|shot| shot.off_at_present > game::TARGET_RADIUS).count();
    println!(
        "shots     {} at a target doing 10 m/s; the worst is {:.1} mm from its centre; without the history {misses} miss",
        shots.len(),
        1000.0 * worst,
    );
    require(shots.len() > 100 && worst < 0.01, "every shot hits within 1 cm");
    require(misses > 0, "shots miss without the history");
    if missed_goals.is_empty() { Ok(()) } else { Err(format!("goals missed: {}", missed_goals.join("; ")).into()) }
}

fn main() -> Outcome {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => run_all(1),
        [seed] => run_all(seed.parse::<u32>().map_err(|_| "the seed must be a whole number")?.into()),
        [role, player, server] if role == "client" => run_client(usize::from(player == "1"), server.parse()?),
        _ => Err("give no arguments, or a seed".into()),
    }
}
