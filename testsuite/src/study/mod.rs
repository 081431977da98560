//! Tests of what minicc has for teaching: the page, the stages as text, the course and the labs.

mod browser;
mod course;
mod labs;
mod page;
mod stages;

use crate::harness::Harness;
use libtest_mimic::Trial;
use std::sync::Arc;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    [page::trials, stages::trials, course::trials, labs::trials]
        .iter()
        .flat_map(|trials| trials(harness))
        .collect()
}
