import { z } from 'zod';

export const digestPattern = /^[0-9a-f]{64}$/;

export const folderDigestSchema = z.string().regex(digestPattern, 'must be the digest of an uploaded folder');

export const agentFolderSchema = z
  .object({
    digest: z.string().describe('What a command agent gives as its `folder`'),
    entries: z.int().describe('Files, folders and links'),
    bytes: z.int(),
  })
  .meta({ id: 'AgentFolder' });
export type AgentFolder = z.infer<typeof agentFolderSchema>;
