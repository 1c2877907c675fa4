//! Whether each picture shows its own light, or they fit the lights better in another order.

use super::shading::dot;
use crate::Direction;
use crate::picture::Plane;

/// What a picture must gain by moving to another light, where a perfect fit is 1 on average.
const GAIN: f32 = 0.06;
/// Lights within these degrees look much alike, and a crooked mount could swap them.
const NEAR: f32 = 30.0;
const GAIN_IF_NEAR: f32 = 0.3;

/// For each light, the picture that shows it, if that is clearly not the order given.
pub fn better_order(
    seen: &[Plane],
    expected: &[Plane],
    lights: &[Direction],
) -> Option<Vec<usize>> {
    let count = lights.len();
    let power = |planes: &[Plane]| planes.iter().map(|plane| dot(plane, plane)).sum::<f32>();
    let scale = count as f32 / (power(seen) * power(expected)).sqrt().max(1e-9);
    let fit = |light: usize, picture: usize| {
        let toll = match lights[light].degrees_to(lights[picture]) {
            _ if light == picture => 0.0,
            ..NEAR => GAIN_IF_NEAR,
            _ => GAIN,
        };
        scale * dot(&seen[picture], &expected[light]) - toll
    };
    let costs = |light| (0..count).map(|picture| -fit(light, picture)).collect();
    let best = cheapest_assignment(&(0..count).map(costs).collect::<Vec<_>>());
    (!best.iter().copied().eq(0..count)).then_some(best)
}

/// For each row a column of its own, at the least total cost, by the Hungarian method.
fn cheapest_assignment(costs: &[Vec<f32>]) -> Vec<usize> {
    let size = costs.len();
    // Column `size` is where each new row starts from.
    let (mut row_prices, mut column_prices) = (vec![0.0; size], vec![0.0; size + 1]);
    let mut owners: Vec<Option<usize>> = vec![None; size + 1];
    for new in 0..size {
        owners[size] = Some(new);
        let (mut slack, mut came_from) = (vec![f32::MAX; size], vec![size; size]);
        let (mut visited, mut column) = (vec![false; size + 1], size);
        while let Some(row) = owners[column] {
            visited[column] = true;
            let open: Vec<usize> = (0..size).filter(|&other| !visited[other]).collect();
            for &other in &open {
                let cost = costs[row][other] - row_prices[row] - column_prices[other];
                if cost < slack[other] {
                    (slack[other], came_from[other]) = (cost, column);
                }
            }
            let nearest = open.iter().min_by(|&&a, &&b| slack[a].total_cmp(&slack[b]));
            column = *nearest.expect("a column is free");
            let step = slack[column];
            for other in 0..=size {
                match owners[other].filter(|_| visited[other]) {
                    Some(owner) => {
                        row_prices[owner] += step;
                        column_prices[other] -= step;
                    }
                    None => slack[other] -= step,
                }
            }
        }
        while column != size {
            owners[column] = owners[came_from[column]];
            column = came_from[column];
        }
    }
    let column_of = |row| owners[..size].iter().position(|&owner| owner == Some(row));
    (0..size).filter_map(column_of).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn no_order_is_cheaper_than_the_one_found() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        for _ in 0..50 {
            let mut row = || (0..4).map(|_| random.random_range(-1.0..1.0)).collect();
            let costs: Vec<Vec<f32>> = (0..4).map(|_| row()).collect();
            let total = |order: &[usize]| (0..4).map(|row| costs[row][order[row]]).sum::<f32>();
            let orders = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
            let least = orders
                .filter(|order| (0..4).all(|column| order.contains(&column)))
                .map(|order| total(&order))
                .fold(f32::MAX, f32::min);
            assert!((total(&cheapest_assignment(&costs)) - least).abs() < 1e-5);
        }
    }
}
