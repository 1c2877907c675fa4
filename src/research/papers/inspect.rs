//! Labelled pictures of one person's model, from their enrollment pictures.

use std::path::{Path, PathBuf};

use super::Result;
use super::sheet::{self, Tile, white_of};
use super::yale_person::halved;
use vision::Direction;
use vision::matching::LitPicture;
use vision::matching::Subspace;
use vision::picture::Plane;
use vision::shape::{HARMONIC_NAMES, Operator, Shadows, ShapeError, Surface};

#[derive(Default)]
pub struct Inspection {
    pub written: Vec<PathBuf>,
    /// What these pictures are too few to give, and why.
    pub skipped: Vec<String>,
}

/// The shape, from those of a record's pictures whose light is known, at half size if `small`.
pub fn surface(pictures: &[LitPicture], small: bool) -> std::result::Result<Surface, ShapeError> {
    let sized = |plane: &Plane| if small { halved(plane) } else { plane.clone() };
    let lit: Vec<_> = pictures
        .iter()
        .filter_map(|p| Some((p.light?, sized(&p.plane))))
        .collect();
    Surface::recover(
        &lit.iter()
            .map(|(light, plane)| (*light, plane))
            .collect::<Vec<_>>(),
    )
}

/// Writes every sheet that the pictures allow into `folder`. There is at least one picture.
pub fn write(pictures: &[LitPicture], relights: &[Direction], folder: &Path) -> Result<Inspection> {
    let planes: Vec<&Plane> = pictures.iter().map(|picture| &picture.plane).collect();
    let mut found = Inspection::default();
    let mut sheets = vec![
        (
            "frames",
            "The enrollment pictures, with each light's polar, around",
            frames(pictures),
        ),
        (
            "basis",
            "The subspace's basis, strongest first (mid-gray is zero)",
            basis(&planes),
        ),
    ];
    match surface(pictures, false) {
        Ok(surface) => sheets.extend([
            ("shape", "Photometric stereo", shape(&surface)),
            (
                "harmonics",
                "The harmonic images, with cast shadows (mid-gray is zero)",
                harmonics(&surface),
            ),
            (
                "relit",
                "The face relit from polar, around",
                relit(&surface, relights),
            ),
        ]),
        Err(cause) => found
            .skipped
            .push(format!("shape, harmonics and relighting: {cause}")),
    }
    let mut reflectances = Vec::new();
    for (name, operator) in [("min", Operator::Min), ("median", Operator::Median)] {
        match operator.reflectance(&planes) {
            Ok(image) => reflectances.push(Tile::stretched(
                format!("By the {name}"),
                &image.map(f32::sqrt),
            )),
            Err(cause) => found
                .skipped
                .push(format!("reflectance by the {name}: {cause}")),
        }
    }
    sheets.push((
        "reflectance",
        "The reflectance image, from log derivatives (contrast stretched)",
        reflectances,
    ));
    for (name, title, tiles) in sheets.iter().filter(|(.., tiles)| !tiles.is_empty()) {
        let path = folder.join(name).with_extension("png");
        sheet::save(&path, title, tiles)?;
        found.written.push(path);
    }
    Ok(found)
}

fn angles(light: Direction) -> String {
    // Straight down can come back as -180, and reads better as 180.
    let around = 180 - (180 - light.around().round() as i32).rem_euclid(360);
    format!("{:.0}°, {around}°", light.polar())
}

fn frames(pictures: &[LitPicture]) -> Vec<Tile> {
    let white = pictures
        .iter()
        .map(|picture| white_of(&picture.plane))
        .fold(0.0, f32::max);
    let tile = |(number, picture): (usize, &LitPicture)| {
        let light = picture.light.map_or("light unknown".into(), angles);
        Tile::light(format!("{number}: {light}"), &picture.plane, white)
    };
    (1..).zip(pictures).map(tile).collect()
}

fn basis(planes: &[&Plane]) -> Vec<Tile> {
    let subspace = Subspace::spanning(
        &planes
            .iter()
            .map(|plane| plane.values())
            .collect::<Vec<_>>(),
    );
    let columns = subspace.basis().column_iter();
    let tiles = (1..).zip(columns).map(|(number, column): (usize, _)| {
        // A basis vector's sign is arbitrary, and the first should look like a face, not a negative.
        let sign = column.sum().signum();
        let values = column.iter().map(|value| sign * value).collect();
        Tile::signed(
            number.to_string(),
            &Plane::new(planes[0].width(), planes[0].height(), values),
        )
    });
    tiles.collect()
}

fn shape(Surface { relief, albedo }: &Surface) -> Vec<Tile> {
    let normals = [0, 1, 2].map(|axis| relief.shade(|normal| 0.5 + 0.5 * normal[axis]));

    let plaster = relief.irradiance(Direction::from_polar(35.0, 45.0), Shadows::Attached);
    vec![
        Tile::light("Albedo", albedo, white_of(albedo)),
        Tile::color("Normals (x, y, z as R, G, B)", normals),
        Tile::stretched("Depth (white is near)", &relief.depth),
        Tile::gray("The shape without albedo", plaster),
    ]
}

fn harmonics(surface: &Surface) -> Vec<Tile> {
    let named = HARMONIC_NAMES.into_iter().zip(surface.harmonic_images());
    named
        .map(|(name, image)| Tile::signed(name, &image))
        .collect()
}

fn relit(surface: &Surface, lights: &[Direction]) -> Vec<Tile> {
    let white = white_of(&surface.albedo);
    let tile = |&light| Tile::light(angles(light), &surface.render(light, Shadows::Cast), white);
    lights.iter().map(tile).collect()
}
