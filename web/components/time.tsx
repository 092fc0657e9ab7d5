import { type ReactNode, useEffect, useState } from 'react';

const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const exact = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
const unitSeconds = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

/** In the reader's time zone. */
export function formatTime(at: string): string {
  return exact.format(new Date(at));
}

/** How long ago or how soon, with the exact time as its tooltip. */
export function Time({ at }: { at: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 30_000);
    return () => clearInterval(timer);
  }, []);
  const seconds = (Date.parse(at) - now) / 1000;
  const unit = unitSeconds.find(([, size]) => Math.abs(seconds) >= size);
  return (
    <time dateTime={at} title={formatTime(at)}>
      {unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : 'now'}
    </time>
  );
}
