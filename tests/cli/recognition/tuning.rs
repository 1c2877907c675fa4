//! SFace's description against the procedure that it comes from.

use crate::support::{Office, real_data};

#[test]
#[ignore = "needs the research data sets, and several minutes"]
fn the_shipped_numbers_are_what_the_procedure_gives() {
    let sets = ["london", "portraits", "lfw", "yale-a", "yale-b"].map(real_data);
    let crops = real_data("pie-32/lights");
    let mut args = vec!["models", "tune", "--cropped", &crops];
    args.extend(sets.iter().map(String::as_str));
    let tuned = Office::with_models().run(&args).exits(0).stdout;
    let tuned: toml::Table = tuned.parse().unwrap();
    let shipped = include_str!("../../../src/models/sface.toml");
    let shipped: toml::Table = shipped.parse().unwrap();
    assert_eq!(tuned["fusion"], shipped["fusion"]);
    for (name, value) in shipped["thresholds"].as_table().unwrap() {
        // Another processor rounds the network's sums a little differently.
        let error = tuned["thresholds"][name].as_float().unwrap() - value.as_float().unwrap();
        assert!(error.abs() < 0.0015, "{tuned}");
    }
}
