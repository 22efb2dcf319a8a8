/** What a script answers when another process holds the session. */
export const BUSY = -1;
/** Otherwise, an append that is refused answers with the last sequence number. */
export const DONE = -2;

/** `holder` outlives `lease`, so that a holder who stalled may go on if nobody has taken over. */
export const SESSION_KEYS = ['holder', 'lease', 'events', 'blobs'] as const;

const NAMES = `
  local holder, lease, events, blobs, summaries, recent, owned = unpack(KEYS)
  local token = ARGV[1]`;

const FENCE = `
  if token == '' then
    if redis.call('EXISTS', lease) == 1 then return ${BUSY} end
  elseif redis.call('GET', holder) ~= token then
    return ${BUSY}
  end`;

// Each may arrive twice, since the client sends a command again when the connection broke before its answer.
const BODIES = {
  take: `
    local current = redis.call('GET', lease)
    if current and current ~= token then return ${BUSY} end
    redis.call('SET', holder, token)
    redis.call('SET', lease, token, 'PX', ARGV[2])`,
  renew: `${FENCE}
    redis.call('SET', lease, token, 'PX', ARGV[2])`,
  give: `${FENCE}
    redis.call('DEL', holder, lease)`,
  appendEvents: `
    local first, id, summary, time = tonumber(ARGV[2]), ARGV[3], ARGV[4], ARGV[5]
    local last = redis.call('LLEN', events)
    if last == 0 and first > 1 then return 0 end
    ${FENCE}
    if last ~= first - 1 then
      local repeated = token ~= '' and last == first + #ARGV - 6 and redis.call('LINDEX', events, -1) == ARGV[#ARGV]
      return repeated and ${DONE} or last
    end
    for i = 6, #ARGV do redis.call('RPUSH', events, ARGV[i]) end
    if summary ~= '' then
      redis.call('HSET', summaries, id, summary)
      redis.call('ZADD', recent, time, id)
      redis.call('ZADD', owned, time, id)
    end`,
  // Someone who only watches a session may keep notes beside it.
  putBlob: `
    if token ~= '' and redis.call('GET', holder) ~= token then return ${BUSY} end
    redis.call('HSET', blobs, ARGV[2], ARGV[3])`,
  erase: `
    if redis.call('EXISTS', lease) == 1 then return ${BUSY} end
    redis.call('DEL', holder, events, blobs)
    redis.call('HDEL', summaries, ARGV[2])
    redis.call('ZREM', recent, ARGV[2])
    redis.call('ZREM', owned, ARGV[2])`,
};

export type ScriptName = keyof typeof BODIES;

export const SCRIPTS = Object.fromEntries(
  Object.entries(BODIES).map(([name, body]) => [
    name,
    { numberOfKeys: 7, lua: `${NAMES}${body} return ${DONE}` },
  ]),
);
