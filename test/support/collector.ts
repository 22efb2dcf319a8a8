import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { onTestFinished } from 'vitest';

// The fields of an OTLP trace request that the tests read, by their numbers on the wire.
const Request = protobuf
  .parse(`syntax = "proto3";
    message Request { repeated Batch batches = 1; }
    message Batch { Resource resource = 1; repeated Scope scopes = 2; }
    message Resource { repeated Pair attributes = 1; }
    message Scope { repeated Span spans = 2; }
    message Span {
      bytes trace = 1; bytes id = 2; bytes parent = 4; string name = 5; int32 kind = 6; fixed64 start = 7; fixed64 end = 8;
      repeated Pair attributes = 9; repeated Event events = 11; Status status = 15;
    }
    message Event { string name = 2; }
    message Status { string message = 2; int32 code = 3; }
    message Pair { string key = 1; Value value = 2; }
    message Value { oneof is { string text = 1; bool flag = 2; int64 whole = 3; double real = 4; List list = 5; } }
    message List { repeated Value values = 1; }`)
  .root.lookupType('Request');

const plain = (value) => value.list?.values.map(plain) ?? Object.values(value)[0];
const record = (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, plain(value)]));

/** A loopback OTLP collector. `answer` may give another status, or 'hang'. */
export async function startCollector(answer = () => 200) {
  const posts = [];
  const spans = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    posts.push({ path: request.url, headers: request.headers, body });
    const status = request.headers['content-type'] === 'application/x-protobuf' ? answer() : 415;
    if (status === 'hang') return;
    const { batches } = Request.toObject(Request.decode(body), {
      longs: Number,
      bytes: String,
      arrays: true,
    });
    for (const { resource, scopes } of status === 200 ? batches : []) {
      for (const span of scopes.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, attributes: record(span.attributes), resource: record(resource.attributes) });
      }
    }
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);

  const below = (parent, depth) =>
    spans
      .filter((span) => (span.parent || undefined) === parent)
      .flatMap(({ id, name }) => ['  '.repeat(depth) + name, ...below(id, depth + 1)]);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    posts,
    spans,
    close,
    named: (name) => spans.find((span) => span.name === name),
    /** The names of the spans, indented under their parents. */
    tree: () => below(undefined, 0),
  };
}
