'use strict';

const assert = require('node:assert/strict');
const {PHONE} = require('./browser');
const {ROOT, inFolder, run, test} = require('./harness');

// Where on the screen the first carets begin and end, and the code that they point at.
function caretsAndCode() {
  const text = [...document.querySelectorAll('pre')].find(block => block.textContent.includes('^^^')).firstChild;
  const lines = text.data.split('\n');
  const row = lines.findIndex(line => line.includes('^^^'));
  const boxAt = (line, column) => {
    const range = document.createRange();
    const offset = lines.slice(0, line).reduce((sum, each) => sum + each.length + 1, column);
    range.setStart(text, offset);
    range.setEnd(text, offset + 1);
    return range.getBoundingClientRect().toJSON();
  };
  return [lines[row].indexOf('^'), lines[row].lastIndexOf('^')].map(column => ({caret: boxAt(row, column), code: boxAt(row - 1, column)}));
}

test('keeps carets under their code on a phone', async browser => {
  const lesson = `${ROOT}/tutorials/02-deadlock`;
  const result = run('mpisim', 'grade', '--single', '--no-sandbox', '--out', 'graded', `${lesson}/exercise.toml`, lesson);
  assert.equal(result.status, 0, result.stderr);
  await browser.open(inFolder('graded/feedback.html'), PHONE);
  assert.ok(await browser.fitsTheWidth());
  const ends = await browser.evaluate(caretsAndCode);
  assert.ok(ends[1].code.left > PHONE.width, 'the line is longer than the screen');
  for (const {caret, code} of ends) {
    assert.ok(Math.abs(caret.left - code.left) < 1);
    assert.ok(caret.top > code.top && caret.top < code.top + 2 * code.height);
  }
});
