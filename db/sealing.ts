import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';

const ivBytes = 12;
const tagBytes = 16;

/** AES-256-GCM for provider keys at rest. */
export class Sealer {
  private derived: Buffer | undefined;

  constructor(
    private readonly secret: string,
    private readonly salt: string,
  ) {}

  private get key(): Buffer {
    this.derived ??= scryptSync(this.secret, this.salt, 32);
    return this.derived;
  }

  seal(text: string): string {
    const iv = randomBytes(ivBytes);
    const cipher = createCipheriv('aes-256-gcm', this.key, iv);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Null when the text was sealed under another secret, or is damaged. */
  open(sealed: string): string | null {
    const bytes = Buffer.from(sealed, 'base64');
    try {
      const iv = bytes.subarray(0, ivBytes);
      const decipher = createDecipheriv('aes-256-gcm', this.key, iv, { authTagLength: tagBytes });
      decipher.setAuthTag(bytes.subarray(ivBytes, ivBytes + tagBytes));
      return Buffer.concat([decipher.update(bytes.subarray(ivBytes + tagBytes)), decipher.final()]).toString();
    } catch {
      return null;
    }
  }
}
