import { type ReactNode, type SubmitEvent, useCallback } from 'react';
import { counted } from '../../runtime/text.js';
import type { ProjectSchema } from '../../server/protocol.js';
import type { Api } from '../client/api.js';
import { useResource } from '../client/hooks.js';
import { Empty, Loaded, PageHeader, Scroller } from '../parts/basics.js';
import { Diagram } from '../parts/diagram.js';
import { schemaLink } from '../route.js';

/** Past this the lines cannot be told apart, and routing them would hold up the page. */
const MOST_DRAWN = { entities: 60, links: 120 };

interface SchemaProps {
  api: Api;
  subject: string;
}

export function SchemaView({ api, subject }: SchemaProps): ReactNode {
  const narrow = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    location.assign(schemaLink(String(new FormData(event.currentTarget).get('subject')).trim()));
  };
  return (
    <>
      <PageHeader title={subject ? `Schema of ${subject}` : 'Schema'}>
        {subject && <a href={schemaLink('')}>Whole project</a>}
        <form className="row" onSubmit={narrow}>
          <input
            key={subject}
            name="subject"
            aria-label="Module or model"
            placeholder="Module or model"
            defaultValue={subject}
          />
          <button type="submit">Show</button>
        </form>
      </PageHeader>
      <Scroller label="Schema" className="pane">
        <div className="column wide stack">
          <LoadedModels key={subject} api={api} subject={subject} />
        </div>
      </Scroller>
    </>
  );
}

function LoadedModels({ api, subject }: SchemaProps): ReactNode {
  const schema = useResource(useCallback(() => api.schema(subject), [api, subject]));
  return <Loaded from={schema}>{(value) => <Models schema={value} />}</Loaded>;
}

function Models({ schema: { title, entities, links, mermaid } }: { schema: ProjectSchema }): ReactNode {
  if (entities.length === 0) {
    return (
      <Empty title="No models yet">
        <a href="#/">Describe an app</a>, and its models appear here.
      </Empty>
    );
  }
  const size = `${counted(entities.length, 'model')}, ${counted(links.length, 'relation')}`;
  return (
    <>
      <p className="muted">
        {title}: {size}
      </p>
      {entities.length > MOST_DRAWN.entities || links.length > MOST_DRAWN.links ? (
        <p className="notice info">That is too many to draw. Name a module or a model to see its diagram.</p>
      ) : (
        <Diagram
          label={`A diagram of ${size}. Tables follow.`}
          mermaid={mermaid}
          draw={({ entitiesSvg }) => entitiesSvg(mermaid)}
        />
      )}
      <div className="models">
        {entities.map((entity) => (
          <Model key={entity.name} entity={entity} />
        ))}
      </div>
    </>
  );
}

function Model({ entity }: { entity: ProjectSchema['entities'][number] }): ReactNode {
  return (
    <div className="card">
      <h2>
        <a href={schemaLink(entity.name)}>{entity.name}</a>
      </h2>
      <table aria-label={`Fields of ${entity.name}`}>
        <thead>
          <tr>
            <th>Field</th>
            <th>Type</th>
            <th>Rules</th>
          </tr>
        </thead>
        <tbody>
          {entity.attributes.map(({ name, type, relation, required, unique }) => (
            <tr key={name}>
              <td>{name}</td>
              <td>
                {relation && `${relation} `}
                {relation ? <a href={schemaLink(type)}>{type}</a> : type}
              </td>
              <td className="muted">
                {[required && 'required', unique && 'unique'].filter(Boolean).join(', ')}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
