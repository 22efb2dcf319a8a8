import '../polyfill.js';
import { Writable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { Box, type Instance, render } from 'ink';
import { Component, type ReactElement, type ReactNode } from 'react';
import type { Key } from '../terminal/keys.js';
import type { Size } from '../terminal/terminal.js';
import { ReadyRows } from './ready-rows.js';
import { type Surroundings, SurroundingsContext } from './view.js';

interface HostListener {
  /** A component changed by itself. */
  changed(): void;
  failed(error: unknown): void;
}

/**
 * Runs Ink off screen and hands over its rows. Ink's cost grows with every cell of a frame, so it draws the
 * input, the approvals and the views, and the transcript's ready-made rows are put above them.
 */
export class InkHost {
  rows: string[] = [];
  private ink: Instance | undefined;
  private rendering = false;
  private failures = 0;
  private inputs: unknown[] = [];
  private surroundings: Surroundings = {
    size: { columns: 0, rows: 0 },
    ready: new ReadyRows(),
    handlers: new Set(),
  };
  private readonly output = new Writable({
    decodeStrings: false,
    write: (frame: string, _encoding, done) => {
      this.rows = this.surroundings.ready.redeem(frame).split('\n');
      done();
      if (!this.rendering) this.listener.changed();
    },
  });

  constructor(private readonly listener: HostListener) {}

  /** For a component with no state of its own. While an answer streams, this spares Ink every frame. */
  renderIfChanged(element: ReactElement, size: Size): void {
    const inputs = [element.type, element.props, size, this.failures];
    if (isDeepStrictEqual(inputs, this.inputs)) return;
    this.render(element, size);
    this.inputs = inputs;
  }

  /** Also applies the state that key handlers have set. */
  render(node: ReactNode, size: Size): void {
    const known = this.surroundings.size;
    if (size.columns !== known.columns || size.rows !== known.rows)
      this.surroundings = { ...this.surroundings, size };
    const stdout = Object.assign(this.output, size) as NodeJS.WriteStream;
    const tree = (
      <SurroundingsContext value={this.surroundings}>
        <Box flexDirection="column" width={size.columns}>
          <Boundary key={this.failures} failed={this.failed}>
            {node}
          </Boundary>
        </Box>
      </SurroundingsContext>
    );
    this.inputs = [];
    this.rendering = true;
    // With `debug`, Ink writes each frame whole and at once, with no cursor codes.
    if (this.ink) this.ink.rerender(tree);
    else this.ink = render(tree, { stdout, debug: true, interactive: false, patchConsole: false });
    this.rendering = false;
  }

  /** Whether a component used the key. */
  press(key: Key): boolean {
    return [...this.surroundings.handlers].some((handler) => handler(key));
  }

  private readonly failed = (error: unknown): void => {
    this.failures++;
    this.listener.failed(error);
  };
}

class Boundary extends Component<{ failed(error: unknown): void; children: ReactNode }, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError(): { broken: boolean } {
    return { broken: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.failed(error);
  }

  override render(): ReactNode {
    return this.state.broken ? null : this.props.children;
  }
}
