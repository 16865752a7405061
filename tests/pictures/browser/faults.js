// The page leads from a finding to its ranks and lines.
'use strict';

const assert = require('node:assert/strict');
const {program, pageOf, test} = require('./harness');
const {race, uneven, scenario} = require('./pages');

const marks = browser => browser.evaluate(() => page.timelines[0].marks.filter(({style}) => style === 'place')
                                                    .map(({text, call}) => `${text}: rank ${call.rank}, ${nameAndLine(call)}`).sort());
const waits = browser => browser.evaluate(() => d3.selectAll('#waits .edge').data().map(String));

// The lit line at each step whose description matches.
async function linesLitBy(browser, description) {
  const lines = [];
  await browser.press('End');
  while (!/^step 0 /.test(await browser.text('#position'))) {
    if (description.test(await browser.text('#selection'))) lines.unshift((await browser.text('#source .lit')).trim());
    await browser.tab.keyboard.press('ArrowLeft');
  }
  return lines;
}

test('lights a failed assertion again after stepping back and on', async browser => {
  await browser.open(race());
  await browser.press('ArrowLeft', 'ArrowRight');
  assert.match(await browser.text('#source .lit'), /assert\(first == 10\)/);
  assert.equal(await browser.text('#ranks .lit .faulty'), 'crashed at line 25: assertion-failed');
  await browser.press('End');
  assert.equal(await browser.text('#ranks .faulty'), 'crashed at line 25: assertion-failed');
});

test('lights the line of a signal, and of a finding that does not stop its rank', async browser => {
  await browser.open(pageOf(1, 'run', '-n', '2', program('faults'), 'null'));
  assert.deepEqual(await linesLitBy(browser, /invalid-memory-access/), ['if (!strcmp(fault, "null")) *nowhere = rank;']);
  await browser.open(scenario('doubles-sent-as-floats', 'check', 2));
  const lines = await linesLitBy(browser, /report of/);
  assert.ok(lines.length > 0);
  for (const line of lines) assert.match(line, /MPI_FLOAT/);
});

test('lights the line of each print', async browser => {
  for (const file of [uneven(), pageOf(0, 'check', '-n', '2', program('uneven'))]) {
    await browser.open(file);
    assert.deepEqual(await linesLitBy(browser, /^Rank 1, print/), ['printf("rank %d has its data\\n", rank);', 'printf("and ends\\n");']);
  }
});

for (const command of ['check', 'run']) {
  test(`marks calls that were refused or left no event, under ${command}`, async browser => {
    await browser.open(scenario('collectives-out-of-order', command));
    assert.match((await marks(browser)).join('\n'), /^(1: rank [12], MPI_Reduce at line 11\n)+2: rank 0, MPI_Bcast at line 10$/);
    assert.equal(await browser.count('#ranks tr'), 3);
    await browser.open(scenario('roots-differ', command));
    assert.deepEqual(await marks(browser), ['1: rank 2, MPI_Bcast at line 12', '2: rank 0, MPI_Bcast at line 12']);
    assert.equal(await browser.text('#ranks .lit .faulty'), 'stopped in MPI_Bcast at line 12: collective-mismatch');
    await browser.open(scenario('puts-to-one-place', command));
    assert.deepEqual((await marks(browser)).map(mark => mark.slice(3)).sort(), [1, 2].map(rank => `rank ${rank}, MPI_Put at line 14`));
    assert.equal(await browser.count('.mark.place'), 2);
    const lines = await browser.evaluate(() => page.active.execution.rankById.get(1).calls.map(call => call.origin.line));
    assert.deepEqual(lines.slice(0, 4), [12, 13, 14, 15]);
  });
}

test('draws every wait that a deadlock states', async browser => {
  await browser.open(scenario('collective-in-one-branch'));
  assert.deepEqual(await waits(browser), ['0,1', '0,2', '1,0', '2,0']);
  await browser.open(pageOf(1, 'check', '-n', '1', program('farm')));
  assert.deepEqual(await browser.texts('#waits .name'), ['rank 0', 'any']);
  assert.equal(await browser.count('#waits .edge'), 1);
});

test('does not call a finished rank stuck', async browser => {
  await browser.open(scenario('one-receive-too-many'));
  const labels = await browser.evaluate(() => page.active.execution.ranks.map(rank => labelsOf(page.active.execution, rank.last)[0]));
  assert.deepEqual(labels.map(label => label.replace(/.*: /, '')), ['waits for ever', 'has finished', 'has finished']);
  assert.equal(await browser.count('#ranks .faulty'), 1);
});
