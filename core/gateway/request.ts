import { hashOf } from '../fingerprint.ts';
import type { JsonObject } from '../json.ts';
import { limits } from '../limits.ts';
import { clip } from '../text.ts';
import type { Exchange } from './exchange.ts';
import { withoutWeb } from './no-web.ts';
import { atPlainPrice } from './plain-price.ts';
import type { GatewayWire, Item, Pins } from './wire.ts';

/** Messages for the gateway to insert after the item that `anchor` names. */
export interface Insertion {
  anchor: string | null;
  texts: string[];
}

/** A model call, as an external agent sent it. */
export class AgentRequest {
  readonly items: Item[];
  #position: string | undefined;

  constructor(
    readonly wire: GatewayWire,
    readonly body: JsonObject,
  ) {
    this.items = wire.requests.itemsOf(body).map(wire.requests.readItem);
  }

  /** The id of the newest tool result. */
  get newestResult(): string | null {
    return this.items.findLast(({ results }) => results.length > 0)?.results.at(-1)?.id ?? null;
  }

  /** A CLI that resumes adds messages of its own, so only a command's whole conversation can be compared. */
  position(isCli: boolean): string {
    const results = this.items.flatMap(({ results }) => results);
    if (isCli) return hashOf([results.length, this.newestResult]);
    this.#position ??= hashOf([this.wire.requests.systemOf(this.body), this.storedPast, this.items]);
    return this.#position;
  }

  /** What follows the model's last words. */
  inputs(): Exchange['inputs'] {
    const items = this.newItems();
    const isOpening = items.length === this.items.length;
    const system = { role: 'system', text: isOpening ? this.wire.requests.systemOf(this.body) : '' } as const;
    return [system, ...items].flatMap(({ role, text }) =>
      text && role !== 'assistant' ? { role, text: clip(text, limits.exchangeCharacters) } : [],
    );
  }

  /** Whether `text` is among what follows the model's last words. A CLI may pass a message on in a tool's result. */
  says(text: string): boolean {
    const texts = this.newItems().flatMap((item) => [item.text, ...item.results.map((result) => result.text)]);
    return texts.some((said) => said.includes(text.trim()));
  }

  /** Where a new message belongs: after the user's last item. */
  anchor(): string | null {
    return this.anchors().findLast((anchor) => anchor !== null) ?? null;
  }

  /** The body for the provider, and what had to be taken out of it. */
  upstream(pins: Pins, insertions: readonly Insertion[]): { body: JsonObject; warnings: string[] } {
    const { field, pin } = this.wire.requests;
    const warnings = new Set<string>();
    const warn = (warning: string): void => void warnings.add(warning);
    const steered = insertions.length > 0 ? { ...this.body, [field]: this.steered(insertions) } : this.body;
    return { body: pin(atPlainPrice(withoutWeb(steered, field, warn), warn), pins, warn), warnings: [...warnings] };
  }

  /** Names the earlier part of the conversation, where the provider keeps that and the request leaves it out. */
  private get storedPast(): unknown {
    return this.body.previous_response_id ?? this.body.conversation ?? null;
  }

  private newItems(): Item[] {
    return this.items.slice(this.items.findLastIndex(({ role }) => role === 'assistant') + 1);
  }

  /**
   * The agent never sees an inserted message, so each later request gets it again in the same place, which keeps the
   * provider's cache whole. Once the agent has dropped that place, it follows the first thing that the user says.
   */
  private steered(insertions: readonly Insertion[]): JsonObject[] {
    const { itemsOf, followedBy } = this.wire.requests;
    const anchors = this.anchors();
    // A past that the provider keeps has the message already.
    const opening = this.storedPast
      ? -1
      : this.items.findIndex(({ role, results }) => role === 'user' && results.length === 0);
    const placeOf = ({ anchor }: Insertion): number =>
      anchor !== null && anchors.includes(anchor) ? anchors.indexOf(anchor) : opening;
    return itemsOf(this.body).flatMap((item, index) => {
      const texts = insertions.filter((insertion) => placeOf(insertion) === index).flatMap(({ texts }) => texts);
      return texts.length > 0 ? followedBy(item, texts) : [item];
    });
  }

  /** A name for each of the user's items that later requests give it too, wherever they move their cache marks. */
  private anchors(): (string | null)[] {
    const seen = new Map<string, number>();
    return this.items.map(({ role, text, results }) => {
      if (role !== 'user') return null;
      const name = results.at(-1)?.id ?? hashOf(text).slice(0, 16);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return `${name}#${seen.get(name)}`;
    });
  }
}
