// The least that a user's own agent could be: it asks over Chat Completions, and runs each call's command.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { OPENAI_BASE_URL, OPENAI_API_KEY, PROCTOR_MODEL, PROCTOR_INSTRUCTION_FILE } = process.env;
const messages = [{ role: 'user', content: readFileSync(PROCTOR_INSTRUCTION_FILE, 'utf8') }];
for (;;) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: PROCTOR_MODEL, messages }),
  });
  if (!response.ok) {
    console.error(response.status, await response.text());
    process.exit(1);
  }
  const { message } = (await response.json()).choices[0];
  if (!message.tool_calls) break;
  messages.push(message);
  for (const { id, function: call } of message.tool_calls) {
    const output = execSync(`{ ${JSON.parse(call.arguments).command}\n} 2>&1; true`);
    messages.push({ role: 'tool', tool_call_id: id, content: output.toString() });
  }
}
