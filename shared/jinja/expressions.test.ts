// The expected texts are what Jinja 3.1 prints on Python 3.11.
import { describe, expect, test } from "vitest";
import { renderTemplate } from "./render.ts";

async function prints(expression: string, expected: string): Promise<void> {
  expect((await renderTemplate(`{{ ${expression} }}`, { file: "t" })).text).toBe(expected);
}

describe("operators", () => {
  test.each([
    ["-2**2, 2**3**2, 2**-1, -1|abs, not 1==2, 1<2<3>2, 2*3~'x'", "(4, 64, 0.5, 1, True, True, '6x')"],
    [
      "0x1F+0b11+0o7+1_000, 1e3, 1e22, 1e-5, 4/2, 0.1+0.2, -0.0, 0*-1",
      "(1041, 1000.0, 1e+22, 1e-05, 2.0, 0.30000000000000004, -0.0, 0)",
    ],
    ["7//2, -7//2, 7%-2, 7.5//2, -7.5%2, 1//0.1, -0.5//-7", "(3, -4, -1, 3.0, 0.5, 9.0, 0.0)"],
    [
      "2**53+1, 94906267*94906267, 2**70%-7, 10**25/10**5, -(2**70)//7",
      "(9007199254740993, 9007199515875289, -5, 1e+20, -168655945816773043347)",
    ],
    ["1==1.0==True, [1]==(1,), [1,2]<[1,3], 'Z'<'a', '😀'>'\\uffff'", "(True, False, True, True, True)"],
    [
      "0 or '' or [], 1 and 'a', 'a' in 'cat', 2 not in {2:0}, (1,)+(2,), [0]*2, 2*'ab'",
      "([], 'a', True, False, (1, 2), [0, 0], 'abab')",
    ],
    ["'a😀c'[1], 'abcde'[::-2], [1,2,3][-9:2], (1,2,3)[1:], 'abc'[5:]", "('😀', 'eca', [1, 2], (2, 3), '')"],
    ["{(1,2):3}[1,2], {1:'a'}[1.0], {1:'a',True:'b'}, {'_a':1}._a, [[5]].0.0", "(3, 'a', {1: 'b'}, 1, 5)"],
    ["'a' 'b', '\\d\\x41\\u00e9\\101', 'y' if []|select else 'n', ('x' if 0)~'.'", "('ab', '\\\\dAéA', 'y', '.')"],
  ])("%s", prints);
});

describe("formats", () => {
  test.each([
    [
      "'%05d|%-4s|%+.2f|%#x|%e|%g|%r|%c|%%' % (42,'a',2.675,255,1234.5,1e-5,'a',65)",
      "00042|a   |+2.67|0xff|1.234500e+03|1e-05|'a'|A|%",
    ],
    [
      "'%(a)s %(b)05.1f' % {'a':None,'b':2}, '%*d' % (4,2), '%s' % [1], '%s-%s'|format(1,2)",
      "('None 002.0', '   2', '[1]', '1-2')",
    ],
    [
      "'{:*^7}|{:08,}|{:+.1%}|{:#06b}|{:_x}'.format('a',1234,0.125,5,2**32)",
      "***a***|0,001,234|+12.5%|0b0101|1_0000_0000",
    ],
    ["'{:.0f} {:.0f} {:.3} {:.3} {:.1e} {:g}'.format(0.5,1.5,1.0,100.0,9.99,1e6)", "0 2 1.0 1e+02 1.0e+01 1e+06"],
    ["'{0[a]} {0.a} {k!r:>{w}} {{}} {k!a}'.format({'a':1},k='é',w=5)", "1 1   'é' {} '\\xe9'"],
  ])("%s", prints);
});

describe("methods", () => {
  test.each([
    [
      "' a  b c '.split(), ' a b c '.split(None,1), 'a.b.c'.rsplit('.',1), 'a\\r\\nb\\n'.splitlines()",
      "(['a', 'b', 'c'], ['a', 'b c '], ['a.b', 'c'], ['a', 'b'])",
    ],
    [
      "'xxaxx'.strip('x'), 'a=b=c'.rpartition('='), 'aaa'.replace('a','b',2), 'ab'.replace('','-')",
      "('a', ('a=b', '=', 'c'), 'bba', '-a-b-')",
    ],
    [
      "\"it's 1st\".title(), 'aB'.swapcase(), 'ab'.center(5,'*'), '-1'.zfill(4), 'a\\tb'.expandtabs(4)",
      "(\"It'S 1St\", 'Ab', '**ab*', '-001', 'a   b')",
    ],
    ["'😀ab'.find('b'), 'abab'.rindex('a',0,2), 'abab'.count('ab'), 'ab'.endswith(('x','b'))", "(2, 0, 2, True)"],
    [
      "'12'.isdigit(), 'a1'.isalpha(), 'A1'.isupper(), 'ab'.translate(''.maketrans('a','x','b'))",
      "(True, False, True, 'x')",
    ],
    [
      "'é'.encode(), 'é'.encode('ascii','replace'), 'é'.encode().decode('latin-1'), 'a b'.encode().split()",
      "(b'\\xc3\\xa9', b'?', 'Ã©', [b'a', b'b'])",
    ],
    ["(258).to_bytes(2,'big').hex(), 2.5.hex(), 0.75.as_integer_ratio()", "('0102', '0x1.4000000000000p+1', (3, 4))"],
    [
      "[1,2,1].index(1,1), [1,2].pop(0), {'a':None}.get('a',1), {'a':1}.popitem(), dict.fromkeys('ab',0)",
      "(2, 1, None, ('a', 1), {'a': 0, 'b': 0})",
    ],
    ["{'a':1}.items()", "dict_items([('a', 1)])"],
    ["({'a':1,'b':2}.keys()-['a']).union(['b'])", "{'b'}"],
  ])("%s", prints);
});

describe("filters", () => {
  test.each([
    [
      "2.675|round(2), 0.5|round, 1250|round(-2), 2.1|round(0,'ceil'), 2048|filesizeformat(true)",
      "(2.67, 0.0, 1200, 3.0, '2.0 KiB')",
    ],
    [
      "'0x1f'|int(base=16), '1.9'|int, 'x'|int(7), None|int, ('9'*20)|int, '.5'|float, 'x'|float",
      "(31, 1, 7, 0, 99999999999999999999, 0.5, 0.0)",
    ],
    [
      "['b','A','a']|sort, {'b':1,'A':2}|dictsort, ['b','A']|min, ['a','A']|unique|list",
      "(['A', 'a', 'b'], [('A', 2), ('b', 1)], 'A', ['a'])",
    ],
    [
      "[{'a':1,'b':2},{'a':1,'b':1},{'a':2,'b':0}]|sort(attribute='a,b',reverse=True)|map(attribute='b')|list",
      "[0, 2, 1]",
    ],
    ["[{'k':'x'},{'k':'y'},{'k':'X'}]|groupby('k')|map(attribute='list')|map('length')|list", "[2, 1]"],
    [
      "range(5)|batch(2,0)|list, range(5)|slice(3)|list, range(5)|reject('odd')|sum",
      "([[0, 1], [2, 3], [4, 0]], [[0, 1], [2, 3], [4]], 6)",
    ],
    [
      "[{'a':1},{}]|selectattr('a','defined')|list, []|first is defined, ''|default('x',true)",
      "([{'a': 1}], False, 'x')",
    ],
    [
      "'a\\n\\nb'|indent(2), 'a\\n\\nb'|indent('>',true,true), 'foo bar baz qux'|truncate(9)",
      "('a\\n\\n  b', '>a\\n>\\n>b', 'foo...')",
    ],
    [
      "\"mary-jo o'neil\"|title, ' a '|trim|center(4), 'a b_c'|wordcount, 'ab'|reverse",
      "(\"Mary-Jo O'neil\", ' a  ', 2, 'ba')",
    ],
    ["'A well-known supercalifragilistic--word'|wordwrap(9)", "A well-\nknown sup\nercalifra\ngilistic\n--word"],
    [
      "'<a>'|e|e ~ '<b>a</b>  &amp; &#65;'|striptags ~ {'a b':'c/é'}|urlencode ~ {'a':1,'b':None}|xmlattr",
      '&lt;a&gt;a & Aa+b=c%2F%C3%A9 a="1"',
    ],
    [
      "'see (www.example.com), me@x.org'|urlize",
      'see (<a href="https://www.example.com" rel="noopener">www.example.com</a>), <a href="mailto:me@x.org">me@x.org</a>',
    ],
    ["{'b':'<','a':[1.0]}|tojson", '{"a": [1.0], "b": "\\u003c"}'],
    [
      "1.0 is integer, True is number, 'a' is sequence, 9 is divisibleby 3, 1 is not in [1]",
      "(False, True, True, True, False)",
    ],
  ])("%s", prints);
});
