'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const {ROOT, inFolder, run, program, pageOf, test} = require('./harness');
const {race, ring, pointOf, lengthsInView} = require('./pages');

const MARKUP_NAME = '<img src=x onerror=alert(1)>.c';

test('explains a deadlock, and keeps markup as text', async browser => {
  fs.copyFileSync(`${__dirname}/../programs/faults.c`, inFolder(MARKUP_NAME));
  await browser.open(pageOf(1, 'check', '-n', '2', MARKUP_NAME, 'hang'));
  assert.equal(await browser.text('#verdict'), 'deadlock');
  assert.equal(await browser.text('#title'), `${MARKUP_NAME} hang`);
  assert.deepEqual(await browser.texts('#ranks .faulty'), Array(2).fill('stuck in MPI_Recv at line 13'));
  assert.deepEqual(await browser.texts('#ranks li'), [1, 0].map(peer => `receive from rank ${peer}, tag 7 (line 13)`));
  assert.equal((await browser.texts('#waits .edge')).length, 2);
  assert.match(await browser.text('#source .lit'), /MPI_Recv/);
  assert.match(await browser.text('#source'), /<\/script><img src=x/);
  assert.match(await browser.text('#output div'), /^<\/script><img src=x .* from 0$/m);
  assert.equal(await browser.evaluate('document.images.length + (window.injected ?? 0)'), 0);
});

test('shows a race beside a passing schedule, and steps through it', async browser => {
  await browser.open(race());
  const [failing, passing] = await browser.texts('.caption');
  assert.match(failing, /fails.*line 10 took rank 2's message/);
  assert.match(passing, /passes.*line 10 took rank 1's message/);
  assert.equal((await browser.texts('.mark.choice')).length, 2);
  assert.deepEqual(await browser.texts('#output div'), ['got 20', 'got 10']);

  await browser.clickAt(await pointOf(browser, 1, 'MPI_Send'));
  assert.match(await browser.text('#source .lit'), /MPI_Send/);
  assert.match(await browser.text('#selection'), /^Rank 1, MPI_Send at line 15: send of 4 bytes to rank 0/);
  assert.match(await browser.text('#ranks .lit'), /not received yet/);
  await browser.press('Home');
  assert.match(await browser.text('#position'), /^step 0 /);
  assert.equal((await browser.texts('#output .later')).length, 2);
  await browser.press('ArrowRight', 'ArrowRight', 'ArrowLeft');
  assert.match(await browser.text('#position'), /^step 1 /);
  assert.match(await browser.text('#ranks li'), /^receive from any rank, tag 0/);
  await browser.click('#slider');
  assert.doesNotMatch(await browser.text('#position'), /^step 1 /);

  await browser.click('.timeline:last-child .caption');
  assert.deepEqual(await browser.texts('#output div'), ['got 10', 'got 20']);
});

test('marks the pass of a loop in which a fault happens, and counts the requests left open', async browser => {
  const source = `${ROOT}/scenarios/waitany-reposted-ibcast/broken.cpp`;
  await browser.open(pageOf(1, 'check', '-n', '2', source));
  assert.match(await browser.text('#ranks'), /joined by rank 0.*10 . MPI_Ibcast \(line \d+\): joined by no other rank/);
  assert.equal(await browser.text('.notice'), '');
  await browser.click('.finding.error h2');
  const ibcasts = await browser.evaluate(`page.active.marks.map(({call}) =>
      page.active.execution.rankById.get(1).calls.filter(other => other.origin === call.origin).indexOf(call))`);
  assert.deepEqual(ibcasts, [0, 1]);
});

test('draws a run in simulated time or logical order, light or dark, with the same bytes each time', async browser => {
  await browser.open(ring());
  assert.deepEqual(await browser.texts('#traffic .cell text'), Array(4).fill('80 B'));
  assert.match(await browser.text('.timeline .axis'), /200 ms/);
  await browser.click('#axis-logical');
  await browser.clickAt(await pointOf(browser, 2, 'MPI_Sendrecv', 1));
  assert.match(await browser.text('#selection'), /got 16 bytes from rank 1's MPI_Sendrecv at line 15;.* at 100/);
  const paper = () => browser.evaluate('page.active.painter.colours.paper');
  const first = await paper();
  await browser.click('#theme');
  assert.notEqual(await paper(), first);

  run('mpisim', 'run', '--html', 'again.html', '-n', '4', program('shift'), '5');
  assert.ok(fs.readFileSync(inFolder('again.html')).equals(fs.readFileSync(ring())));
});

test('summarises 1,000 ranks and over a million events, says so, and shows single calls on zooming in', async browser => {
  const file = pageOf(0, 'run', '-n', '1000', program('shift'), '210');
  await browser.open(file);
  assert.match(await browser.text('.notice'), /^Summarised.*holds the last 1,[12]\d\d,\d+ of 1,[3-9]\d\d,\d+ events/);
  assert.ok(fs.statSync(file).size < 5e6);
  const centre = await browser.centreOf('.stage');
  const [seconds, ranks] = await lengthsInView(browser);
  await browser.press(...'+++++');
  const zoomed = await lengthsInView(browser);
  assert.ok(zoomed[0] < seconds / 10 && zoomed[1] < ranks / 10);
  assert.doesNotMatch(await browser.text('.notice'), /Summarised/);

  const topRank = () => browser.evaluate('page.active.y.domain()[0]');
  const top = await topRank();
  await browser.drag(centre, [centre[0], centre[1] - 100]);
  assert.ok(await topRank() > top + 3);
  await browser.press('0');
  assert.deepEqual(await lengthsInView(browser), [seconds, ranks]);
});
