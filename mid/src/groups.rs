//! Sets that are only ever joined (union-find). Each is named by one member, its leader.

use cranelift_entity::{EntityRef, SecondaryMap};

pub struct Groups<K: EntityRef>(SecondaryMap<K, Option<K>>);

impl<K: EntityRef> Default for Groups<K> {
    fn default() -> Self {
        Self(SecondaryMap::new())
    }
}

impl<K: EntityRef> Groups<K> {
    pub fn leader(&mut self, mut member: K) -> K {
        while let Some(next) = self.0[member] {
            self.0[member] = self.0[next].or(Some(next));
            member = next;
        }
        member
    }

    /// The second one's leader leads both.
    pub fn join(&mut self, first: K, second: K) {
        let (from, to) = (self.leader(first), self.leader(second));
        if from != to {
            self.0[from] = Some(to);
        }
    }
}
