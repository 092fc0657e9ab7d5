import './plot.css';
import { type PlotOptions, plot } from '@observablehq/plot';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { safeText } from '../text/safe-text.ts';

interface Props {
  /** What it shows, for those who cannot see it. */
  label: string;
  /** It is drawn again whenever this is another function, so make it with `useCallback`. */
  options(width: number): PlotOptions;
}

/** What all plots share, on the page and in a file. */
export function inHouseStyle({ x, y, ...rest }: PlotOptions): PlotOptions {
  return {
    className: 'plot',
    x: { labelAnchor: 'center', labelArrow: false, ...x },
    y: { labelArrow: false, ...y },
    ...rest,
  };
}

/** An Observable Plot as wide as its place. */
export function Plot({ label, options }: Props): ReactNode {
  const place = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (place.current) observer.observe(place.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (width === 0) return;
    const drawing = plot(inHouseStyle({ width, ...options(width) }));
    // The page's policy forbids the style elements that Plot adds, so plot.css has their rules.
    for (const style of drawing.querySelectorAll('style')) style.remove();
    drawing.setAttribute('aria-hidden', 'true');
    spellOutControls(drawing);
    // Tips are drawn as the pointer moves.
    const observer = new MutationObserver(() => spellOutControls(drawing));
    observer.observe(drawing, { childList: true, subtree: true });
    place.current?.replaceChildren(drawing);
    return () => observer.disconnect();
  }, [options, width]);

  return <div ref={place} className="plot-place" role="img" aria-label={label} />;
}

function spellOutControls(root: Node): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) node.nodeValue = safeText(node.nodeValue ?? '');
}
