import { describe, expect, test } from 'vitest';
import { parseJunit } from '../../../core/reports/junit.ts';

describe('parseJunit', () => {
  test('finds cases at any depth and ignores header totals', () => {
    const xml = `<?xml version="1.0"?><testsuites tests="99" failures="9"><testcase name="007"/>
      <testsuite><testsuite><testcase classname="a.b" name="deep"/></testsuite></testsuite></testsuites>`;
    expect(parseJunit(xml)).toEqual([
      { name: '007', classname: '', outcome: 'passed' },
      { name: 'deep', classname: 'a.b', outcome: 'passed' },
    ]);
  });

  test.each([
    ['<testcase><skipped/></testcase>', 'skipped'],
    ['<testcase><skipped/><failure/></testcase>', 'failed'],
    ['<testcase><failure/><error/></testcase>', 'errored'],
    ['<testcase status="disabled"/>', 'skipped'],
    ['<testcase status="failed"/>', 'failed'],
    ['<testcase><flakyFailure/></testcase>', 'passed'],
    ['<testcase><system-out><![CDATA[<failure/><testcase/>]]></system-out><!-- <error/> --></testcase>', 'passed'],
  ])('reads %s as %s', (testCase, outcome) => {
    expect(parseJunit(`<testsuite>${testCase}</testsuite>`)).toMatchObject([{ outcome }]);
  });

  test('decodes built-in entities once, and never those that the report declares', () => {
    const xml = `<!DOCTYPE testsuite [<!ENTITY big "xxxxxxxx">]>
      <testsuite><testcase name="&lt;&amp;lt;&#65;&#x1F600;&#x110000;&big;"/></testsuite>`;
    expect(parseJunit(xml)).toMatchObject([{ name: '<&lt;A😀&#x110000;&big;' }]);
  });

  test('rejects a report cut off at any point', () => {
    const xml = '<testsuites><testsuite><testcase name="a"/><testcase><failure/></testcase></testsuite></testsuites>';
    for (let length = 0; length < xml.length; length += 1) {
      expect(() => parseJunit(xml.slice(0, length)), xml.slice(0, length)).toThrow('cut off');
    }
  });

  test.each(['<html><testcase/></html>', 'ok 1 - passes', '<testsuite/><testsuite/>'])('rejects %s', (text) => {
    expect(() => parseJunit(text)).toThrow(/not (JUnit )?XML/);
  });
});
