//! The priority queue of `path`.
//!
//! Entities leave the queue in the order of their costs, so those that are added for the same price
//! arrive already sorted. A map has few different prices. Each gets a plain FIFO queue, and only
//! the prices beyond those need a heap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MOST_PRICES: usize = 8;

/// The bits of an entity's cost so far, followed by the order in which it was reached. The bits of
/// non-negative floats sort in the same order as their values.
type Entry = u128;

/// Stands at the head of an empty FIFO queue, and sorts last.
const NOTHING: Entry = Entry::MAX;

#[derive(Default)]
pub struct Queue {
    /// The number of FIFO queues in use.
    used: usize,
    prices: [f64; MOST_PRICES],
    heads: [Entry; MOST_PRICES],
    /// Each FIFO queue's entries, and the index of its head.
    fifos: [(Vec<Entry>, usize); MOST_PRICES],
    heap: BinaryHeap<Reverse<Entry>>,
}

impl Queue {
    pub fn clear(&mut self) {
        for (entries, head) in &mut self.fifos[..self.used] {
            entries.clear();
            *head = 0;
        }
        self.used = 0;
        self.heap.clear();
    }

    /// Adds an entity that costs `price` more than `so_far`. Neither `so_far` nor `order` may be
    /// less than in an earlier call.
    #[inline(always)]
    pub fn push(&mut self, so_far: f64, price: f64, order: u32) {
        let entry = Entry::from((so_far + price).to_bits()) << 32 | Entry::from(order);
        // Which price comes next is hard to predict, so it is found without branches.
        let matches =
            (0..MOST_PRICES).fold(0_u32, |all, at| all | u32::from(self.prices[at] == price) << at);
        let at = (matches | 1 << self.used).trailing_zeros() as usize;
        if at == MOST_PRICES {
            return self.heap.push(Reverse(entry));
        }
        if at == self.used {
            (self.prices[at], self.heads[at], self.used) = (price, NOTHING, at + 1);
        }
        self.fifos[at].0.push(entry);
        self.heads[at] = self.heads[at].min(entry);
    }

    /// Removes the cheapest entity, or the earliest of those that tie. Returns its cost and order.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(f64, u32)> {
        let (mut least, mut owner) = (self.heap.peek().map_or(NOTHING, |top| top.0), MOST_PRICES);
        for (at, &head) in self.heads[..self.used].iter().enumerate() {
            (least, owner) =
                std::hint::select_unpredictable(head < least, (head, at), (least, owner));
        }
        if let Some((entries, head)) = self.fifos.get_mut(owner) {
            *head += 1;
            self.heads[owner] = entries.get(*head).copied().unwrap_or(NOTHING);
        } else {
            self.heap.pop()?;
        }
        Some((f64::from_bits((least >> 32) as u64), least as u32))
    }
}

#[cfg(test)]
mod tests {
    use ordain_builtins::random;

    use super::*;

    #[test]
    fn entries_leave_in_the_order_of_a_heap() {
        let mut queue = Queue::default();
        for prices in [1.0, 3.0, 8.0, 9.0, 50.0] {
            let (mut heap, mut so_far) = (BinaryHeap::new(), 0.0);
            queue.clear();
            for order in 0..3000 {
                let price =
                    (random::unit(random::mix(prices, order.into())) * prices).floor() / 10.0;
                queue.push(so_far, price, order);
                heap.push(Reverse(((so_far + price).to_bits(), order)));
                for _ in 0..order % 3 {
                    let wanted =
                        heap.pop().map(|Reverse((cost, order))| (f64::from_bits(cost), order));
                    assert_eq!(queue.pop(), wanted, "with {prices} prices");
                    so_far = wanted.map_or(so_far, |(cost, _)| cost);
                }
            }
        }
    }
}
