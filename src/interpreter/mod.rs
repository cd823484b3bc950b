//! Names, statements and loops. Commands come as a table, and what an operator does is the driver's affair.

mod command;
mod context;
mod names;
mod procedures;
mod statements;

pub use command::{Arguments, Body, Command, find_command, joined};
pub use context::{Context, Flow, Interpreter, load_script};
pub use names::{Names, mentioned, rebound_type};
pub use procedures::procedure_call;
pub use statements::{check_all, is_branching, run, run_all, run_continuation};
