//! The built-in classifiers and their parameters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Fault;
use super::registry::Standing::{Checked, OurReading, Usual};
use super::registry::{NoParameters, Shelf, about, parameters};
use crate::base::checked::{Positive, Small};
use crate::learning::classifiers::{Classifier, MlpSettings};

parameters!(FuzzyParameters { fuzzifier: Positive = Positive(2.0) });
parameters!(ForestParameters { trees: Small = Small(100) });

pub(super) fn shelf() -> Shelf<Classifier> {
    let mut shelf = Shelf::new("classifier");
    let paper = "Zamfirache and Frîncu 2011";
    shelf.add(
        about(
            "fuzzy-c-means",
            Usual,
            "Bezdek 1981",
            "Fuzzy clusters, each with its commonest class",
        ),
        |p: FuzzyParameters| match p.fuzzifier.0 {
            fuzzifier if fuzzifier > 1.0 => Ok(Classifier::FuzzyCMeans { fuzzifier }),
            _ => Err(Fault::at("fuzzifier", "this must be above 1")),
        },
    );
    shelf.add(about("mlp", Usual, "", "A perceptron with one hidden layer"), |settings| {
        Ok(Classifier::Mlp(settings))
    });
    shelf.add(about("rbf", Usual, "", "A radial basis function network"), |settings| {
        Ok(Classifier::Rbf(settings))
    });
    shelf.add(
        about("nnge", Checked, "Martin 1995", "The nearest of a set of boxes, as in Weka"),
        |NoParameters {}| Ok(Classifier::Nnge),
    );
    shelf.add(
        about("ep-nnge", OurReading, paper, "nnge with its boxes pruned by an evolutionary search"),
        |pruning| Ok(Classifier::Pruned { pruning, attributes_too: false }),
    );
    shelf.add(
        about("epa-nnge", OurReading, paper, "As ep-nnge, pruning attributes too"),
        |pruning| Ok(Classifier::Pruned { pruning, attributes_too: true }),
    );
    shelf.add(
        about("random-forest", Usual, "Breiman 2001", "smartcore's random forest"),
        |p: ForestParameters| Ok(Classifier::Forest { trees: p.trees.0 as u16 }),
    );
    shelf.add(about("majority", Usual, "", "Always the commonest class"), |NoParameters {}| {
        Ok(Classifier::Majority)
    });
    shelf
}

/// The selection paper's perceptron has eight hidden units.
pub(super) fn for_selection(mut classifier: Classifier) -> Classifier {
    if let Classifier::Mlp(MlpSettings { hidden, .. }) = &mut classifier {
        hidden.get_or_insert(Small(8));
    }
    classifier
}
