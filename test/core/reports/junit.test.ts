import { describe, expect, test } from 'vitest';
import { parseJunit } from '../../../core/reports/junit.ts';

describe('parseJunit', () => {
  test('finds cases at any depth and ignores header totals', () => {
    const xml = `<?xml version="1.0"?><testsuites tests="99" failures="9"><testcase name="007"/>
      <testsuite><testsuite><testcase classname="a.b" name="deep"/></testsuite></testsuite></testsuites>`;
    expect(parseJunit(xml)).toMatchObject([
      { id: '007', outcome: 'passed' },
      { id: 'a.b.deep', outcome: 'passed' },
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

  test.each([
    ['pytest', 'pytest', 'classname="tests.test_a.Cart" name="adds" file="tests/test_a.py"', 'tests.test_a.Cart.adds'],
    ['vitest', 'a.test.ts', 'classname="a.test.ts" name="cart &gt; adds"', 'a.test.ts.cart > adds'],
    ['jest', 'cart', 'classname="cart adds" name="cart adds" file="a.test.js"', 'a.test.js > cart > cart adds'],
    ['Node 20', 'cart', 'classname="test" name="adds"', 'cart > adds'],
    ['Node 24', 'cart', 'classname="test" name="adds" file="/app/a.js"', '/app/a.js > cart > adds'],
    ['Surefire', 'shop.CartTest', 'classname="shop.CartTest" name="adds"', 'shop.CartTest.adds'],
  ])('puts in an id all that %s says of where a test is, once', (_, suite, attributes, id) => {
    expect(parseJunit(`<testsuite name="${suite}"><testcase ${attributes}/></testsuite>`)).toMatchObject([{ id }]);
  });

  test('decodes built-in entities once, and never those that the report declares', () => {
    const xml = `<!DOCTYPE testsuite [<!ENTITY big "xxxxxxxx">]>
      <testsuite><testcase name="&lt;&amp;lt;&#65;&#x1F600;&#x110000;&big;"/></testsuite>`;
    expect(parseJunit(xml)).toMatchObject([{ id: '<&lt;A😀&#x110000;&big;' }]);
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
