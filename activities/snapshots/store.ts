export interface PackFile {
  name: string;
  content: Buffer;
}

export declare class SnapshotStore {
  static open(folder: string, stored: AsyncIterable<PackFile> | Iterable<PackFile>): Promise<SnapshotStore>;
  unsaved(): Promise<PackFile[]>;
  markSaved(files: PackFile[]): void;
  diff(from: string, to: string): Promise<Buffer>;
  close(): Promise<void>;
}
