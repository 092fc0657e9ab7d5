import { instructionRequestSchema, writtenInstructionSchema } from '../../core/from-commit/instruction.ts';
import { chooseModel, requireKey } from '../choose-model.ts';
import { type Routes, untilClientLeaves } from './routes.ts';

export const instructionRoutes: Routes = async (app, { services }) => {
  app.post(
    '/instructions',
    {
      schema: {
        tags: ['tasks'],
        summary: "Have a model write a task's instruction from a commit, in one paid call",
        body: instructionRequestSchema,
        response: { 200: writtenInstructionSchema },
      },
    },
    async ({ body }, reply) => {
      const signal = untilClientLeaves(reply);
      const model = await chooseModel(services, body.model);
      await requireKey(services, model);
      return services.writeInstruction(model, body, signal);
    },
  );
};
