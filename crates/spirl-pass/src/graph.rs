//! Cycles in directed graphs.

use spirl_ir::Few;

/// The strongly connected components of the graph on `0..count`, each after all those that it leads to.
pub fn components<'a>(count: usize, successors: impl Fn(usize) -> &'a [usize]) -> Vec<Few<usize>> {
    const UNSEEN: usize = usize::MAX;
    const DONE: usize = usize::MAX - 1;
    // For a node on the stack, the lowest position there that it is known to lead to.
    let mut lowest = vec![UNSEEN; count];
    let (mut found, mut stack) = (Vec::new(), Vec::new());
    // Each node being searched, with its position on the stack and how many of its edges have been followed.
    let mut path: Vec<(usize, usize, usize)> = Vec::new();
    for root in 0..count {
        let mut next = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = next.take() {
                lowest[node] = stack.len();
                path.push((node, stack.len(), 0));
                stack.push(node);
            }
            let Some((node, position, edge)) = path.last_mut() else { break };
            match successors(*node).get(*edge) {
                Some(&target) if lowest[target] == UNSEEN => next = Some(target),
                Some(&target) => (lowest[*node], *edge) = (lowest[*node].min(lowest[target]), *edge + 1),
                None => {
                    if lowest[*node] == *position {
                        let component: Few<_> = stack.drain(*position..).collect();
                        component.iter().for_each(|&member| lowest[member] = DONE);
                        found.push(component);
                    }
                    path.pop();
                }
            }
        }
    }
    found
}
