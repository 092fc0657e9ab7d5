export interface Finding {
  status: 'PASS' | 'FAIL' | 'NOT_ATTEMPTED';
  detail: string;
  share?: number;
  output?: string;
}

const shown = 3;

/** The first few, for a verdict's one line. */
export function firstOf(items: readonly string[]): string {
  const rest = items.length > shown ? [`and ${items.length - shown} more`] : [];
  return [...items.slice(0, shown), ...rest].join('; ');
}

export function failure(problems: readonly string[]): Finding {
  const distinct = [...new Set(problems)];
  return { status: 'FAIL', detail: firstOf(distinct), output: distinct.join('\n') };
}
