import { expect, test } from 'vitest';
import { imagesIn, stepsOf, withImages } from '../../core/dockerfile.ts';

const dockerfile = String.raw`# FROM commented
ARG JDK=17
ARG BASE="gradle:8-jdk$JDK"
from --platform=linux/amd64 $BASE AS Build
RUN --mount=type=cache,target=/c --mount=type=bind,from=tools:1,target=/t \
  # a comment in the middle
  make
RUN <<END
FROM heredoc
END
FROM build AS second
COPY --from=docker.io/library/node:22 ["/usr/local", "/opt/a b"]
COPY --from=0 a b
ONBUILD COPY --from=late a b
FROM \
  scratch
COPY --from=second a b
`;

test.each(['\n', '\r\n'])('images are found and replaced, and stages are not, with %j', (end) => {
  const text = dockerfile.replaceAll('\n', end);
  expect(imagesIn(text, { JDK: '21' })).toEqual(['gradle:8-jdk21', 'tools:1', 'docker.io/library/node:22', 'late']);

  const names = { 'gradle:8-jdk17': 'a', 'tools:1': 'b', 'node:22': 'c', 'late:latest': 'd', second: 'no' };
  expect(withImages(text, {}, names)).toBe(
    text.replace('$BASE', 'a').replace('tools:1', 'b').replace('docker.io/library/node:22', 'c').replace('=late', '=d'),
  );
});

test('a name is an image until a stage has taken it', () => {
  expect(imagesIn('FROM node AS node\nFROM node')).toEqual(['node']);
});

test('a step has its flags apart from its words, in either form', () => {
  expect(stepsOf('copy --chown=1 a b/ c\nADD ["x y", "z"]')).toEqual([
    { keyword: 'COPY', line: 1, flags: [{ name: 'chown', value: '1' }], words: ['a', 'b/', 'c'] },
    { keyword: 'ADD', line: 2, flags: [], words: ['x y', 'z'] },
  ]);
});
