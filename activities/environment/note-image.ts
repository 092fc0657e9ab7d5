import { noteImageUse } from '../../db/image-uses.ts';
import type { StepContext } from '../context.ts';
import type { Image } from '../sandbox/backend.ts';

/** For an image that Proctor built or saved, which `prune` may remove once no run has wanted it for long. */
export async function noted({ db, run }: StepContext, image: Image): Promise<Image> {
  await noteImageUse(db, { runId: run.id, backend: run.definition.provenance.backend, image: image.name });
  return image;
}
