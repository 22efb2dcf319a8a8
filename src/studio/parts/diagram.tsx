import once from 'lodash-es/once.js';
import { type ReactNode, useCallback, useState } from 'react';
import { useResource } from '../client/hooks.js';
import { CopyButton, Loading, Problem, Scroller } from './basics.js';

type Library = typeof import('./mermaid-svg.js');

interface DiagramProps {
  label: string;
  /** It is drawn again when this changes. */
  mermaid: string;
  draw(library: Library): string;
}

/** Shown as an image, in which nothing can run or fetch. The last picture stays until the next is drawn. */
export function Diagram({ label, mermaid, draw }: DiagramProps): ReactNode {
  const [isFitted, setFitted] = useState(true);
  const [svg, setSvg] = useState('');
  // biome-ignore lint/correctness/useExhaustiveDependencies: the Mermaid stands for all that is drawn.
  const load = useCallback(
    once(async () => setSvg(draw(await import('./mermaid-svg.js')))),
    [mermaid],
  );
  const { error } = useResource(load);
  return (
    <div className="card diagram">
      <div className="row">
        <button type="button" onClick={() => setFitted(!isFitted)}>
          {isFitted ? 'Actual size' : 'Fit'}
        </button>
        <CopyButton label="Copy Mermaid" text={mermaid} />
      </div>
      <Problem text={error && `The diagram could not be drawn: ${error}`} />
      {svg ? (
        <Scroller label="Diagram" className={isFitted ? 'fitted' : ''}>
          <img alt={label} src={`data:image/svg+xml,${encodeURIComponent(svg)}`} />
        </Scroller>
      ) : (
        !error && <Loading />
      )}
    </div>
  );
}
