//! A bad network between one client and the server.

use crate::Outcome;
use crate::game::{FRAME, bind};
use evenstep::Random;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

const DELAY: Duration = Duration::from_millis(100);
const JITTER: Duration = Duration::from_millis(30);
const LOSS: f64 = 0.05;

/// Passes packets both ways: late, out of order, or not at all.
pub struct Relay {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    random: Random,
    now: Duration,
    /// Each packet on its way, with when it is due and where it goes.
    in_flight: Vec<(Duration, SocketAddr, Vec<u8>)>,
    pub sent: u32,
    pub lost: u32,
}

impl Relay {
    pub fn new(server: SocketAddr, seed: u64) -> Outcome<Self> {
        let (socket, random) = (bind()?, Random::new(seed));
        socket.set_nonblocking(true)?;
        Ok(Self { socket, server, client: None, random, now: Duration::ZERO, in_flight: Vec::new(), sent: 0, lost: 0 })
    }

    /// What the client takes to be the server's address.
    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub fn frame(&mut self) -> Outcome {
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            if from != self.server {
                self.client = Some(from);
            }
            let to = if from == self.server { self.client } else { Some(self.server) };
            self.sent += 1;
            let due = self.now + DELAY + JITTER.mul_f64(self.random.unit());
            match to.filter(|_| self.random.unit() >= LOSS) {
                Some(to) => self.in_flight.push((due, to, buffer[..length].to_vec())),
                None => self.lost += 1,
            }
        }
        self.now += FRAME;
        for (_, to, packet) in self.in_flight.extract_if(.., |&mut (due, ..)| due <= self.now) {
            self.socket.send_to(&packet, to)?;
        }
        Ok(())
    }
}
