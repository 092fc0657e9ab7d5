import type { LanguageModelV3CallOptions, LanguageModelV3GenerateResult } from '@ai-sdk/provider';
import type { Sampling } from '../../../core/conversation.ts';

export interface WireRequest {
  connection: { baseURL: string; apiKey: string; fetch: typeof fetch };
  model: string;
  reasoningEffort: Sampling['reasoningEffort'];
  call: LanguageModelV3CallOptions;
}

export type WireResult = LanguageModelV3GenerateResult;

/**
 * One protocol, spoken through its AI SDK package. Each calls `doGenerate` itself, because `generateText` would
 * validate the whole conversation again on every turn, and has its own ideas of retrying and repairing.
 */
export interface WireModule {
  generate(request: WireRequest): Promise<WireResult>;
  /** Mends a successful answer that the package would refuse whole for the sake of one part. */
  repair?(body: unknown): unknown;
}
