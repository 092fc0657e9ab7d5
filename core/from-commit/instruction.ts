export type InstructionRequest = object;
export type WrittenInstruction = object;
