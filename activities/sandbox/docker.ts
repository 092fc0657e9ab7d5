import type Docker from 'dockerode';
import type { Backend } from './backend.ts';

export interface DockerOptions {
  installation: string;
  defaultImage: string | null;
  imagesFolder: string;
  docker?: Docker.DockerOptions;
}

export declare function dockerBackend(options: DockerOptions): Backend;
/** Why no engine can be used, or null when one answers. */
export declare function probeDocker(options?: Docker.DockerOptions): Promise<string | null>;
