//! What results show, in plain sentences.

use super::Scale;
use super::runs::{has_predictors, name_of, p_text};
use super::table::fixed;
use crate::experiments::measure::Measure;
use crate::experiments::runs::{ALPHA, Results, Series};
use crate::experiments::studies::{PredictionStudy, Scored, SelectionStudy, Trial};

pub(crate) fn findings(results: &Results, all: &[Series]) -> Vec<String> {
    let plan = &results.manifest.points[all[0].point];
    let replications = match plan.replications {
        1 => "One replication".to_owned(),
        count => format!("Each of {count} replications"),
    };
    let mut sentences = vec![format!(
        "{replications} ran {} tasks on {} machines ({}).",
        plan.tasks, plan.machines, plan.trace
    )];
    let unfinished: usize = all.iter().map(Series::unfinished).sum();
    if unfinished > 0 {
        sentences.push(format!(
            "{unfinished} of {} runs did not complete. They rank last in the tests, and are \
             missing from means and ratios.",
            all.len() * plan.replications
        ));
    }
    let means = all.iter().filter_map(|series| Some((series, series.mean(Measure::Makespan)?)));
    let Some((best, mean)) = means.min_by(|a, b| {
        a.0.unfinished().cmp(&b.0.unfinished()).then(a.1.value.total_cmp(&b.1.value))
    }) else {
        return sentences;
    };
    let scale = Scale::of(Measure::Makespan, all);
    let among = if unfinished > 0 { "Of those that completed most often, the" } else { "The" };
    sentences.push(format!(
        "{among} shortest mean makespan is that of {}: {} {}.",
        name_of(best, all),
        scale.estimate(Some(mean)),
        scale.symbol
    ));
    if all.len() > 1 {
        sentences.extend(on_tests(results, all));
    }
    if has_predictors(all) {
        sentences.extend(on_predictors(all));
    }
    sentences
}

fn on_tests(results: &Results, all: &[Series]) -> Vec<String> {
    let comparison = results.compare(all, Measure::Makespan);
    let Some((_, p)) = comparison.friedman_test() else {
        return vec!["Some runs ended in an error, so their policies are not tested.".to_owned()];
    };
    let with_sign = |is_better: bool| {
        let verdicts = all.iter().zip(&comparison.verdicts);
        let chosen = verdicts.filter(|(_, verdict)| {
            verdict.is_significant()
                && verdict.test.is_some_and(|test| (test.0.effect < 0.0) == is_better)
        });
        let names: Vec<String> = chosen.map(|(series, _)| name_of(series, all)).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    };
    let baseline = results.baseline(all[0].point);
    // An incomplete run has no makespan to be longer.
    let [better, worse] = if all.iter().any(|series| series.unfinished() > 0) {
        ["better in rank", "worse"]
    } else {
        ["shorter", "longer"]
    };
    vec![
        format!(
            "Friedman's test {} that the makespans differ (p: {}).",
            if p < ALPHA { "shows" } else { "does not show" },
            p_text(p)
        ),
        format!(
            "Significantly {better} than the baseline, {}: {}. Significantly {worse}: {}.",
            name_of(baseline, all),
            with_sign(true),
            with_sign(false)
        ),
    ]
}

fn on_predictors(all: &[Series]) -> Vec<String> {
    let policies: Vec<&[Series]> = all.chunk_by(|a, b| a.cell.policy == b.cell.policy).collect();
    let sentence = |predictor: usize| {
        let ratios: Vec<_> = policies
            .iter()
            .filter_map(|own| own.get(predictor)?.ratio_to(&own[0], Measure::Makespan))
            .collect();
        let percent = |pick: fn(f64, f64) -> f64| {
            ratios.iter().map(|ratio| 100.0 * (ratio.value - 1.0)).reduce(pick)
        };
        let clearly = |side: fn((f64, f64)) -> bool| {
            ratios.iter().filter(|ratio| ratio.interval.is_some_and(side)).count()
        };
        Some(format!(
            "With {} in place of {}, makespan changes by {:+.1}% to {:+.1}%. Its 95% interval \
             shows a gain for {} of {} policies, and a loss for {}.",
            policies[0][predictor].cell.predictor,
            all[0].cell.predictor,
            percent(f64::min)?,
            percent(f64::max)?,
            clearly(|ends| ends.1 < 1.0),
            policies.len(),
            clearly(|ends| ends.0 > 1.0)
        ))
    };
    (1..policies[0].len()).filter_map(sentence).collect()
}

pub(crate) fn prediction_findings(study: &PredictionStudy) -> Vec<String> {
    let baseline = &study.predictors[0];
    let rivals = || study.predictors.iter().filter(|scored| !scored.reads_future);
    let accuracy = |scored: &Scored| fixed(scored.states.next().percent(), 2);
    let best = rivals()
        .min_by_key(|scored| std::cmp::Reverse(scored.states.next().correct))
        .unwrap_or(baseline);
    let on_states = format!(
        "On {} machines of the {}, {} predicts the next sample best, at {}%; the baseline, {}, \
         gets {}%.",
        study.machines,
        study.trace,
        best.label,
        accuracy(best),
        baseline.label,
        accuracy(baseline)
    );
    let on_survival = study.horizons.iter().enumerate().filter_map(|(index, horizon)| {
        let (brier, best) = rivals()
            .filter_map(|scored| Some((scored.survival[index].brier()?, scored)))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!(
            "Survival over {} is forecast best by {}, with a Brier score of {brier:.4}.",
            horizon.readable(),
            best.label
        ))
    });
    [on_states].into_iter().chain(on_survival).collect()
}

pub(crate) fn selection_findings(study: &SelectionStudy) -> Vec<String> {
    let sentence = |trial: &Trial| {
        format!(
            "On the generated set {}, {} names the best policy for {:.1}% of held-out events, \
             where always naming the commonest gets {:.1}%. Its makespan is {:+.2}% against \
             always using {}.",
            trial.name,
            study.classifiers[study.featured],
            trial.validations[study.featured].accuracy(&trial.data),
            trial.majority_share(),
            trial.against_best_single(study.featured),
            trial.data.classes[trial.best_single()]
        )
    };
    study.trials.iter().map(sentence).collect()
}
