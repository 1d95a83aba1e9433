//! Attention, in the ways that front ends spell it.

use crate::program::{Dim, Program, Tensor, fixed, literal, picked};
use tilery_ir::Type;

/// The loops of both contractions. `GROUP` counts the heads of queries that share one head of keys.
const BATCH: usize = 0;
const HEAD: usize = 1;
const GROUP: usize = 2;
const QUERY: usize = 3;
const KEY: usize = 4;
const DEPTH: usize = 5;

impl Program {
    pub fn any_attention(&mut self) -> Tensor {
        let queries = if self.random.percent(35) { self.random.between(1, 4) } else { self.random.between(1, 70) };
        let is_long = self.random.percent(25);
        let keys = if is_long { self.random.between(130, 600) } else { self.random.between(0, 70) };
        let (queries, keys) = (self.maybe_open(queries), self.maybe_open(keys));
        let [batch, heads, group] = [(); 3].map(|()| if is_long { 1 } else { self.random.pick(&[1, 1, 2]) });
        let group = if group == 2 { self.random.pick(&[2, 3, 7]) } else { group };
        let [depth, width] =
            [(); 2].map(|()| fixed(self.random.pick(&[1, 3, 8, 8, 16, 17, 32, if is_long { 4 } else { 64 }])));
        let sizes = [self.maybe_open(batch), fixed(heads), fixed(group), queries, keys, depth];
        let is_odd = self.random.percent(30);
        self.attention(sizes, width, is_odd)
    }

    /// If it `is_odd`, it differs from attention in a way that a matcher could overlook.
    pub fn attention(&mut self, mut sizes: [Dim; 6], width: Dim, is_odd: bool) -> Tensor {
        let oddity = is_odd.then(|| self.random.below(9));
        if matches!(oddity, Some(0..3)) {
            sizes[KEY] = sizes[QUERY];
        }
        let queries = self.head_operand(&sizes, &[BATCH, HEAD, GROUP, QUERY, DEPTH]);
        let keys = self.head_operand(&sizes, &[BATCH, HEAD, KEY, DEPTH]);
        let shared = keys.clone();
        let inputs =
            [queries, keys].map(|(x, map)| if self.random.percent(25) { (self.scaled(&x), map) } else { (x, map) });
        let mut logits = self.contract_from_zero(&sizes, inputs, &[BATCH, HEAD, GROUP, QUERY, KEY]);
        let (dims, merges_heads) = (logits.dims.clone(), self.random.percent(20));
        if merges_heads {
            let heads = self.compute("muli", sizes[HEAD], sizes[GROUP]);
            logits = self.reshape(&logits, &[sizes[BATCH], heads, sizes[QUERY], sizes[KEY]]);
        }
        for _ in 0..self.random.below(4) {
            logits = self.adjusted(&logits);
        }
        if merges_heads {
            logits = self.reshape(&logits, &dims);
        }
        let mut weights = self.softmax(&logits, if oddity == Some(0) { QUERY } else { KEY });
        match oddity {
            Some(1) => weights = self.transpose(&weights, &[BATCH, HEAD, GROUP, KEY, QUERY]),
            Some(2) => {
                let turned = self.binary("addf", &logits, logits.at([BATCH, HEAD, GROUP, KEY, QUERY]));
                weights = self.softmax(&turned, KEY);
            }
            Some(3) => self.results.push(self.random.pick(&[&logits, &weights]).clone()),
            Some(4) => weights = self.scaled(&weights),
            _ => {}
        }
        if self.random.percent(40) {
            let test = self.random.pick(&["math.isnan %a0", "arith.cmpf uno, %a0, %a0", "arith.cmpf une, %a0, %a0"]);
            let body =
                format!("%z = arith.constant 0.0 : f32; %c = {test} : f32; %r0 = arith.select %c, %z, %a0 : f32");
            weights = self.unary(&weights, &body);
        }
        let loops = [BATCH, HEAD, KEY, DEPTH];
        sizes[DEPTH] = if oddity == Some(5) { sizes[DEPTH] } else { width };
        let values = match oddity {
            Some(5) => shared,
            Some(6) => self.constant(&picked(&sizes, &loops), &Type::F32, 1.0).at(loops),
            Some(7) => self.head_operand(&sizes, &[KEY, DEPTH]),
            _ => self.head_operand(&sizes, &loops),
        };
        let axes = self.random.pick(&[[BATCH, HEAD, GROUP, QUERY, DEPTH], [BATCH, QUERY, HEAD, GROUP, DEPTH]]);
        let axes = if oddity == Some(8) { self.random.shuffled(axes) } else { axes.to_vec() };
        self.contract_from_zero(&sizes, [weights.whole(), values], &axes)
    }

    fn head_operand(&mut self, sizes: &[Dim], loops: &[usize]) -> (Tensor, Vec<String>) {
        let mut loops = if self.random.percent(30) { self.random.shuffled(loops.to_vec()) } else { loops.to_vec() };
        let mut x = self.operand(&picked(sizes, &loops), &Type::F32, 1.0);
        if !loops.contains(&GROUP) && self.random.percent(30) {
            x = self.broadcast(&x, 2, sizes[GROUP]);
            loops.insert(2, GROUP);
        }
        x.at(loops)
    }

    fn scaled(&mut self, x: &Tensor) -> Tensor {
        match self.random.below(3) {
            0 => self.with_number("mulf", x, 0.35),
            1 => self.with_number("divf", x, -2.0),
            _ => {
                let factor = self.argument(&[], &Type::F32, 1.0);
                self.binary("mulf", x, factor.whole())
            }
        }
    }

    /// One step between the scores and the softmax. Masks may hide whole rows.
    fn adjusted(&mut self, x: &Tensor) -> Tensor {
        let (query, key) = (x.rank() - 2, x.rank() - 1);
        let axes: Vec<usize> =
            (0..x.rank()).filter(|&axis| self.random.percent(if axis < query { 30 } else { 70 })).collect();
        let hidden = literal(self.random.pick(&[f64::NEG_INFINITY, f64::NEG_INFINITY, -1e30]), &Type::F32);
        let hide = format!("%h = arith.constant {hidden}; %r0 = arith.select %c, %a0, %h : f32");
        match self.random.below(8) {
            0 => self.scaled(x),
            1 => self.unary(x, "%r0 = math.tanh %a0 : f32"),
            2 => {
                let bias = self.operand(&picked(&x.dims, &axes), &Type::F32, 4.0);
                self.binary("addf", x, bias.at(axes))
            }
            3 => {
                let mask = self.operand(&picked(&x.dims, &axes), &Type::I1, 1.0);
                self.map(&x.dims, &Type::F32, &[x.whole(), mask.at(axes)], &hide.replace("%c,", "%a1,"))
            }
            // A causal mask that is made apart, as exporters do, for queries that come after some of the keys.
            4 | 5 => {
                let position = "%i = linalg.index 0 : index; %r0 = arith.index_cast %i : index to i64";
                let [queries, keys] =
                    [query, key].map(|axis| self.map(&x.dims[axis..=axis], &Type::I64, &[], position));
                let (past, lowest) = (self.random.between(-2, 9), literal(f64::from(f32::MIN), &Type::F32));
                let hidden = self.random.pick(&[hidden, lowest]);
                let body = format!(
                    "%p = arith.constant {past} : i64; %q = arith.addi %a0, %p : i64; \
                     %c = arith.cmpi sle, %a1, %q : i64; %z = arith.constant 0.0 : f32; \
                     %h = arith.constant {hidden}; %r0 = arith.select %c, %z, %h : f32"
                );
                let mask = self.map(&x.dims[query..], &Type::F32, &[queries.at([0]), keys.at([1])], &body);
                self.binary("addf", x, mask.at([query, key]))
            }
            _ => {
                let predicate = self.random.pick(&["sge", "sge", "sgt", "slt"]);
                let compare = format!("%q = linalg.index {query} : index; %k = linalg.index {key} : index");
                self.unary(x, &format!("{compare}; %c = arith.cmpi {predicate}, %q, %k : index; {hide}"))
            }
        }
    }
}
