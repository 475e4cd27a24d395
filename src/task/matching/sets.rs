//! Sets of rows that grow by joining (union-find).

pub struct DisjointSets {
    /// Each member's parent, or for the root of a set its size, negated.
    parents: Vec<i32>,
}

impl DisjointSets {
    pub const MOST_MEMBERS: usize = i32::MAX as usize;

    pub fn new(members: usize) -> DisjointSets {
        DisjointSets {
            parents: vec![-1; members],
        }
    }

    /// Returns the member that stands for the set of `member`.
    pub fn root(&self, mut member: usize) -> usize {
        while self.parents[member] >= 0 {
            member = self.parents[member] as usize;
        }
        member
    }

    pub fn size_of_set(&self, member: usize) -> usize {
        self.parents[self.root(member)].unsigned_abs() as usize
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let mut larger = self.root(a);
        let mut smaller = self.root(b);
        if larger == smaller {
            return;
        }
        // Hanging the smaller set below the larger keeps every way to a root short.
        if self.parents[larger] > self.parents[smaller] {
            std::mem::swap(&mut larger, &mut smaller);
        }
        self.parents[larger] += self.parents[smaller];
        self.parents[smaller] = larger as i32;
    }

    /// Returns each set of several members, with its members in order.
    pub fn sets_of_several(&self) -> Vec<Vec<usize>> {
        let mut members: Vec<usize> = (0..self.parents.len()).collect();
        members.retain(|&member| self.size_of_set(member) > 1);
        members.sort_by_key(|&member| self.root(member));
        let sets = members.chunk_by(|&a, &b| self.root(a) == self.root(b));
        sets.map(<[usize]>::to_vec).collect()
    }
}
