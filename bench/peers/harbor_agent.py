"""The least that an agent can do in Harbor: one model call and one exec a turn."""

import json

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from openai import AsyncOpenAI

BASH = {
    "type": "function",
    "function": {
        "name": "bash",
        "parameters": {"type": "object", "properties": {"command": {"type": "string"}}},
    },
}

# Shared, since a client for each trial would load the certificates each time.
client = AsyncOpenAI()


class BashAgent(BaseAgent):
    @staticmethod
    def name() -> str:
        return "bash-agent"

    def version(self) -> str:
        return "1"

    async def setup(self, environment: BaseEnvironment) -> None:
        pass

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        messages = [{"role": "user", "content": instruction}]
        while True:
            completion = await client.chat.completions.create(model=self.model_name, messages=messages, tools=[BASH])
            reply = completion.choices[0].message
            if not reply.tool_calls:
                return
            messages.append(reply.model_dump(exclude_none=True))
            for call in reply.tool_calls:
                result = await environment.exec(json.loads(call.function.arguments)["command"])
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result.stdout or ""})
