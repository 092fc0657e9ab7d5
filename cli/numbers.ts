import { InvalidArgumentError } from 'commander';

/** Parses a flag's value. Whether the number is in range is for the service to say. */
export function number(text: string): number {
  if (/^\d+(\.\d*)?$|^\.\d+$/.test(text) && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a number, such as 8 or 0.25.');
}

/** As `number`, for a setting that can be cleared. */
export function numberOrNone(text: string): number | 'none' {
  return text === 'none' ? text : number(text);
}
