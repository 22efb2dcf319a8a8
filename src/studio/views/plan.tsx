import type { ReactNode } from 'react';
import { planDiagram, planToMermaid } from '../../runtime/graph/mermaid.js';
import { counted } from '../../runtime/text.js';
import type { LiveSession } from '../client/live-session.js';
import { Empty, Fold, Scroller } from '../parts/basics.js';
import { Diagram } from '../parts/diagram.js';
import { PlanSteps } from '../parts/item.js';
import type { PlanItem } from '../session/transcript.js';

export function PlanView({ session }: { session: LiveSession }): ReactNode {
  const plans = session.transcript.items.filter((item) => item.kind === 'plan');
  const latest = plans.pop();
  if (!latest)
    return <Empty title="No plan yet">When work is split among specialists, its steps appear here.</Empty>;
  const earlier = plans.map((plan, at) => ({ plan, number: at + 1 })).reverse();
  return (
    <Scroller label="Plans" className="pane">
      <div className="column wide stack">
        <Plan plan={latest} />
        {earlier.map(({ plan, number }) => (
          <Fold key={number} summary={`Plan ${number} · ${counted(plan.steps.length, 'step')}`}>
            {() => <Plan plan={plan} />}
          </Fold>
        ))}
      </div>
    </Scroller>
  );
}

function Plan({ plan }: { plan: PlanItem }): ReactNode {
  return (
    <div className="stack">
      <Diagram
        label="The plan as a graph. Its steps are listed next."
        mermaid={planToMermaid(plan.steps)}
        draw={({ flowchartSvg }) => flowchartSvg(planDiagram(plan.steps))}
      />
      <PlanSteps plan={plan} withResults />
    </div>
  );
}
