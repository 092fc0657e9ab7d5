import { awakeMs } from '../../awake-clock.ts';

/**
 * An external agent's working time. It stands still while Proctor holds a call and none is at the provider. Each lap
 * goes into one event, so calls that overlap are not counted twice.
 */
export class Stopwatch {
  readonly #calls = { held: 0, asking: 0 };
  #lapMs = 0;
  #readAt = awakeMs();

  get isRunning(): boolean {
    return this.#calls.held === 0 || this.#calls.asking > 0;
  }

  /** Since the last lap. */
  get seconds(): number {
    this.#read();
    return Math.ceil(this.#lapMs) / 1000;
  }

  lap(): number {
    const { seconds } = this;
    this.#lapMs = 0;
    return seconds;
  }

  refund(ms: number): void {
    this.#read();
    this.#lapMs = Math.max(0, this.#lapMs - ms);
  }

  async while<T>(state: 'held' | 'asking', work: () => Promise<T>): Promise<T> {
    this.#count(state, 1);
    try {
      return await work();
    } finally {
      this.#count(state, -1);
    }
  }

  #count(state: 'held' | 'asking', change: number): void {
    this.#read();
    this.#calls[state] += change;
  }

  #read(): void {
    const now = awakeMs();
    if (this.isRunning) this.#lapMs += now - this.#readAt;
    this.#readAt = now;
  }
}
