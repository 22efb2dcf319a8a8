import { WAITING, type Waiting } from '../tool.js';

interface GraphWork<Node> {
  /** The nodes that have not ended, and that nothing holds back. A node keeps its identity until it ends. */
  ready(): readonly Node[];
  /** Called once the node is ready, and again after each wake-up while it waits. */
  advance(node: Node): Promise<Waiting | undefined>;
  nextWake(): Promise<void>;
}

/** Runs the steps of a plan, or the nodes of a graph, side by side until none is ready or all that are ready wait. */
export async function runGraph<Node>({
  ready,
  advance,
  nextWake,
}: GraphWork<Node>): Promise<Waiting | undefined> {
  const running = new Set<Node>();
  /** For each waiting node, the wake-up that it waits for: a node that missed one is tried again. */
  const waitingFor = new Map<Node, Promise<void>>();
  // Racing the same promises again and again would pile up a listener on each, for every node that ends.
  let notify = (): void => {};
  const errors: unknown[] = [];
  let watched: Promise<void> | undefined;

  while (true) {
    const changed = new Promise<void>((resolve) => {
      notify = resolve;
    });
    const wake = nextWake();
    if (wake !== watched) void wake.then(() => notify());
    watched = wake;

    const nodes = ready();
    for (const node of nodes) {
      if (running.has(node) || waitingFor.get(node) === wake) continue;
      running.add(node);
      advance(node).then(
        (result) => {
          running.delete(node);
          if (result === WAITING) waitingFor.set(node, wake);
          notify();
        },
        (error) => {
          errors.push(error);
          notify();
        },
      );
    }
    if (running.size === 0) return nodes.length > 0 ? WAITING : undefined;
    await changed;
    if (errors.length > 0) throw errors[0];
  }
}

/** The ids of nodes that can never run because they are in, or behind, a cycle. */
export function blockedByCycle(nodes: readonly { id: string; needs: readonly string[] }[]): string[] {
  let left = nodes;
  while (true) {
    const unsettled = new Set(left.map(({ id }) => id));
    const blocked = left.filter(({ needs }) => needs.some((id) => unsettled.has(id)));
    if (blocked.length === left.length) return [...unsettled];
    left = blocked;
  }
}
