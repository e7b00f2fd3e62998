//! Whole searches in one routine, whose edges join the very states that it is going through.

use super::Lowering;
use super::code::{Label, Width};
use super::interval::Interval;
use super::numbers::{Memory, Num};
use super::routine::{Exit, Filter, Seen, slot};
use super::unpack::{Source, Traversal};

impl Lowering<'_, '_> {
    /// The step of a search whose queue is kept outside.
    pub(super) fn expand_until_goal(&mut self, filter: Filter) {
        let (output, at_goal) = (self.output(filter), self.code.cold_label());
        let batch = Traversal {
            source: Source::Batch,
            exits: &[(output.full, Exit::Full), (at_goal, Exit::AtGoal)],
            results: &output.results(),
        };
        self.each_state(batch, |this| {
            this.stop_at_a_goal(at_goal);
            this.each_move(output);
        });
    }

    /// Breadth first, until a goal's turn comes.
    pub(super) fn run_queue(&mut self, filter: Filter) {
        let (output, at_goal) = (self.output(filter), self.code.cold_label());
        let layer_end = self.var_from_slot(slot::LAYER_END);
        let [count, pruned] = output.results();
        let queue = Traversal {
            source: Source::Queue(output.count),
            exits: &[(output.full, Exit::Full), (at_goal, Exit::AtGoal)],
            results: &[count, pruned, (slot::LAYER_END, layer_end)],
        };
        self.each_state(queue, |this| {
            let place = this.place_of_origin();
            let [old_end, new_end] = [layer_end, output.count].map(|var| this.code.get(var, Interval::SMALL));
            let begins_a_layer = this.code.eq(place, old_end);
            let end = this.code.select(begins_a_layer, new_end, old_end);
            this.code.set(layer_end, end);
            this.stop_at_a_goal(at_goal);
            this.each_move(output);
        });
    }

    /// Depth first. A state stays on the stack below its edges, and is marked once all of those are there.
    pub(super) fn run_stack(&mut self, seen: Seen) {
        let (output, at_goal) = (self.output(Filter::Unmarked(seen)), self.code.cold_label());
        let expanded = self.code.var_from(0.into());
        let [count, pruned] = output.results();
        let stack = Traversal {
            source: Source::Stack { height: output.count, expanded },
            exits: &[(output.full, Exit::Full), (at_goal, Exit::AtGoal)],
            results: &[count, pruned, (slot::EXPANDED, expanded)],
        };
        self.each_state(stack, |this| {
            let (place, end) = (this.place_of_origin(), this.code.label());
            let states = this.read_slot(slot::OUT_STATES, Memory::Header, Interval::ALL);
            let state = this.code.load(states, place, Width::Word, Memory::Mutable, Interval::SMALL);
            let is_marked = this.is_marked(seen, state);
            let height = this.code.get(output.count, Interval::SMALL);
            let height = this.code.sub(height, is_marked);
            this.code.set(output.count, height);
            this.code.branch(is_marked, true, end);

            this.stop_at_a_goal(at_goal);
            this.each_move(output);
            this.mark(seen, state, Num::TRUE);
            let so_far = this.code.get(expanded, Interval::SMALL);
            let so_far = this.code.add(so_far, 1.into());
            this.code.set(expanded, so_far);
            let top = this.code.get(output.count, Interval::SMALL);
            this.reverse(states, height, top);
            this.code.place(end);
        });
    }

    fn stop_at_a_goal(&mut self, at_goal: Label) {
        let is_goal = self.is_goal();
        self.code.branch(is_goal, true, at_goal);
    }

    /// Turns one state's edges round, so that the first is on top. They differ only in their targets.
    fn reverse(&mut self, states: Num, first: Num, end: Num) {
        let last = self.code.sub(end, 1.into());
        let [low, high] = [first, last].map(|place| self.code.var_from(place));
        let (head, done) = (self.code.label(), self.code.label());
        self.code.place(head);
        let places = [low, high].map(|var| self.code.get(var, Interval::ALL));
        let are_apart = self.code.lt(places[0], places[1]);
        self.code.branch(are_apart, false, done);
        let words = places.map(|place| self.code.load(states, place, Width::Word, Memory::Mutable, Interval::ALL));
        for (var, place, word, step) in [(low, places[0], words[1], 1), (high, places[1], words[0], -1)] {
            self.code.store(states, place, Width::Word, word);
            let next = self.code.add(place, Num::constant(step));
            self.code.set(var, next);
        }
        self.code.repeat(head);
        self.code.place(done);
    }
}
