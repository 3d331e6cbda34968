//! Runs an experiment as a library, with a predictor of your own, and reads its results:
//!
//!     cargo run --release --example own_predictor

use idlegrid::{Catalog, Error, Experiment, Forecast, Predictor, Samples, Source, UserError};
use serde_json::json;

/// A machine goes down as often as it has so far.
#[derive(Clone)]
struct OwnRecord;

impl Predictor for OwnRecord {
    fn predict(&mut self, samples: &Samples) -> Result<Forecast, UserError> {
        let hazard = |machine| {
            let began_up = || (1..samples.count()).filter(move |&ago| samples.is_up(machine, ago));
            let outages = began_up().filter(|&ago| !samples.stayed_up(machine, ago - 1)).count();
            vec![outages as f64 / (began_up().count() + 1) as f64]
        };
        Ok(Forecast::Hazards(samples.machines().map(hazard).collect()))
    }
}

fn main() -> Result<(), Error> {
    let predictors = ["none", "jaccard", "own-record"];
    let scenario = json!({
        "experiment": { "replications": 20 },
        "trace": { "model": "microsoft", "machines": 40 },
        "workload": { "tasks": 80, "work": { "lognormal": { "median": "6h", "sigma": 0.6 } } },
        "scheduler": { "policies": ["max-min"] },
        "prediction": { "predictors": predictors },
    });
    let catalog = Catalog::new().predictor("own-record", || OwnRecord);
    let scenario = Source::value(&scenario)?.load(&catalog)?;
    let results = Experiment::new(scenario)?.run("output/own-predictor")?;
    for predictor in predictors {
        let runs = results.runs().filter(|run| run.predictor() == predictor);
        let failures: f64 = runs.filter_map(|run| run.number("failures")).sum();
        println!("{predictor}: {failures} failures in all");
    }
    println!("The report is output/own-predictor/report.html");
    Ok(())
}
