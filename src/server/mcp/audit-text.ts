import type { App } from '../../app/app.js';
import { isSecretName } from '../../config/secrets.js';
import { REDACTED } from '../../runtime/text.js';
import { storable } from '../database.js';

const API_KEY = /sldx_\w{8,}/g;

/** With no secret in it, and short enough for its column. */
export function auditText(
  app: App,
  text: string | undefined,
  most = app.settings.mcp.audit.max_payload_chars,
): string | undefined {
  return text && storable(masked(app, text), most);
}

export function auditJson(app: App, value: unknown): string | undefined {
  try {
    const json = JSON.stringify(value, (key, item: unknown) => {
      if (typeof item !== 'string') return item;
      if (isSecretName(key)) return REDACTED;
      // Escapes would disguise a secret. All other text is masked in one go.
      return JSON.stringify(item).length > item.length + 2 ? masked(app, item) : item;
    });
    return auditText(app, json);
  } catch {
    return '[nested too deeply]';
  }
}

function masked(app: App, text: string): string {
  return app.redact(text, app.folder).replace(API_KEY, REDACTED);
}
