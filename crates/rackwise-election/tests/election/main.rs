//! The protocols against their promises, and the checker against a plain search and known faults.

mod adversaries;
mod checker;
mod protocols;
