import {
  correctionOf,
  type Matching,
  matchAttempts,
  matchPrompt,
  matchTool,
  type Plans,
  readMatches,
} from '../../core/comparison/plan-matching.ts';
import type { ChosenModel } from '../../core/define-run.ts';
import { UnavailableError } from '../../core/errors.ts';
import { costOf } from '../../core/pricing.ts';
import { addWork, noUsage, type Usage } from '../../core/usage.ts';
import { askDirectly, halfTheWindow, type ModelAccess } from './ask-directly.ts';

/** Has a model say which subtasks of two plans do the same work. */
export async function matchPlans(
  access: ModelAccess,
  chosen: ChosenModel,
  plans: Plans,
  signal: AbortSignal,
): Promise<Matching> {
  const { provider, settings } = chosen;
  const model = `${provider.key}/${chosen.model}`;
  const messages = matchPrompt(plans, halfTheWindow(chosen));
  let usage = noUsage;
  for (;;) {
    const reply = await askDirectly(access, chosen, { messages, tools: [matchTool] }, signal);
    const call = { usage: reply.usage, usd: costOf(reply.usage, settings.prices) };
    usage = addWork(usage, { call: { ...call, seconds: 0, charged: { tokens: 0, usd: 0 } } });
    const answer = readMatches(reply, plans);
    if ('matches' in answer) return { ...answer, matcher: { model, scripted: provider.scripted, usage } };
    if (usage.calls === matchAttempts) {
      throw new UnavailableError(
        `${model} did not match the plans in ${matchAttempts} tries, which took ${spendOf(usage)}. ` +
          `It was last told: ${answer.problem}. Try again, or name another model`,
      );
    }
    messages.push(...correctionOf(reply, answer.problem));
  }
}

function spendOf({ inputTokens, outputTokens, usd }: Usage): string {
  if (inputTokens === null || outputTokens === null) return 'an unknown number of tokens';
  return `${inputTokens + outputTokens} tokens${usd === null ? '' : ` and $${usd.toFixed(4)}`}`;
}
