import { applyPatch, type Operation, Pointer } from 'rfc6902';
import type { OperationSpec } from '../../blueprint/screens.js';
import { choices } from '../../faults.js';
import { sameJson } from '../../metadata/json.js';
import { isRecord, type LayoutNode, strings } from '../../metadata/types.js';
import { descendants } from '../layouts.js';
import type { Screen } from './screen.js';

const OPS = ['add', 'remove', 'replace', 'move', 'copy', 'test'] as const;
const NAMED = /^\/@([^/]+)/;
const MOST_LAYOUT_BYTES = 1_000_000;

/** RFC 6902, where a path may start at a named node (`/@stage/attrs/label`), and what is already done is skipped. */
export function applyLayoutPatch(screen: Screen): void {
  for (const [index, spec] of (screen.spec.patch ?? []).entries()) {
    const place = `${screen.place}.patch.${index}`;
    const op = screen.draft.choose(place, spec.op, OPS);
    const problem = op && applyOperation(screen, op, spec);
    if (problem) screen.draft.fault(place, problem);
    if (!op || problem) return;
  }
}

function applyOperation(
  { draft, place, layout }: Screen,
  op: Operation['op'],
  spec: OperationSpec,
): string | undefined {
  const takesFrom = op === 'move' || op === 'copy';
  if (takesFrom ? !spec.from : op !== 'remove' && spec.value === undefined)
    return `${op} needs \`${takesFrom ? 'from' : 'value'}\`.`;
  const given = takesFrom ? [spec.path, spec.from ?? ''] : [spec.path];
  if (!given.every((each) => each.startsWith('/')))
    return 'A path starts with "/", at the layout: /attrs/create, /children/0 or /@NAME.';
  const [path, from] = given.map((each) => resolve(layout, each));
  const { parent, key, value: current } = Pointer.fromJSON(path ?? '/-/-').evaluate(layout);

  if (
    op === 'remove' &&
    (path === undefined ? /^\/@[^/]+$/.test(spec.path) : isRecord(parent) && current === undefined)
  ) {
    draft.note(`The ${place} has no ${spec.path} to remove.`);
    return undefined;
  }
  if (path === undefined || (takesFrom && from === undefined)) {
    const name = NAMED.exec(path === undefined ? spec.path : (spec.from ?? ''))?.[1] ?? '';
    return `The layout has no node "${name}". ${choices(name, strings(descendants(layout).map(({ attrs }) => attrs?.name)))}`;
  }
  if (op === 'remove' && Array.isArray(parent) && !/^\/@[^/]+$/.test(spec.path) && current?.attrs?.name)
    return `Applied again, this would remove the next node too. Write the path as /@${current.attrs.name}.`;
  const value = op === 'copy' ? Pointer.fromJSON(from ?? '').get(layout) : spec.value;
  if ((op === 'add' || op === 'copy') && Array.isArray(parent) && parent.some((item) => isSame(item, value)))
    return undefined;
  if (op === 'move' && `${path}/`.startsWith(`${from}/`))
    return path === from ? undefined : 'A node cannot move into itself.';

  const [error] =
    op === 'move'
      ? move(layout, from ?? '', parent, key)
      : applyPatch(layout, [{ op, path, from, value } as Operation]);
  if (error)
    return `${op} at ${spec.path} fails. ${error.name === 'TestError' ? `It holds ${JSON.stringify(current)?.slice(0, 200)}.` : 'Nothing is at that path.'}`;
  if (op === 'copy' && JSON.stringify(layout).length > MOST_LAYOUT_BYTES)
    return 'This makes the layout larger than 1 MB.';
  return undefined;
}

/** Holds on to the destination, whose position may shift as the node is taken out. */
function move(layout: LayoutNode, from: string, parent: unknown, key: string): (Error | null)[] {
  const path = Pointer.fromJSON('/parent').add(key).toString();
  return applyPatch({ layout, parent }, [{ op: 'move', from: `/layout${from}`, path }]);
}

function resolve(layout: LayoutNode, path: string): string | undefined {
  const name = NAMED.exec(path)?.[1];
  if (name === undefined) return path;
  const start = pointerTo(layout, name);
  return start && start + path.replace(NAMED, '');
}

function pointerTo(node: LayoutNode, name: string): string | undefined {
  for (const [index, child] of (Array.isArray(node?.children) ? node.children : []).entries()) {
    const rest = child?.attrs?.name === name ? '' : pointerTo(child, name);
    if (rest !== undefined) return `/children/${index}${rest}`;
  }
  return undefined;
}

function isSame(item: unknown, value: unknown): boolean {
  const nameOf = (node: unknown): unknown => isRecord(node) && isRecord(node.attrs) && node.attrs.name;
  return sameJson(item, value) || (Boolean(nameOf(item)) && nameOf(item) === nameOf(value));
}
