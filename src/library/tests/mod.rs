//! Tests of the jobs that only the command reaches, with catalogs that no command has.

mod formats;
mod studies;
