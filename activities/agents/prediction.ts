import { patchingFiles } from '../../core/swe-bench/apply-patch.ts';
import type { Agent } from './agent.ts';
import { nothingAgent } from './nothing.ts';
import { scriptAgent } from './script.ts';

/** Applies a diff that was written elsewhere. One that does not apply changes nothing, and stops as `blocked`. */
export function predictionAgent(patch: string): Agent {
  if (patch.trim() === '') return nothingAgent;
  const script = scriptAgent('the patch', () => patchingFiles(patch));
  return {
    ...script,
    async decide(context, session) {
      const decision = await script.decide(context, session);
      if (decision.kind !== 'stop') return decision;
      const { text = '', isError } = session().turns[0]?.outcome?.results[0] ?? {};
      const cause = /^error: (.{1,300})/m.exec(text)?.[1] ?? 'see the first turn';
      const detail = isError ? `the patch does not apply: ${cause}` : 'the patch was applied';
      return { kind: 'stop', stop: { ...decision.stop, detail } };
    },
  };
}
