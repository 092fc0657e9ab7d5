"""The work as an Inspect task, with Inspect's own agent and tool. inspect.ts writes work.json."""

import json
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import TaskState
from inspect_ai.tool import bash
from inspect_ai.util import ArchiveSnapshots, CheckpointConfig, SandboxSnapshotConfig, TurnInterval, sandbox

EVERY_TURN = CheckpointConfig(
    trigger=TurnInterval(every=1),
    sandbox_paths={"default": SandboxSnapshotConfig(paths=["/app"], strategy=ArchiveSnapshots())},
    max_consecutive_failures=0,
)


@scorer(metrics=[accuracy()])
def check(command: str) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = await sandbox().exec(["sh", "-c", command])
        return Score(value=CORRECT if result.success else INCORRECT)

    return score


@task
def lines() -> Task:
    work = json.loads(Path("work.json").read_text())
    return Task(
        dataset=[Sample(input=work["instruction"]) for _ in range(work["runs"])],
        solver=react(tools=[bash()], submit=False),
        scorer=check(work["check"]),
        sandbox=("docker", "compose.yaml"),
        checkpoint=EVERY_TURN if work["checkpoints"] else False,
    )
