//! `calibrate sphere --from`.

use super::*;

/// A dark ball of radius 60 at (90, 80) on gray, with a glint at an offset from its center.
fn draw_ball(office: &Office, name: &str, glint: Option<(f32, f32)>) {
    let picture = image::GrayImage::from_fn(200, 160, |x, y| {
        let (x, y) = (x as f32 - 89.5, y as f32 - 79.5);
        let glow = glint.map_or(0.0, |at| (3.5 - (x - at.0).hypot(y - at.1)).clamp(0.0, 1.0));
        [(30.0 + 225.0 * glow + 90.0 * (x.hypot(y) - 59.5).clamp(0.0, 1.0)) as u8].into()
    });
    picture.save(office.path(name)).unwrap();
}

#[test]
fn directions_come_from_pictures_in_natural_order() {
    let office = Office::new();
    let sphere = |more: &[&str]| {
        office.run(&[&["calibrate", "sphere", "--json", "--from", "."], more].concat())
    };
    sphere(&[]).exits(1).says("holds 0 pictures");
    draw_ball(&office, "2.png", Some((30.0, 0.0)));
    draw_ball(&office, "10.png", Some((0.0, -30.0)));
    for circle in [&[][..], &["--circle", "90,80,60"]] {
        let lights = sphere(circle).exits(0).json();
        assert_eq!(
            (lights.len(), keys(&lights[0]).as_str()),
            (2, "direction image")
        );
        assert!(
            degrees_between(&lights[0]["direction"], &[0.866025, 0.0, 0.5]) < 0.7,
            "{lights:?}"
        );
        assert!(
            degrees_between(&lights[1]["direction"], &[0.0, 0.866025, 0.5]) < 0.7,
            "{lights:?}"
        );
    }
    sphere(&["--circle", "900,80,60"]).exits(1).says("200x160");
    sphere(&["--circle", "90,80,nan"]).exits(2);
    draw_ball(&office, "11.png", None);
    sphere(&[]).exits(1).says("11.png\" shows no glint");
}

#[test]
fn a_window_in_the_ball_is_never_taken_for_a_light() {
    let office = Office::new();
    let sphere = || {
        office.run(&[
            "calibrate",
            "sphere",
            "--json",
            "--from",
            ".",
            "--circle",
            "90,80,60",
        ])
    };
    let draw = |name: &str, glint| {
        draw_ball(&office, name, glint);
        let mut picture = image::open(office.path(name)).unwrap().into_luma8();
        (0..144).for_each(|at| picture.put_pixel(60 + at % 12, 95 + at / 12, [255].into()));
        picture.save(office.path(name)).unwrap();
    };
    draw("1.png", Some((30.0, 0.0)));
    sphere()
        .exits(1)
        .says("cannot be told from its light's glint");
    draw("2.png", Some((0.0, -30.0)));
    let lights = sphere().exits(0).json();
    assert!(degrees_between(&lights[0]["direction"], &[0.866025, 0.0, 0.5]) < 0.7);
    assert!(degrees_between(&lights[1]["direction"], &[0.0, 0.866025, 0.5]) < 0.7);
    draw("3.png", None);
    sphere().exits(1).says("3.png\" shows no glint");
    // Half of this one's glint is in the window.
    draw("3.png", Some((-17.0, 20.0)));
    sphere()
        .exits(1)
        .says("3.png\" shows another bright reflection");
    // The window is in one picture alone.
    draw_ball(&office, "2.png", Some((0.0, -30.0)));
    draw_ball(&office, "3.png", Some((0.0, 30.0)));
    sphere()
        .exits(1)
        .says("1.png\" shows another bright reflection");
}

mod real_data {
    use super::*;

    #[test]
    #[ignore = "needs the research data"]
    fn a_misfire_is_named_and_a_window_changes_nothing() {
        let sphere = |name: &str| {
            let folder = real_data(&format!("awkward/ball-{name}"));
            Office::new().run(&[
                "calibrate",
                "sphere",
                "--json",
                "--from",
                &folder,
                "--circle",
                "200,200,150",
            ])
        };
        sphere("misfire").exits(1).says("3.png\" shows no glint");
        let good = sphere("good").exits(0).json();
        assert_eq!((good.len(), sphere("window").exits(0).json()), (6, good));
    }

    #[test]
    #[ignore = "needs the research data"]
    fn every_direction_on_the_real_balls_is_within_one_and_a_half_degrees() {
        for (ball, circle) in [
            ("ball-1", "535.9,478.0,421.1"),
            ("ball-2", "472.3,464.9,417.5"),
        ] {
            let folder = real_data(&format!("mirror-ball/{ball}"));
            let listed = fs::read_to_string(format!("{folder}-directions.txt")).unwrap();
            let listed: Vec<f64> = listed
                .split_whitespace()
                .map(|n| n.parse().unwrap())
                .collect();
            for circle in [&[][..], &["--circle", circle]] {
                let args = [
                    &["calibrate", "sphere", "--json", "--from", &folder],
                    circle,
                ]
                .concat();
                let lights = Office::new().run(&args).exits(0).json();
                let errors = lights.iter().zip(listed.chunks(3));
                let worst = errors
                    .map(|(light, listed)| degrees_between(&light["direction"], listed))
                    .fold(0.0, f64::max);
                println!("{ball} {circle:?}: worst {worst:.2} degrees");
                assert!(
                    lights.len() == 12 && worst < 1.5,
                    "{ball} {circle:?}: {worst}"
                );
            }
        }
    }
}
