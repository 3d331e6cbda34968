//! Data sets for `classify`, as Weka and people write them.

use crate::support::{Lab, Reply};

fn classify(content: &str, options: &str) -> Reply {
    Lab::new()
        .write("d", content.replace(" / ", "\n"))
        .call(&format!("classify d --with nnge --folds 2 --json{options}"))
}

/// The rows, three times over, under a first attribute and the class.
fn arff(attribute: &str, classes: &str, rows: &str) -> String {
    format!(
        "@relation r / @attribute x {attribute} / @attribute c {{{classes}}} / @data{}",
        format!(" / {rows}").repeat(3)
    )
}

#[test]
fn every_form_of_arff_gives_rows_that_the_attribute_tells_apart() {
    let plain = arff("numeric", "a,b", "0,a / 2,b");
    let forms = [
        "% a remark / ".repeat(300) + &plain,
        arff("numeric", "'a\\tb',atb", "0,\"a\\11b\" / 2,atb"),
        arff("numeric", "a,b", "{} / {0 2, 1 b}"),
        arff("numeric", "a,b", "0,a,{5} / {0 2,1 b},{0.5}"),
        arff("date", "a,b", "2025-05-06T07:00:00,a / 2025-05-06T07:00:01,b"),
        arff("date 'dd MMM yy'", "a,b", "'01 Feb 99',a / '02 Jan 00',b"),
    ];
    for form in forms {
        let facts = classify(&form, "").json();
        assert_eq!(
            facts["confusion"].as_object().unwrap().values().collect::<Vec<_>>(),
            [&serde_json::json!([3, 0]), &serde_json::json!([0, 3])],
            "{form}"
        );
    }
    assert_eq!(classify(&arff("real", "a,b", "NaN,a / 2,b"), "").json()["rows"], 6);
    assert!(
        classify(&arff("real", "a,b", "0,a,{5} / 2,b"), "")
            .ok()
            .err
            .contains("weights of rows ignored: 3")
    );
    classify(&arff("real", "a,b", "{1 b,0 2}"), "").fails(2, &["d:5:", "rising order"]);
}

#[test]
fn free_text_must_be_left_out() {
    let content = arff("real / @attribute id string", "a,b", "0,'no. 1',a / 2,two,b");
    classify(&content, "").fails(2, &["d:3:", "`id`", "--ignore"]);
    assert_eq!(classify(&content, " --ignore id").json()["attributes"], 1);
}

#[test]
fn a_last_column_that_is_no_class_gets_a_warning() {
    let rows: String = (0..12).map(|row| format!(" / {},{row}.5", ["a", "b"][row % 2])).collect();
    assert!(
        classify(&format!("kind,length{rows}"), "")
            .ok()
            .err
            .contains("12 values in 12 rows; name the class with --class")
    );
    assert_eq!(classify(&format!("kind,length{rows}"), " --class kind").ok().err, "");
}
