use fastrand::Rng;

use super::beliefs::expect_pairs;
use super::verdicts::FIRM_CHANCE;
use super::{Class, Edge};
use crate::task::matching::evidence::Tie;
use crate::task::matching::side::PerSide;
use crate::workers::WorkerPool;

/// Returns the weight of all ways to pair rows by `edges`, without the rows that are used.
fn weight_of_all_ways(edges: &[Edge], used: PerSide<u32>) -> f64 {
    let Some((edge, later)) = edges.split_first() else {
        return 1.0;
    };
    let without = weight_of_all_ways(later, used);
    let ends = PerSide::from_fn(|side| 1 << edge.ends[side]);
    if used.bank & ends.bank != 0 || used.ledger & ends.ledger != 0 {
        return without;
    }
    let used = PerSide::from_fn(|side| used[side] | ends[side]);
    without + f64::from(edge.weight) * weight_of_all_ways(later, used)
}

fn random_edges(rows: PerSide<u32>, rng: &mut Rng) -> Vec<Edge> {
    let mut edges = Vec::new();
    for bank in 0..rows.bank {
        for ledger in 0..rows.ledger {
            if rng.u8(0..4) > 0 {
                edges.push(Edge {
                    ends: PerSide { bank, ledger },
                    weight: (rng.f32() * 14.0 - 3.0).exp(),
                    surprise: 1.0,
                    pairs: 0.0,
                    shared_words: 0,
                    tie: Tie::Nothing,
                    objection: None,
                });
            }
        }
    }
    edges
}

#[test]
fn firm_pairs_are_those_that_trying_every_way_finds_likely() {
    let pool = WorkerPool::for_test(4 << 20, 1);
    let mut exact_chances_of_firm = Vec::new();
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let rows = PerSide::from_fn(|_| rng.u32(1..5));
        let one_row = |_| Class {
            rows: 0..1,
            weight_alone: 1.0,
            ..Class::default()
        };
        let classes = PerSide::from_fn(|side| (0..rows[side]).map(one_row).collect());
        let mut edges = random_edges(rows, &mut rng);
        expect_pairs(&classes, &mut edges, &pool).unwrap();

        let all_ways = weight_of_all_ways(&edges, PerSide::default());
        for edge in &edges {
            let rest = weight_of_all_ways(&edges, PerSide::from_fn(|side| 1 << edge.ends[side]));
            let exact = f64::from(edge.weight) * rest / all_ways;
            assert!(exact < 0.95 || edge.pairs >= FIRM_CHANCE, "seed {seed}");
            if edge.pairs >= FIRM_CHANCE {
                exact_chances_of_firm.push(exact);
            }
        }
    }
    // Three rows that could all change partners at once can still be taken for surer than they are.
    let doubtful = exact_chances_of_firm
        .iter()
        .filter(|exact| **exact < 0.75)
        .count();
    assert!(doubtful * 50 < exact_chances_of_firm.len(), "{doubtful}");
}
