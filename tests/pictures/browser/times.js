// The page tells where a run's time goes.
'use strict';

const assert = require('node:assert/strict');
const {PHONE} = require('./browser');
const {run, program, pageOf, test} = require('./harness');
const {uneven, pointOf, arrowFrom} = require('./pages');

const waitingByRank = async browser => (await browser.texts('#rank-times td:nth-of-type(2)')).map(
    text => text.endsWith(' ms') ? Math.round(parseFloat(text)) : 0);

test('describes the message whose arrow is clicked', async browser => {
  await browser.open(uneven());
  await browser.click('#axis-logical');
  await browser.clickAt(await arrowFrom(browser, 0));
  const message = /^Message from rank 0 to rank 1: tag 42, 12,345 bytes, 100(\.\d)? ms from send to receipt; sent by MPI_Isend at line 16 .*MPI_Irecv at line 14, which MPI_Waitall at line 18 completes/;
  assert.match(await browser.text('#selection'), message);
  assert.match(await browser.text('#source .lit'), /MPI_Isend/);
  await browser.clickAt(await pointOf(browser, 1, 'MPI_Waitall'));
  assert.match(await browser.text('#selection'), /^Rank 1, MPI_Waitall/);
  await browser.press('m');
  assert.match(await browser.text('#selection'), message);
});

test('draws polling as waiting', async browser => {
  await browser.open(uneven('poll'));
  assert.deepEqual(await waitingByRank(browser), [200, 100, 0]);
  await browser.clickAt(await pointOf(browser, 0, 'MPI_Testall'));
  assert.match(await browser.text('#selection'), /^Rank 0, MPI_Testall at line 17: .* for 200/);
  assert.equal(await browser.evaluate(() => activityOf(page.active.execution, page.active.selected)), 'waiting');
});

test('counts the overhead of messages as waiting, as the summary does', async browser => {
  const words = ['-n', '2', '--platform', 'ethernet', '--cores', '1', program('burst')];
  await browser.open(pageOf(0, 'run', ...words));
  const {summary} = JSON.parse(run('mpisim', 'run', '--json', '-', ...words).stdout);
  const waiting = await browser.evaluate(() => d3.sum(page.active.execution.rankTimes.rows, row => row[1]));
  assert.ok(Math.abs(waiting / summary.waiting_seconds - 1) < 0.01, `${waiting} s`);
  assert.match(await browser.text('#causes li:first-child'), /^latency/);
  assert.match(await browser.text('#costs'), /\d\d%MPI_Isend at line 13/);
});

test('gives the waiting time of each rank', async browser => {
  await browser.open(uneven());
  assert.deepEqual(await waitingByRank(browser), [200, 100, 0]);
  assert.equal(await browser.text('#rank-times-note'), 'Most waiting: rank 0. Least: rank 2.');
});

test('says why a run is slow, and leads along the critical path to the source', async browser => {
  await browser.open(uneven());
  assert.deepEqual(await browser.texts('#causes li'), ['computing 67%', 'imbalance 33%']);
  assert.match(await browser.text('#advice'), /share the work more evenly/);
  assert.equal(await browser.text('#path tr'), '100%computing on rank 2 before MPI_Isend at line 16');
  await browser.click('#path tr');
  assert.match(await browser.text('#selection'), /^Rank 2, MPI_Isend/);
  assert.ok(await browser.isInSight('#source .lit'));
  await browser.open(uneven(), PHONE);
  assert.ok(await browser.fitsTheWidth());
});
