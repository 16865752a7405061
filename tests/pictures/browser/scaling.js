'use strict';

const assert = require('node:assert/strict');
const {PHONE} = require('./browser');
const {run, program, pageOf, test} = require('./harness');

// The second program crashes on 4 ranks.
const compared = () => ['-n', '1,2,4,8,16', '--platform', 'ethernet', '--latency', '2us', '--compare', './shift 1 4',
                        program('shift'), '1', '<i>'];
const NAMES = [`./shift 1 '<i>'`, './shift 1 4'].map(name => `${name} on ethernet with --latency 2us`);

test('breaks a curve where a run failed, and names the options', async browser => {
  await browser.open(pageOf(1, 'scale', ...compared()));
  assert.deepEqual(await browser.texts('#legend span'), [...NAMES, 'ideal', 'no figure: crash']);
  assert.equal(await browser.count('#plots .point'), 4 * 9);
  const pieces = await browser.evaluate(
      () => [...document.querySelectorAll('#plots .curve')].map(curve => curve.getAttribute('d').match(/M/g).length));
  assert.deepEqual(pieces, [1, 2, 1, 2, 1, 2, 1, 2]);
  assert.deepEqual(await browser.texts('#plots .failure'), Array(4).fill(`${NAMES[1]} on 4 ranks: crash`));
  assert.deepEqual(await browser.texts('#figures .failed'), ['crash']);
});

test('saves its numbers, and plots that stand alone', async browser => {
  await browser.open(pageOf(1, 'scale', ...compared()));
  assert.equal(String(await browser.download('#save-csv', 'scaling.csv')), run('mpisim', 'scale', '--csv', '-', ...compared()).stdout);
  await browser.click('#theme');
  const png = await browser.download('.save-png', 'scaling-seconds.png');
  assert.equal(png.toString('latin1', 1, 4), 'PNG');
  assert.ok(png.readUInt32BE(16) >= 1800);
  await browser.download('.save-svg', 'scaling-seconds.svg');
  await browser.open(`${browser.downloads}/scaling-seconds.svg`);
  assert.deepEqual((await browser.texts('text')).filter(text => /time|shift/.test(text)), ['Simulated time', ...NAMES]);
  const colours = await browser.evaluate(() => [getComputedStyle(document.querySelector('rect')).fill,
                                                getComputedStyle(document.querySelector('.curve')).stroke]);
  assert.deepEqual(colours, ['rgb(255, 255, 255)', 'rgb(0, 114, 178)']);
});

test('has a curve for each number of threads, says what the baseline is, and fits a phone', async browser => {
  await browser.open(pageOf(0, 'scale', '-n', '1,32,1024', '--threads', '1,2', '--weak', '--baseline', program('serial'),
                            program('share'), '{123.456*n}'), PHONE);
  assert.match(await browser.text('#title'), /^Weak scaling of/);
  assert.match(await browser.text('#legend'), /1 thread a rank.*2 threads a rank/);
  assert.match(await browser.text('#notes'), /relative to .\/serial 123, which takes 123 ms/);
  assert.match(await browser.text('#figures thead'), /^RanksThreadsTime/);
  assert.ok(await browser.fitsTheWidth());
  assert.ok((await browser.boxOf('#figures')).right <= (await browser.boxOf('#save-csv')).right + 1);
  assert.ok((await browser.boxOf('#plots .axis text')).height >= 12);
});
