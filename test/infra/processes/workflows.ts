import { condition, defineSignal, setHandler, sleep } from '@temporalio/workflow';

export async function echoAfterTimer(): Promise<string> {
  let heard = '';
  setHandler(defineSignal<[string]>('say'), (word) => {
    heard = word;
  });
  await sleep('500ms');
  await condition(() => heard !== '');
  return heard;
}
