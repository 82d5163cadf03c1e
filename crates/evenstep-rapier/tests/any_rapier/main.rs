//! What must hold with each of the three rapiers. The other two crates run `suite` too.

mod suite;

use evenstep_rapier as physics;
