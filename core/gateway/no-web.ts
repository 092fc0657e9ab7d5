import { dig, isObject, type JsonObject, objectsOf, stringOf } from '../json.ts';
import type { Warn } from './wire.ts';

/** What would let an agent with no network reach the web through its provider. */

/** Listed by what is known to run on the client or to only look up other tools, since providers keep adding the rest. */
const harmlessTool =
  /^(function|custom|namespace|local_shell|shell|apply_patch|(bash|text_editor|computer|memory|tool_search)(_.+)?)$/;

/** `background` would also let a reply escape metering, and `models` the pinned model. */
const hostedFields = [
  ...['web_search_options', 'search_parameters', 'enable_search', 'plugins', 'mcp_servers', 'container'],
  ...['background', 'models', 'fallbacks', 'preset', 'prompt'],
];

export function withoutWeb(body: JsonObject, field: string, warn: Warn): JsonObject {
  for (const name of hostedFields) if (body[name]) warn(`the gateway removed the field "${name}"`);
  const kept = withLocalTools(
    Object.fromEntries(Object.entries(body).filter(([name]) => !hostedFields.includes(name))),
    warn,
  );
  const lostAll = objectsOf(body.tools).length > 0 && objectsOf(kept.tools).length === 0;
  return {
    ...kept,
    ...(lostAll && { tools: undefined, tool_choice: undefined }),
    [field]: withoutLinks(body[field], field === 'input' ? 'input_text' : 'text', warn),
  };
}

/** Tools may also be in a namespace, or in an item of the conversation. */
function withLocalTools(holder: JsonObject, warn: Warn): JsonObject {
  if (!Array.isArray(holder.tools)) return holder;
  const tools = objectsOf(holder.tools).filter((tool) => {
    const type = stringOf(tool.type) || (tool.name || tool.function ? 'custom' : Object.keys(tool).join());
    const isLocal =
      harmlessTool.test(type) && (type !== 'shell' || (dig(tool, 'environment', 'type') ?? 'local') === 'local');
    if (!isLocal) warn(`the gateway removed the provider's tool "${type}"`);
    return isLocal;
  });
  return { ...holder, tools: tools.map((tool) => withLocalTools(tool, warn)) };
}

/** A provider fetches an image, a document or a recording that is given by its address. */
function withoutLinks(block: unknown, textType: string, warn: Warn): unknown {
  if (Array.isArray(block)) return block.map((each) => withoutLinks(each, textType, warn));
  if (!isObject(block) || !Object.keys(block).some((name) => mayLead(name, block[name]))) return block;
  const media = Object.keys(block).flatMap((name) =>
    name.endsWith('_url') ? [block[name], dig(block, name, 'url')] : [],
  );
  if ([...media, dig(block, 'source', 'url'), block.file_data, dig(block, 'file', 'file_data')].some(isLink)) {
    warn('the gateway removed a link that the provider would have fetched');
    return { type: textType, text: '[a link to the web was removed]' };
  }
  const inner = ['content', 'output', 'source'].filter((name) => name in block);
  const cleaned = inner.map((name) => [name, withoutLinks(block[name], textType, warn)]);
  return { ...withLocalTools(block, warn), ...Object.fromEntries(cleaned) };
}

/** Most of a conversation is plain text, and each call waits for this walk through all of it. */
function mayLead(name: string, value: unknown): boolean {
  return typeof value === 'object' || name === 'file_data' || name.endsWith('_url');
}

/** Inline data is a `data:` URL or bare base64, which has no colon. Parsers of URLs forgive too much to list the rest. */
function isLink(value: unknown): boolean {
  return typeof value === 'string' && !value.startsWith('data:') && value.includes(':');
}
