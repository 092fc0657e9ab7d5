import { type PlotOptions, plot } from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { createElement, type ReactNode } from 'react';
import { inHouseStyle } from '../components/plot.tsx';
import { safeText } from '../text/safe-text.ts';

const textNode = 3;

/** Draws with no browser. The result goes through React and not as markup, so that one thing escapes all of a file. */
export function drawToElements(options: PlotOptions): ReactNode {
  const { document } = parseHTML('<!doctype html><html><body></body></html>');
  return elementOf(plot(inHouseStyle({ ...options, document })));
}

function elementOf(node: Node): ReactNode {
  if (node.nodeType === textNode) return safeText(node.nodeValue ?? '');
  const { localName, attributes, childNodes } = node as Element;
  // plot.css has its rules.
  if (localName === 'style') return null;
  const props = Object.fromEntries([...attributes].map(({ name, value }) => [name, value]));
  return createElement(localName, props, ...[...childNodes].map(elementOf));
}
